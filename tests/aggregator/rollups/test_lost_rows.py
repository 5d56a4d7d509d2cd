"""A rollup outlives the raw rows that a day has lost, also when a late event reaches that day."""

import pytest

from rumline_aggregator.integrity import Integrity
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_core.clock import DAY_MS, HOUR_MS, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Settings
from testkit.store import event, put, record, roll_all

pytestmark = pytest.mark.slow

NOW_MS = now_ms()


@pytest.mark.slow
@pytest.mark.parametrize("store", ["one_engine"], indirect=True)
@pytest.mark.parametrize(("days_ago", "found_by"), [(3, "the check"), (5, "the writer")])
def test_a_sound_rollup_is_not_replaced_by_one_of_damaged_rows(store, app, tmp_path, days_ago, found_by):
    day_ms, settings = NOW_MS // DAY_MS * DAY_MS - days_ago * DAY_MS, Settings(data_dir=tmp_path)
    integrity = Integrity(store, settings, ClockWatch())

    def count():
        found = Engine(store, settings).timings(Query(TIMINGS, (app,), day_ms, day_ms + DAY_MS))
        assert "may be short" in found.notes[0]
        return found.groups[0].events

    put(store, record([event(1)] * 890 + [event(2)] * 40, day_ms, app=app))
    put(store, record([event(2)] * 900, day_ms + HOUR_MS, app=app))
    roll_all(store, NOW_MS)
    lose = f"ALTER TABLE {store.local_table('events')} DELETE WHERE app = '{app}' AND total_ms = 1"
    store.execute(f"{lose} SETTINGS mutations_sync = 1")
    put(store, record([event(3)], day_ms, app=app))
    if found_by == "the check":
        integrity.check()
        assert count() == 1830
    roll_all(store, NOW_MS)
    assert count() == 1830

    # The day's other hours go on taking events.
    put(store, record([event(3)], day_ms + HOUR_MS, app=app))
    roll_all(store, NOW_MS)
    integrity.check()
    assert (count(), integrity.repairs) == (1831, 0)
