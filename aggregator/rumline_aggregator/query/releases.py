"""The apps and releases that have sent events."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.strata import Integers
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import SECOND_MS
from rumline_core.model.datasets import TIMINGS
from rumline_core.store import Store

_STEPS = 2000
_COUNTED_ROWS = 500_000


@dataclass(frozen=True)
class Release:
    app: str
    release: str
    first_ms: int
    last_ms: int


def last_event_times(store: Store) -> dict[str, int]:
    """By app. Vitals count only in an app with no timings, or they would hide that those have stopped."""
    rows = store.query(
        "SELECT app, if(max(last_timing_ms) > 0, max(last_timing_ms), max(last_ms)) AS last FROM releases "
        "GROUP BY app ORDER BY last DESC LIMIT 1000"
    )
    return dict(sorted((app, last_ms) for app, last_ms in rows))


def latest_releases(store: Store, app: str, limit: int) -> list[Release]:
    """Those heard from most recently, in the order in which they first appeared."""
    rows = store.query(
        """
        SELECT app, release, min(first_ms), max(last_ms) AS last FROM releases WHERE app = {app:String}
        GROUP BY app, release ORDER BY last DESC LIMIT {limit:UInt32}
        """,
        {"app": app, "limit": limit},
    )
    return sorted((Release(*row) for row in rows), key=lambda release: release.first_ms)


def find_releases(store: Store, wanted: Iterable[tuple[str, str]]) -> list[Release]:
    """`wanted` holds pairs of app and release."""
    rows = store.query(
        """
        SELECT app, release, min(first_ms) AS first, max(last_ms) FROM releases
        WHERE (app, release) IN {wanted:Array(Tuple(String, String))} GROUP BY app, release ORDER BY first
        """,
        {"wanted": list(wanted)},
    )
    return [Release(*row) for row in rows]


def count_by_time(
    planner: Planner, query: Query, older: str, newer: str
) -> tuple[Integers, Integers, Integers]:
    """The end of each step of time, and each release's loads in it. Where there are none, all rows count."""
    plan, bind = planner.plan_rows(query, max_rows=_COUNTED_ROWS), Bindings()
    step_ms = max(SECOND_MS, (query.end_ms - query.start_ms) // _STEPS)
    is_load = "kind = 'load'" if query.dataset is TIMINGS else "1"
    releases = [f"release = {bind(release, 'String')}" for release in (older, newer)]
    counts = (f"countIf({release} AND {counted})" for counted in (is_load, "1") for release in releases)
    rows = planner.store.query(
        f"""
        SELECT max(toUnixTimestamp64Milli(time)) + 1 AS end_ms, {", ".join(counts)} FROM {plan.rows(bind)}
        GROUP BY intDiv(toUnixTimestamp64Milli(time), {step_ms:d}) ORDER BY end_ms
        """,
        bind.values,
    )
    ends_ms, older_loads, newer_loads, older_rows, newer_rows = np.array(rows, np.int64).reshape(-1, 5).T
    counted = (older_loads, newer_loads) if newer_loads.any() else (older_rows, newer_rows)
    return ends_ms, counted[0] * plan.weight, counted[1] * plan.weight
