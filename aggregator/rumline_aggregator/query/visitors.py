"""Sampling whole visitors, so that an analysis reads a bounded number of rows."""

from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.traffic import sample_rate
from rumline_aggregator.query.coverage import Span
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.sampling import Read
from rumline_aggregator.query.sql import Bindings, between
from rumline_core.clock import SECOND_MS
from rumline_core.model.datasets import VISITOR_SQL

# Rows are stored in order of time, so only time spares any reading. Beyond this many, slices are read.
SCANNED_ROWS = 2_000_000
SLICES = 50
# Slices hold this many times the rows that are kept. Shorter ones would cut most visits apart.
_SLICE_FACTOR = 4
_STEPS = 4000


def sample_visitors(read: Read, raw: Plan, stored_rows: int, max_rows: int) -> Plan:
    """`raw` reads all the selected rows, out of `stored_rows`. The same rows give the same sample."""
    conditions, time_share, selected_rows = [], 1.0, stored_rows
    if raw.query.filters or stored_rows > SCANNED_ROWS:
        steps = _count_by_time(read, raw)
        selected_rows = int(steps[:, 2].sum())
        if stored_rows > SCANNED_ROWS and selected_rows:
            time_share = min(SCANNED_ROWS / stored_rows, _SLICE_FACTOR * max_rows / selected_rows)
            conditions.append(_in_slices_sql(_slices(steps, time_share)))
    rate = sample_rate(round(selected_rows * time_share), max_rows)
    if rate < 1:
        conditions.append(f"intHash32({VISITOR_SQL}) < {round(rate * 2**32)}")
    return replace(raw, condition=" AND ".join(conditions) or "1", kept_share=rate * time_share)


def _count_by_time(read: Read, raw: Plan) -> np.ndarray:
    """The start, the end and the selected rows of each step of time that has any.

    Without FINAL this is quick, and a few copies do not matter here.
    """
    query, bind = raw.query, Bindings()
    step_ms = max(SECOND_MS, (query.end_ms - query.start_ms) // _STEPS)
    rows = read(
        f"""
        WITH toUnixTimestamp64Milli(time) AS ms
        SELECT min(ms), max(ms) + 1, count() FROM {query.dataset.table}
        WHERE {query.matches(bind)} AND {query.during} GROUP BY intDiv(ms, {step_ms:d}) AS step ORDER BY step
        """,
        bind.values,
    )
    return np.array(rows, np.int64).reshape(-1, 3)


def _slices(steps: np.ndarray, share: float) -> list[Span]:
    """Evenly spaced over the selected rows, not over time: stale tabs keep a release alive for weeks."""
    running = np.cumsum(steps[:, 2])
    # The time at which each count of selected rows is reached.
    counts, times_ms = np.c_[running - steps[:, 2], running].ravel(), steps[:, :2].ravel()
    middles = (np.arange(SLICES) + 0.5) / SLICES
    since_ms, until_ms = (
        np.interp((middles + side * share / SLICES / 2) * running[-1], counts, times_ms) for side in (-1, 1)
    )
    spans: list[Span] = []
    for since, until in zip(map(int, since_ms), map(int, until_ms), strict=True):
        spans.append((spans.pop()[0] if spans and spans[-1][1] >= since else since, until + 1))
    return spans


def _in_slices_sql(slices: list[Span]) -> str:
    """The index needs the slices spelt out, but testing each row against all of them is slow.

    A row is in a slice if the latest start before it is later than the latest end.
    """
    start, end = (
        f"roundDown(toUnixTimestamp64Milli(time), CAST({[0, *edges_ms]} AS Array(Int64)))"
        for edges_ms in zip(*slices, strict=True)
    )
    return f"indexHint({' OR '.join(between(*span) for span in slices)}) AND {start} > {end}"
