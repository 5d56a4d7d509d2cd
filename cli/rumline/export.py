"""Writing exported events, a page at a time."""

import codecs
import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import orjson

from rumline_core.errors import InputError
from rumline_core.model.dimensions import AUDIENCES
from rumline_core.model.events import NETWORK_PHASES
from rumline_core.text import spreadsheet_text

# Columns keep their places, so later ones come after `stages`.
_TEXTS = ("app", "release", "kind", "name", "outcome", "browser", "device", "country")
_PHASES = ("redirect", "dns", "connect", "server")
_LATER_TEXTS = (*(name for name in AUDIENCES if name not in _TEXTS), "trace")
_LATER_PHASES = tuple(phase for phase in NETWORK_PHASES if phase not in _PHASES)
_LOAD_TEXTS = ("navigation", "cache", "end", "document")
_ROW_GROUP_EVENTS = 100_000


def write_events(pages: Iterable[bytes], file_format: str, output: Path | None, *, bom: bool = False) -> int:
    """`pages` holds JSON Lines. Gives the number of events."""
    if file_format == "parquet" and output is None and sys.stdout.isatty():
        raise InputError("Parquet is not text: give --output FILE")
    write = {"jsonl": _write_lines, "csv": _write_csv, "parquet": _write_parquet}[file_format]
    count = 0

    def counted() -> Iterator[bytes]:
        nonlocal count
        for page in pages:
            count += page.count(b"\n")
            yield page

    with _opened(output) as file:
        if bom:
            file.write(codecs.BOM_UTF8)
        write(counted(), file)
    return count


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[bytes]]:
    """A file appears only when it is whole, so a failed export leaves an earlier one as it was."""
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    in_place = output.exists() and not output.is_file()  # a pipe or a device
    target = output if in_place else output.resolve()
    draft = target if in_place else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        if not in_place:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def _events(page: bytes) -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in page.split(b"\n")[:-1]]


def _write_lines(pages: Iterable[bytes], file: IO[bytes]) -> None:
    file.writelines(pages)


def _write_csv(pages: Iterable[bytes], file: IO[bytes]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        [
            "time",
            "id",
            *_TEXTS,
            "total_ms",
            *(f"{phase}_ms" for phase in _PHASES),
            "stages",
            *(f"{phase}_ms" for phase in _LATER_PHASES),
            *_LATER_TEXTS,
            "tags",
            "attribution",
            *_LOAD_TEXTS,
            "document_ms",
            "server_timing",
        ]
    )
    for page in pages:
        writer.writerows(
            [
                event["time"],
                event["id"],
                *(spreadsheet_text(event[column]) for column in _TEXTS),
                event["total_ms"],
                *(event["network"].get(phase) for phase in _PHASES),
                orjson.dumps(event["stages"]).decode(),
                *(event["network"].get(phase) for phase in _LATER_PHASES),
                *(spreadsheet_text(event.get(column) or "") for column in _LATER_TEXTS),
                orjson.dumps(event.get("tags", {})).decode(),
                orjson.dumps(event.get("attribution", [])).decode(),
                *(spreadsheet_text(event.get(column) or "") for column in _LOAD_TEXTS),
                event.get("document_ms"),
                orjson.dumps(event.get("server_timing", {})).decode(),
            ]
            for event in _events(page)
        )
        file.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()
    file.write(text.getvalue().encode())


def _write_parquet(pages: Iterable[bytes], file: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    durations = pa.map_(pa.string(), pa.uint32())
    text, ms = pa.string(), pa.uint32()
    target = pa.struct(
        {"type": text, "target": text, "ms": ms, "stage": text, "third_party": pa.bool_(), "saves_ms": ms}
    )
    schema = pa.schema(
        [
            ("time", pa.timestamp("ms", "UTC")),
            *((column, pa.string()) for column in ("id", *_TEXTS)),
            ("total_ms", pa.uint32()),
            ("stages", durations),
            ("network", durations),
            *((column, pa.string()) for column in _LATER_TEXTS),
            ("tags", pa.map_(pa.string(), pa.string())),
            ("attribution", pa.list_(target)),
            *((column, pa.string()) for column in _LOAD_TEXTS),
            ("document_ms", ms),
            ("server_timing", durations),
        ]
    )
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        waiting: list[Any] = []
        for page in pages:
            events = [event | {"time": datetime.fromisoformat(event["time"])} for event in _events(page)]
            waiting.append(pa.Table.from_pylist(events, schema))
            if sum(map(len, waiting)) >= _ROW_GROUP_EVENTS:
                writer.write_table(pa.concat_tables(waiting))
                waiting.clear()
        if waiting:
            writer.write_table(pa.concat_tables(waiting))
