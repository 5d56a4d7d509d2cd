"""The check of the store and retention, on one engine and through two shards."""

import pytest

from rumline_aggregator.integrity import Integrity
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.rollups.retention import apply_retention
from rumline_collector.records import vitals_record
from rumline_core.clock import DAY_MS, HOUR_MS, now_ms
from rumline_core.clock_watch import ClockState, ClockWatch
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Settings
from rumline_core.store.periods import read_periods
from rumline_core.store.trusted_time import read_clock, write_clock
from testkit.command import eventually
from testkit.store import envelope, event, put, record, roll_all

pytestmark = pytest.mark.slow

NOW_MS = now_ms()


def test_a_ledger_that_is_lost_is_rebuilt_and_a_sound_one_is_left_alone(store, app, tmp_path):
    settings = Settings(data_dir=tmp_path, limits={"exact_events": 0})
    put(store, record([event(n, f"page {n % 5}") for n in range(50)], NOW_MS - 2 * DAY_MS, app=app))
    roll_all(store, NOW_MS)
    integrity = Integrity(store, settings, ClockWatch())
    integrity.check()
    assert integrity.findings() == []

    store.execute(f"TRUNCATE TABLE {store.local_table('periods')}")
    integrity.check()
    assert [finding.lost for finding in integrity.findings()] == [False]
    [group] = Engine(store, settings).timings(Query(TIMINGS, (app,), NOW_MS - 4 * DAY_MS, NOW_MS)).groups
    assert group.events == 50


def test_vitals_do_not_hide_that_timings_have_stopped(store, app):
    vitals = [VitalReport("", "LCP", "/", 0, 1)]
    put(store, record([event(1)], NOW_MS - HOUR_MS, app=app))
    put(store, *(vitals_record(envelope(name), NOW_MS * 10**6, vitals) for name in (app, "only vitals")))
    times_ms = last_event_times(store)
    assert (times_ms[app], times_ms["only vitals"]) == (NOW_MS - HOUR_MS, NOW_MS)


def test_the_trusted_time_is_the_last_saved_and_before_that_the_latest_events(store, app):
    put(store, record([event(1)], NOW_MS, app=app), record([event(1)], NOW_MS + 700 * DAY_MS, app="ahead"))
    assert read_clock(store) == ClockState(NOW_MS)
    for state in (ClockState(NOW_MS + 9), ClockState(NOW_MS + 5, 3 * DAY_MS, 7)):
        write_clock(store, state)
    assert read_clock(store) == state


def test_no_table_of_figures_expires_by_the_system_clock(store, app):
    ttl = "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine_full LIKE '%TTL%'"
    assert {name.removesuffix("_local") for (name,) in store.query(ttl)} <= {
        "collectors",
        "page_view_parts",
        "seen_paths",
    }

    put(store, record([event(1)], NOW_MS - 3 * DAY_MS, app=app))
    store.execute(
        f"INSERT INTO ci_results (id, received_ms) VALUES ('a', {NOW_MS - 402 * DAY_MS}), ('b', {NOW_MS})"
    )
    apply_retention(store, Settings(), NOW_MS)
    eventually(lambda: store.query("SELECT id FROM ci_results") == [("b",)], "the old result to go")
    eventually(lambda: len(read_periods(store, 0, NOW_MS - 3 * DAY_MS + 1)) == 2, "the old minute to go")
