"""Bounding what a comparison reads. Events are stored in order of time, so only time spares any reading."""

from dataclasses import dataclass, replace

import numpy as np

from rumline_aggregator.query.coverage import Span
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings, between
from rumline_core.clock import SECOND_MS
from rumline_core.store import Store

READ_EVENTS = 2_000_000  # of the app, for each release
SLICES = 100
_STEPS = 4000


@dataclass(frozen=True)
class Slices:
    query: Query
    spans: tuple[Span, ...] = ()  # in order, and apart; none if all is read
    share: float = 1.0  # of the selected events
    selected: int = 0  # roughly how many those are, if they were counted

    def raw_events(self, bind: Bindings) -> str:
        if not self.spans:
            return self.query.raw_rows(bind)
        # The index needs the spans spelt out, but testing each row against all of them is slow. A row is
        # in one if the latest start before it is later than the latest end.
        spans = " OR ".join(between(*span) for span in self.spans)
        start, end = (
            f"roundDown(toUnixTimestamp64Milli(time), {bind([0, *edges_ms], 'Array(Int64)')})"
            for edges_ms in zip(*self.spans, strict=True)
        )
        return f"{self.query.raw_rows(bind)} AND indexHint({spans}) AND {start} > {end}"


def slice_up(store: Store, query: Query, max_events: int = READ_EVENTS) -> Slices:
    """Evenly spaced over the selected events, not over time: stale tabs keep a release alive for weeks."""
    step_ms = max(SECOND_MS, (query.end_ms - query.start_ms) // _STEPS)
    bind = Bindings()
    # Without FINAL this is quick, and a few copies do not matter here.
    rows = store.query(
        f"""
        WITH toUnixTimestamp64Milli(time) AS ms, {query.matches(bind)} AS selected
        SELECT minIf(ms, selected), maxIf(ms, selected) + 1, count(), countIf(selected)
        FROM {query.dataset.table} WHERE {replace(query, filters={}).matches(bind)} AND {query.during}
        GROUP BY intDiv(ms, {step_ms:d}) AS step ORDER BY step
        """,
        bind.values,
    )
    starts_ms, ends_ms, stored, selected = np.array(rows, np.int64).reshape(-1, 4).T
    if stored.sum() <= max_events or not selected.any():
        return Slices(query, selected=int(selected.sum()))
    share = max_events / float(stored.sum())
    starts_ms, ends_ms, selected = (column[selected > 0] for column in (starts_ms, ends_ms, selected))
    running = np.cumsum(selected)
    # The time at which each count of selected events is reached.
    counts, times_ms = np.c_[running - selected, running].ravel(), np.c_[starts_ms, ends_ms].ravel()
    middles = (np.arange(SLICES) + 0.5) / SLICES
    since_ms, until_ms = (
        np.interp((middles + side * share / SLICES / 2) * running[-1], counts, times_ms) for side in (-1, 1)
    )
    spans: list[Span] = []
    for since, until in zip(map(int, since_ms), map(int, until_ms), strict=True):
        spans.append((spans.pop()[0] if spans and spans[-1][1] >= since else since, until + 1))
    return Slices(query, tuple(spans), share, int(running[-1]))
