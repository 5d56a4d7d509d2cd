"""Keeps the simulated app's history complete up to the present, through the spool."""

import threading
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

# While the demo runs there is this much more traffic, so that an incident takes minutes to find, not hours.
LIVE_TRAFFIC = 15

_BOOKMARK = "simulated-history.json"
_BOOKMARK_VERSION = 1


def extend_history(data_dir: Path, spool_dir: Path, now_ms: int, slow_audience: bool = False) -> int:
    """Spool the visits since the last call, also one of an earlier run. Gives the number of events."""
    bookmark = data_dir / _BOOKMARK
    until_ms, last_release_ms = _read_bookmark(bookmark)
    if until_ms < now_ms - HISTORY_MS:
        until_ms, last_release_ms = now_ms - HISTORY_MS, now_ms - LAST_RELEASE_AGE_MS
    traffic = LIVE_TRAFFIC if now_ms - until_ms < clock.MINUTE_MS else 1
    new = list(visits(until_ms, now_ms, last_release_ms, traffic=traffic, slow_audience=slow_audience))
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
def growing_history(data_dir: Path, spool_dir: Path) -> Iterator[threading.Event]:
    """Fill in the last day, then add to it until exit, so that trailing windows never run empty.

    Gives the switch that slows one audience.
    """
    slow_audience = threading.Event()

    def extend() -> None:
        extend_history(data_dir, spool_dir, clock.now_ms(), slow_audience.is_set())

    extend()
    with Repeating("simulating visits", extend, STEP_MS / 1000):
        yield slow_audience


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
