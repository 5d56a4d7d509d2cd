"""Sampling whole visitors, so that an analysis reads a bounded number of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rumline_aggregator.analysis.strata import Integers
from rumline_aggregator.query.coverage import Span
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sampling import Read
from rumline_aggregator.query.sql import Bindings, between
from rumline_core.clock import DAY_MS, SECOND_MS
from rumline_core.model.datasets import DATASETS, VISITOR_SQL

# Rows are stored in order of time, so only time spares any reading. Of a large range, slices are read.
# Within these bounds they hold a few times the rows that are kept: shorter ones would cut most visits apart.
MIN_SCANNED_ROWS = 400_000
MAX_SCANNED_ROWS = 2_000_000
SLICES = 24
_SLICE_FACTOR = 3
_STEPS = 500
_MIN_SAMPLE_ROWS = 40 * _STEPS

# Behind one address, as in an office, a whole crowd is one visitor for each user agent. Where an app has only
# a few such visitors, its visits are counted instead. Those of one person are alike: on a day of real
# traffic, counting them made errors 2.6 times too small, so here they are taken to be three times as large.
VISIT_SQL = "if(visit != 0, visit, toUInt32(id))"
CROWD_DESIGN_EFFECT = 9
_MAX_CROWDS = 30
_CROWD_VISITS = 10  # for each visitor, on average
_MIN_VISITS = 100
_CROWD_ROWS = 20_000  # that are enough to tell


@dataclass(frozen=True)
class Sampling:
    """What two readings must have in common to be compared."""

    visitor_sql: str = VISITOR_SQL
    # Filters that replace the query's when slices of time are chosen, so that others get the same slices.
    alongside: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def is_crowded(read: Read, apps: tuple[str, ...] | None, start_ms: int, end_ms: int) -> bool:
    """Judged by the day before the range if that has rows, so that a scraper cannot cause it by arriving."""
    for dataset in DATASETS:
        for span in ((max(0, start_ms - DAY_MS), start_ms), (start_ms, end_ms)):
            query, bind = Query(dataset, apps, *span), Bindings()
            [(visitors, visits)] = read(
                f"""
                SELECT uniqExact({VISITOR_SQL}), uniqExact({VISIT_SQL}) FROM (
                    SELECT visitor, visit, id FROM {dataset.table}
                    WHERE {query.matches(bind)} AND {query.during} LIMIT {_CROWD_ROWS})
                """,
                bind.values,
            )
            if visitors:
                return bool(visitors < _MAX_CROWDS and visits >= max(_MIN_VISITS, _CROWD_VISITS * visitors))
    return False


def sample_visitors(
    read: Read, raw: Plan, sample: Plan | None, stored_rows: int, max_rows: int, sampling: Sampling
) -> Plan:
    """`raw` reads all the selected rows, out of `stored_rows`. The same rows give the same visitors.

    `sample` reads the stored sample of the range, if that is worth it.
    """
    query, conditions, time_share, selected_rows = raw.query, [], 1.0, stored_rows
    if query.filters or stored_rows > MIN_SCANNED_ROWS:
        steps = _count_by_time(read, query, query.where(**sampling.alongside), sample)
        sliced_rows, selected_rows = steps[:, 2:].sum(axis=0).tolist()
        wanted_rows = _SLICE_FACTOR * max_rows * stored_rows / max(1, sliced_rows)
        scanned_rows = min(MAX_SCANNED_ROWS, max(MIN_SCANNED_ROWS, wanted_rows))
        if sliced_rows and scanned_rows < stored_rows:
            time_share = scanned_rows / stored_rows
            conditions.append(_in_slices_sql(_slices(steps, time_share)))
    rate = min(1, max_rows / max(1, selected_rows * time_share))
    if rate < 1:
        conditions.append(f"intHash32({sampling.visitor_sql}) < {round(rate * 2**32)}")
    return replace(raw, condition=" AND ".join(conditions) or "1", kept_share=rate * time_share)


def _count_by_time(read: Read, query: Query, wider: Query, sample: Plan | None) -> Integers:
    """The start and the end of each step of time, its rows of the wider query, and those of the query.

    They are estimated from the sample, unless that has too few. Raw rows are counted without FINAL, which is
    quick, and a few copies do not matter here.
    """
    bind, step_ms = Bindings(), max(SECOND_MS, (query.end_ms - query.start_ms) // _STEPS)
    rows = read(
        f"""
        WITH toUnixTimestamp64Milli(time) AS ms
        SELECT min(ms), max(ms) + 1, count(), countIf({query.matches(bind)})
        FROM {sample.rows(bind) if sample else query.dataset.table}
        WHERE {wider.matches(bind)} AND {query.during} GROUP BY intDiv(ms, {step_ms:d}) AS step ORDER BY step
        """,
        bind.values,
    )
    steps = np.array(rows, np.int64).reshape(-1, 4)
    if sample and steps[:, 2].sum() < _MIN_SAMPLE_ROWS:
        return _count_by_time(read, query, wider, None)
    steps[:, 2:] *= sample.weight if sample else 1
    return steps


def _slices(steps: Integers, share: float) -> list[Span]:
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
