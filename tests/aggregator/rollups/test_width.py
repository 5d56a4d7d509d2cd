"""Rollups of traffic in which most events have a name and a release of their own."""

import pytest

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups import width
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import OTHER
from rumline_core.settings import Settings
from testkit.store import event, put, record, roll_all

pytestmark = pytest.mark.slow

HOUR_START_MS = now_ms() // HOUR_MS * HOUR_MS - 2 * HOUR_MS


@pytest.mark.slow
@pytest.mark.parametrize("store", ["one_engine"], indirect=True)
def test_minutes_stay_raw_and_sparse_releases_fold_but_every_event_counts(store, app, monkeypatch):
    monkeypatch.setattr(width, "MAX_PAIRS", 500)
    visit = [event(100 + page, f"page {page}") for page in range(20)]
    put(store, *(record(visit, HOUR_START_MS, app=app, release=f"preview {n}") for n in range(40)))
    put(store, record(visit * 3, HOUR_START_MS, app=app, release="live"))
    roll_all(store, HOUR_START_MS + HOUR_MS + 2 * MINUTE_MS)
    assert store.query("SELECT count() FROM rollups WHERE tier = 60") == [(0,)]

    def by_release(span_ms):
        query = Query(TIMINGS, (app,), HOUR_START_MS, HOUR_START_MS + span_ms).by("release")
        groups = Engine(store, Settings(limits={"exact_events": 0})).timings(query).groups
        return {group.key["release"]: group.events for group in groups}

    minute, hour = by_release(MINUTE_MS), by_release(HOUR_MS)
    assert (len(minute), sum(minute.values())) == (41, 860)
    assert (len(hour), sum(hour.values()), hour["live"], hour[OTHER]) == (21, 860, 60, 420)
