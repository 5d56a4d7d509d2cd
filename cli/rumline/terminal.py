"""What commands print: results on standard output, everything else on standard error."""

import sys
import threading

import orjson

from rumline_core.text import printable

json_output = threading.Event()  # set once the command has printed its document


def print_json(document: object) -> None:
    json_output.set()
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(document, option=options))
    sys.stdout.buffer.flush()


def print_notice(message: str) -> None:
    """One line of progress, warning or error."""
    print(f"rumline: {printable(message)}", file=sys.stderr, flush=True)
