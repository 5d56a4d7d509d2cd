"""A scrape under wide traffic, slow queries and failing ones."""

import logging
from collections import Counter

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.audiences import offer_audiences
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_core.clock import now_ms
from rumline_core.settings import Limits, Settings
from testkit.store import event, open_store, put, record

pytestmark = pytest.mark.slow

APPS = [f"app-{number}" for number in range(20)]
STAGES = {f"stage-{number}": 10 + number for number in range(16)}
NOW_MS = now_ms()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """80,000 events, with as many apps, names and stages as the default limits keep apart."""
    with open_store(tmp_path_factory.mktemp("store")) as store:
        for app in APPS:
            events = [
                event(300 + 90 * repeat, f"/page-{number}", **STAGES)
                for number in range(200)
                for repeat in range(29 if number < 18 else 19)
            ]
            put(store, record(events, NOW_MS, app=app))
        yield store


def samples(snapshot, metric):
    lines = (line for line in snapshot.exposition().decode().splitlines() if line.startswith(f"{metric}{{"))
    return [
        sample for family in text_string_to_metric_families("\n".join(lines)) for sample in family.samples
    ]


def test_wide_traffic_keeps_to_the_budget_and_loses_only_its_quietest_names(store):
    snapshot = Snapshot(Context(Settings(), store, lambda: NOW_MS))
    snapshot.refresh()

    series = [line for line in snapshot.exposition().splitlines() if not line.startswith(b"#")]
    assert 95_000 < len(series) <= 100_000 - 100  # the rest is for a collector's own
    assert b"rumline_store_up 1.0" in series
    scored = Counter(sample.labels["app"] for sample in samples(snapshot, "rumline_app_apdex_score"))
    assert scored == dict.fromkeys(APPS, 4)
    kept = {
        (sample.labels["app"], sample.labels["name"]) for sample in samples(snapshot, "rumline_apdex_score")
    }
    assert kept >= {(app, f"/page-{number}") for app in APPS for number in range(18)}
    left_out = samples(snapshot, "rumline_left_out_values")
    assert sum(sample.value for sample in left_out) == 20 * 200 - len(kept)
    assert {sample.labels["label"] for sample in left_out if sample.value} == {"name"}


def test_no_budget_is_too_small_for_the_apps_own_scores(store):
    settings = Settings(limits=Limits(series=1))
    snapshot = Snapshot(Context(settings, store, lambda: NOW_MS), [offer_audiences])
    snapshot.refresh()

    assert len(samples(snapshot, "rumline_app_apdex_score")) == 4 * len(APPS)
    assert samples(snapshot, "rumline_device_apdex_score") == []


def test_a_refresh_that_is_merely_slow_leaves_no_gap(store):
    time_ms, up = NOW_MS, []

    def add_slowly(gauges, *_):
        nonlocal time_ms
        for step in range(6):
            time_ms += 19_000  # each query stays just within its limit
            up.append(b"rumline_app_apdex_score{" in snapshot.exposition())
            gauges.add("slow", "Read slowly.", {"step": str(step)}, 1)

    snapshot = Snapshot(Context(Settings(), store, lambda: time_ms), [add_slowly])
    snapshot.refresh()
    up.clear()
    snapshot.refresh()

    assert up == [True] * 6


def test_a_query_that_meets_its_limit_costs_only_its_own_metrics_and_is_logged_once(store, caplog):
    def add_greedy(gauges, context, _):
        context.store.query("SELECT length(groupArray(number)) FROM numbers(500000000)")

    snapshot = Snapshot(Context(Settings(), store, lambda: NOW_MS), [add_greedy])
    with caplog.at_level(logging.WARNING, "rumline"):
        snapshot.refresh()
        snapshot.refresh()

    [logged] = caplog.messages
    assert logged.startswith("the metrics of greedy are left out: ")
    assert "memory" in logged
    assert [sample.value for sample in samples(snapshot, "rumline_refresh_skipped")] == [1]
    assert len(samples(snapshot, "rumline_app_apdex_score")) == 4 * len(APPS)
