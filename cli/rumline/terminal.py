"""What commands print: results on standard output, everything else on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import orjson

from rumline_core.reports.files import discard_output
from rumline_core.text import printable

json_output = threading.Event()  # set once the command has printed its document


@contextmanager
def reader_may_leave(stream: IO[str]) -> Iterator[None]:
    """As `head` does. The command then goes on to its files and its exit code."""
    try:
        yield
    except BrokenPipeError:
        discard_output(stream)


def print_json(document: object) -> None:
    json_output.set()
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    with reader_may_leave(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(orjson.dumps(document, option=options))
        sys.stdout.buffer.flush()


def print_notice(message: str) -> None:
    """One line of progress, warning or error."""
    with reader_may_leave(sys.stderr):
        print(f"rumline: {printable(message)}", file=sys.stderr, flush=True)
