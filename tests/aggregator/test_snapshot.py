"""What a scrape reads."""

import re

import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_core.clock import MINUTE_MS, now_ms
from rumline_core.settings import Limits, Settings
from rumline_core.store import QueryLimitError
from tests.support.store import event, put, record


def test_figures_that_are_not_refreshed_go(store, app):
    put(store, record([event(100)], app=app))
    time_ms = now_ms()
    snapshot = Snapshot(Context(Settings(), store, lambda: time_ms))
    assert b"rumline_store_up 0" in snapshot.exposition()
    snapshot.refresh()
    assert b"rumline_store_up 1" in snapshot.exposition()
    assert b"rumline_apdex_score{" in snapshot.exposition()
    time_ms += MINUTE_MS
    assert b"rumline_store_up 0" in snapshot.exposition()
    assert b"apdex" not in snapshot.exposition()


def test_a_window_with_no_events_has_no_series(store, app):
    put(store, record([event(100, age_ms=20 * MINUTE_MS)], app=app))
    snapshot = Snapshot(Context(Settings(), store))
    snapshot.refresh()
    lines = [line for line in snapshot.exposition().decode().splitlines() if f'app="{app}"' in line]
    assert set(re.findall(r'window="(\w+)"', "".join(lines))) == {"30m", "1h", "6h"}


def test_a_flood_neither_grows_the_metrics_nor_displaces_busy_names(store, app):
    limits = Limits(names_per_app=5, stages_per_name=3, releases_per_app=3, countries_per_app=3)
    snapshot = Snapshot(Context(Settings(limits=limits), store))
    put(store, record([event(100, "real", request=60)] * 9, app=app, release="real"))
    sizes = []
    for wave in ("b", "c"):
        junk = [f"{wave}{number}" for number in range(600)]
        put(store, *(record([event(3000, n, **{n: 1})], app=app, release=n, country=n) for n in junk))
        snapshot.refresh()
        lines = [line for line in snapshot.exposition().decode().splitlines() if f'app="{app}"' in line]
        sizes.append(len(lines))
        for metric, labels in (
            ("stage_mean_seconds", 'name="real",stage="request"'),
            ("release_events", '"real"'),
        ):
            assert [line for line in lines if line.startswith(f"rumline_{metric}") and labels in line]
        assert f'rumline_app_slow_events{{app="{app}",window="5m"}} {600.0 * len(sizes)}' in lines
    assert sizes[1] <= sizes[0] < 1500


@pytest.mark.parametrize(
    ("limits", "sql"),
    [
        (Limits(query_seconds=0.2), "SELECT sum(sipHash64(number)) FROM numbers(100000000000)"),
        (Limits(query_memory_bytes=20 << 20), "SELECT length(groupArray(number)) FROM numbers(50000000)"),
    ],
)
def test_a_query_is_stopped_at_its_limits(store, monkeypatch, limits, sql):
    monkeypatch.setattr(store, "_limits", limits)
    with pytest.raises(QueryLimitError):
        store.query(sql)
    assert store.query("SELECT 1")[0][0] == 1
