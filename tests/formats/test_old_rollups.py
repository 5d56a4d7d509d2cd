"""Rollups of format 1 lack the groupings that came later. See test_format_1.py for what the archive holds."""

import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_core.clock import DAY_MS, parse_time_ms
from rumline_core.model.datasets import DATASETS, TIMINGS, WEB_VITALS
from rumline_core.settings import Limits, Settings
from rumline_core.store import Store
from testkit.store import roll_all

pytestmark = pytest.mark.slow

EXPIRED_MS, KEPT_MS = (parse_time_ms(day, "a day") for day in ("2026-10-01", "2026-12-01"))
NOW_MS = KEPT_MS + 2 * DAY_MS


def test_a_grouping_that_an_old_rollup_lacks_is_unknown_and_is_added_where_raw_rows_remain(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(tmp_path)
    [data_dir] = (path.parent for path in tmp_path.rglob("format"))
    settings = Settings(data_dir=data_dir, limits=Limits(exact_events=0))
    timings, vitals = (Query(data, ("mail",), EXPIRED_MS, KEPT_MS + DAY_MS) for data in (TIMINGS, WEB_VITALS))
    whole_wait = replace(timings, whole_wait=True)

    def answers(engine):
        return {
            "by os": [(group.key, group.events) for group in engine.timings(timings.by("os")).groups],
            "vitals by os": [(group.key, group.samples) for group in engine.vitals(vitals.by("os")).groups],
            "on ios": engine.timings(timings.where(os=("ios",))).groups,
            "by tag": [(group.key, group.events) for group in engine.timings(timings.by("tag.plan")).groups],
            "whole wait": [group.events for group in engine.timings(whole_wait).groups],
        }

    expected = {
        "by os": [({"os": "unknown"}, 6)],
        "vitals by os": [({"os": "unknown"}, 2)],
        "on ios": [],
        "by tag": [({"tag.plan": "unknown"}, 3)],
        "whole wait": [3],
    }
    old_rows = f"SELECT * FROM rollups FINAL WHERE start < {KEPT_MS // 1000} ORDER BY ALL"
    with Store(settings) as store:
        before = store.query(old_rows)
        assert answers(Engine(store, settings, lambda: NOW_MS)) == expected
        for dataset in DATASETS:
            roll_all(store, NOW_MS, dataset)
        engine = Engine(store, settings, lambda: NOW_MS)
        assert answers(engine) == expected
        assert store.query(old_rows) == before != []
        coverage = engine.plan(timings.by("os")).coverage
        assert [[p.start_ms for p in periods] for periods in (coverage.lacking, coverage.rollups)] == [
            [EXPIRED_MS],
            [KEPT_MS],
        ]
        assert "Events before 2026-10-02T00:00:00.000Z are left out" in engine.timings(whole_wait).notes[0]
