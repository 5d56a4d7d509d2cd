"""Taking deleted data out of a collector's own files."""

import os
from collections.abc import Callable
from pathlib import Path

import orjson

from rumline_collector.joining.joiner import WAITING
from rumline_collector.joining.queue import QUEUED
from rumline_collector.records import VITALS, read_records
from rumline_collector.register import locked_file, read_file, write_file
from rumline_collector.spool import REJECTED, list_segments
from rumline_collector.tags import register_file
from rumline_core.settings import Settings

RecordTest = Callable[[bytes, int], bool]  # given a record, and when it came


def erase_records(settings: Settings, app: str, is_selected: RecordTest) -> None:
    """From the segments that are not on their way to the store. Call it while nothing ships or joins."""
    for directory in (
        *(settings.spool_dir / name for name in (QUEUED, WAITING, REJECTED)),
        settings.damaged_dir,
    ):
        for segment in list_segments(directory):
            lines = segment.path.read_bytes().splitlines(keepends=True)
            kept = [line for line in lines if not _is_erased(line, app, is_selected)]
            if not kept:
                segment.path.unlink()
            elif len(kept) < len(lines):
                _replace(segment.path, b"".join(kept))


def erase_registers(settings: Settings, app: str, *, with_app: bool) -> None:
    """The lists of the tag values that were seen lately fill again by themselves."""
    keys_file = register_file(settings, app)
    for key in [key for scores in _scores(keys_file) for key in scores] + [*_listed_tags(settings, app)]:
        register_file(settings, app, key).unlink(missing_ok=True)
    if with_app:
        keys_file.unlink(missing_ok=True)
        with locked_file(apps_file := settings.spool_dir / "apps.json"):
            if any(app in scores for scores in _scores(apps_file)):
                others = [
                    {name: s for name, s in scores.items() if name != app} for scores in _scores(apps_file)
                ]
                write_file(apps_file, others if len(others) > 1 else others[0])


def _listed_tags(settings: Settings, app: str) -> tuple[str, ...]:
    return settings.apps[app].tags or () if app in settings.apps else ()


def _scores(file: Path) -> list[dict[str, object]]:
    """The tables of a file of `Places`."""
    stored = read_file(file)
    return [table for table in (stored if isinstance(stored, list) else [stored]) if isinstance(table, dict)]


def _is_erased(line: bytes, app: str, is_selected: RecordTest) -> bool:
    if b"[%b," % orjson.dumps(app) not in line:
        return False
    for tag, [row] in read_records(line).rows.items():
        try:
            its_app, *_, received, _, _ = orjson.loads(row)
            return its_app == app and is_selected(row, received // 1_000_000 if tag == VITALS else received)
        except (ValueError, TypeError):
            break
    return True  # it is damaged, so it will never be stored, and nobody can tell what it holds


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".tmp")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
