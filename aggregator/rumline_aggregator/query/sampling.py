"""Reading a sample in place of raw rows, and raw rows again for what is too rare for the sample."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from math import prod
from typing import Any

from rumline_aggregator.query.coverage import Coverage, cover_with_sample
from rumline_aggregator.query.plan import STORED_SAMPLE_WEIGHT, Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Item, Summary
from rumline_aggregator.query.sql import Bindings
from rumline_core.store import Store
from rumline_core.store.periods import Period

# A sample has between half of this and this many rows. A segment of 1% then has 10,000 or more, which
# give its APDEX to within 0.01.
SAMPLE_ROWS = 2_000_000
SCANNED_ROWS = 8_000_000  # that filters may go through to find them
# About this many raw rows are read in place of their sample. Each costs a granule of every column.
RARE_ROWS = 800
_MAX_TIMES = 5000

Read = Callable[[str, Mapping[str, Any]], Sequence[Sequence[Any]]]  # runs a statement with its parameters


def plan_sample(read: Read, raw: Plan, periods: Sequence[Period], stored_rows: int, max_rows: int) -> Plan:
    """`raw` reads all the selected rows, out of `stored_rows`."""
    query = raw.query
    coverage = cover_with_sample(query.start_ms, query.end_ms, periods)
    plan = replace(raw, coverage=coverage, weight=_weight(stored_rows, SCANNED_ROWS))
    selected_rows = stored_rows
    if query.filters or raw.condition != "1":
        ungrouped, bind = replace(plan, query=query.by()), Bindings()
        selected_rows = plan.weight * read(f"SELECT count() FROM {ungrouped.rows(bind)}", bind.values)[0][0]
        if selected_rows <= RARE_ROWS:
            return _located(read, raw) or replace(raw, coverage=Coverage())
    return replace(plan, weight=max(plan.weight, _weight(selected_rows, max_rows)))


def plan_rare_groups(
    store: Store, sample: Plan, seen: Iterable[tuple[Mapping[str, Any], int]]
) -> Plan | None:
    """Reads the raw rows of the groups that a sample has missed or barely met. None if there are none.

    `seen` holds the key of each of the sample's groups, and how many rows it has there.
    """
    query, groups = sample.query, sorted(seen, key=lambda group: group[1])
    rarest = sum(rows * sample.weight <= RARE_ROWS for rows in accumulate(rows for _, rows in groups))
    common = [key for key, _ in groups[rarest:]]
    if len(common) == _possible_groups(query):
        return None
    everything = Coverage(raw=[(query.start_ms, query.end_ms)])
    return _located(store.query, replace(sample, coverage=everything, weight=1, skipped_keys=tuple(common)))


def sample_note(plan: Plan, *, complete: bool) -> str:
    rows = plan.query.dataset.table
    note = f"This comes from a sample of one in {plan.weight:,} {rows}, so its figures are estimates."
    # The sample misses a group of three times its weight once in twenty.
    missing = f" A group of under {3 * plan.weight:,} {rows} may be missing."
    return note if complete else note + missing


def sampled_summary(plan: Plan, groups: list[Item]) -> Summary[Item]:
    """Of a plan for rows, which may be a sample."""
    notes = (sample_note(plan, complete=False), *plan.notes) if plan.sampled else plan.notes
    return Summary(plan.query, groups, plan.sampled, notes, plan.sampled)


def _weight(rows: int, max_rows: int) -> int:
    weight = STORED_SAMPLE_WEIGHT
    while rows > max_rows * weight:
        weight *= 2
    return weight


def _possible_groups(query: Query) -> int | None:
    values = [
        query.apps if name == "app" else query.filters.get(name) or query.dataset.dimension(name).values
        for name in query.group_by
    ]
    points = (query.end_ms - 1) // query.step_ms - query.start_ms // query.step_ms + 1 if query.step_ms else 1
    return None if None in values else points * prod(len(possible or ()) for possible in values)


def _located(read: Read, raw: Plan) -> Plan | None:
    """Finds the few rows in one pass over the filters' columns, so that later statements go straight to them.

    Without FINAL this is several times quicker, and it can only find too many.
    """
    query, bind = raw.query, Bindings()
    times = read(
        f"""
        SELECT DISTINCT toUnixTimestamp64Milli(time) FROM {query.dataset.table}
        PREWHERE {raw.selects(bind)} WHERE {query.during} LIMIT {_MAX_TIMES + 1}
        """,
        bind.values,
    )
    if len(times) > _MAX_TIMES:
        return raw
    return replace(raw, times_ms=tuple(time_ms for (time_ms,) in times)) if times else None
