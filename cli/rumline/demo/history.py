"""Keeps the simulated app's history complete up to the present, through the spool."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from rumline.demo.simulation import STEP_MS, visits
from rumline.demo.vitals import vitals_of
from rumline_collector.records import events_record
from rumline_collector.spool import write_segment
from rumline_core import clock
from rumline_core.background import Repeating
from rumline_core.errors import InputError
from rumline_core.text import quoted

HISTORY_MS = clock.DAY_MS
LAST_RELEASE_AGE_MS = 3 * clock.HOUR_MS

_BOOKMARK = "simulated-history.json"
_BOOKMARK_VERSION = 1


def extend_history(data_dir: Path, spool_dir: Path, now_ms: int) -> int:
    """Spool the visits since the last call, also one of an earlier run. Gives the number of events."""
    bookmark = data_dir / _BOOKMARK
    until_ms, last_release_ms = _read_bookmark(bookmark)
    if until_ms < now_ms - HISTORY_MS:
        until_ms, last_release_ms = now_ms - HISTORY_MS, now_ms - LAST_RELEASE_AGE_MS
    new = list(visits(until_ms, now_ms, last_release_ms))
    if not new:
        return 0

    # The bookmark moves first: a crash in between then leaves a gap and never a doubled period.
    draft = bookmark.with_suffix(".tmp")
    draft.write_bytes(
        orjson.dumps({"version": _BOOKMARK_VERSION, "until_ms": now_ms, "last_release_ms": last_release_ms})
    )
    draft.replace(bookmark)
    write_segment(spool_dir, [events_record(v.envelope, v.received_ms, v.events) + vitals_of(v) for v in new])
    return sum(len(visit.events) for visit in new)


@contextmanager
def growing_history(data_dir: Path, spool_dir: Path) -> Iterator[None]:
    """Fill in the last day, then add to it until exit, so that trailing windows never run empty."""

    def extend() -> None:
        extend_history(data_dir, spool_dir, clock.now_ms())

    extend()
    with Repeating("simulating visits", extend, STEP_MS / 1000):
        yield


def _read_bookmark(path: Path) -> tuple[int, int]:
    try:
        bookmark = orjson.loads(path.read_bytes())
        if bookmark["version"] == _BOOKMARK_VERSION:
            return int(bookmark["until_ms"]), int(bookmark["last_release_ms"])
    except FileNotFoundError:
        return 0, 0
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{quoted(path, 200)} is damaged or from a newer Rumline; choose another --data-dir")
