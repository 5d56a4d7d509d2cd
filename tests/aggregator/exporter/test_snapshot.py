"""What a scrape reads."""

import re

import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_core.clock import MINUTE_MS, now_ms
from rumline_core.settings import Limits, Settings
from rumline_core.store import QueryLimitError
from testkit.store import event, put, record

pytestmark = pytest.mark.slow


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


def scraped(store, app, **settings):
    snapshot = Snapshot(Context(Settings(**settings), store))
    snapshot.refresh()
    lines = snapshot.exposition().decode().replace(f'app="{app}",', "APP,").splitlines()
    return {
        series: float(value) for series, value in (line.rsplit(" ", 1) for line in lines if "APP," in line)
    }


def test_a_slow_server_lowers_the_score_of_the_whole_wait_only(store, app):
    load = event(900, "/inbox", kind="load", network={"dns": 20, "server": 6000})
    put(store, record([load, *[event(100)] * 3], app=app))

    found = scraped(store, app)

    assert found['rumline_app_apdex_score{APP,window="5m"}'] == 1
    assert found['rumline_app_full_apdex_score{APP,window="5m"}'] == 3.5 / 4
    assert found['rumline_app_load_full_apdex_score{APP,window="30m"}'] == 0.5
    assert found['rumline_app_load_events{APP,window="30m"}'] == 1
    assert found['rumline_full_apdex_score{APP,kind="load",name="/inbox",window="5m"}'] == 0.5
    assert found['rumline_full_apdex_score{APP,kind="transition",name="open",window="5m"}'] == 1


def test_only_chosen_tags_are_exported_and_a_flood_of_values_is_one_series(store, app):
    put(
        store,
        record([event(3000)] * 5, app=app, tags={"plan": 'p"ro', "cohort": "a"}),
        record([event(100)] * 5, app=app),
        *(record([event(1000)], app=app, tags={"plan": f"junk-{number}"}) for number in range(300)),
    )

    assert [series for series in scraped(store, app) if "tag" in series.replace("stage", "")] == []
    found = scraped(store, app, export_tags=["plan"], limits=Limits(exported_tag_values=2), windows=["5m"])
    assert {series: score for series, score in found.items() if series.startswith("rumline_tag_apdex")} == {
        r'rumline_tag_apdex_score{APP,tag="plan",value="p\"ro",window="5m"}': 0,
        'rumline_tag_apdex_score{APP,tag="plan",value="unknown",window="5m"}': 1,
        'rumline_tag_apdex_score{APP,tag="plan",value="(other)",window="5m"}': 0.5,
    }
