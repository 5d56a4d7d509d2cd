"""Where a query's rows are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rumline_aggregator.query.coverage import Coverage
from rumline_aggregator.query.layouts import LAYOUTS, Grouping, Layout
from rumline_aggregator.query.query import TIME, Query
from rumline_aggregator.query.sql import Bindings, between
from rumline_core.model.dimensions import TAG_PREFIX, UNKNOWN
from rumline_core.store.periods import Period

STORED_SAMPLE_WEIGHT = 32


@dataclass(frozen=True)
class Plan:
    query: Query  # with the range, step and windows that can be answered
    coverage: Coverage
    grouping: Grouping | None = None  # of the rollups that are read
    large: bool = False  # there are too many rows, or too few are left, for every figure to be exact
    notes: tuple[str, ...] = ()
    app_wide: bool = False  # the grouping's app-wide form has all that is wanted
    weight: int = 1  # how many rows each one that is read stands for; a power of two
    condition: str = "1"  # on raw rows, besides the query's
    kept_share: float = 1  # of the selected rows, where the condition draws a sample of the visitors
    skipped_keys: tuple[Mapping[str, Any], ...] = ()  # of groups whose rows are not wanted
    times_ms: tuple[int, ...] = ()  # if they are known, all the times at which selected rows are

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.query.dataset]

    @property
    def sampled(self) -> bool:
        return self.share < 1

    @property
    def share(self) -> float:
        """Of the selected rows, that is read."""
        return self.kept_share / self.weight

    @property
    def reads_rollups(self) -> bool:
        return bool(self.coverage.rollups or self.coverage.lacking)

    def selects(self, bind: Bindings) -> str:
        """The condition on a raw row, whatever its time."""
        conditions = [self.query.matches(bind), f"({self.condition})"]
        if self.skipped_keys:
            conditions.append(self._is_not_skipped(bind))
        if self.weight > 1:
            conditions.append(in_sample_sql(self.weight))
        return " AND ".join(conditions)

    def rows(self, bind: Bindings) -> str:
        """A table of the selected rows that are not read from rollups, each once.

        It has the raw table's columns, and one for each tag that the query groups by.
        """
        query, coverage = self.query, self.coverage
        spans = [between(*span) for span in coverage.raw]
        spans += [f"(straggler = 1 AND {between(*span)})" for span in coverage.late_events]
        tables = {query.dataset.table: spans}
        if coverage.sample:
            tables[query.dataset.sample] = [between(*span) for span in coverage.sample]
        where = f"retracted = 0 AND {self.selects(bind)}"
        if self.times_ms:
            times = f"arrayJoin({bind(list(self.times_ms), 'Array(Int64)')})"
            where += f" AND time IN (SELECT fromUnixTimestamp64Milli({times}, 'UTC'))"
        tags = [name for name in query.group_by if name.startswith(TAG_PREFIX)]
        columns = ", ".join(["*", *(f"{query.value_sql(name)} AS {query.column(name)}" for name in tags)])
        selects = (
            f"SELECT {columns} FROM {table} FINAL WHERE {where} AND ({' OR '.join(conditions) or 0})"
            for table, conditions in tables.items()
        )
        return f"({' UNION ALL '.join(selects)})"

    def rollup_rows(self, bind: Bindings) -> list[tuple[Mapping[str, str], str]]:
        """For each set of rollup rows, the expression of each dimension, and what follows FROM."""
        grouping, base, coverage = self.grouping, self.layout.base, self.coverage
        if grouping is None:
            return []
        summed: list[Period] = []
        others: list[Period] = []
        for period in coverage.rollups:
            (summed if self.app_wide and period.holds(grouping.app_wide.name) else others).append(period)
        sets = [(grouping.app_wide, summed, "1"), (grouping, others, "1")]
        if grouping.whole_wait:
            sets.append((base, others, "kind != 'load'"))
        else:
            # Only a rollup from before a dimension existed lacks its grouping.
            unknown = dict.fromkeys(grouping.columns, f"toLowCardinality('{UNKNOWN}')")
            sets.append((replace(base, columns=unknown | dict(base.columns)), coverage.lacking, "1"))
        return [
            (grouping.columns, f"{self._latest_rollups(grouping, periods, bind)} AND {condition}")
            for grouping, periods, condition in sets
            if periods
        ]

    def _is_not_skipped(self, bind: Bindings) -> str:
        """Keys are compared as hashes, since the engine hashes each distinct text only once."""
        query = self.query
        texts = [query.value_sql(name) if name != "kind" else "toString(kind)" for name in query.group_by]
        of_row = [f"cityHash64({text})" for text in texts]
        of_key = [f"cityHash64(key[{place}])" for place in range(1, len(texts) + 1)]
        if query.step_ms:
            of_row.append(f"intDiv(toUnixTimestamp64Milli(time), {query.step_ms:d})")
            of_key.append(f"intDiv(toInt64(key[-1]), {query.step_ms:d})")
        names = [*query.group_by, *([TIME] if query.step_ms else [])]
        keys = bind([[str(key[name]) for name in names] for key in self.skipped_keys], "Array(Array(String))")
        return f"""cityHash64({", ".join(of_row)})
            NOT IN (SELECT cityHash64({", ".join(of_key)}) FROM (SELECT arrayJoin({keys}) AS key))"""

    def _latest_rollups(self, grouping: Grouping, periods: Sequence[Period], bind: Bindings) -> str:
        tiers = []
        for tier_ms in self.query.dataset.tiers_ms:
            if of_tier := [period for period in periods if period.tier_ms == tier_ms]:
                starts = bind([period.start_ms // 1000 for period in of_tier], "Array(UInt32)")
                versions = bind([period.rolled for period in of_tier], "Array(UInt64)")
                # An earlier rollup may have left rows under keys that the latest does not have.
                tiers.append(
                    f"(tier = {tier_ms // 1000} AND start IN {starts} "
                    f"AND version >= transform(start, {starts}, {versions}, toUInt64(0)))"
                )
        return f"""{self.query.dataset.rollups} FINAL
            WHERE {self.layout.grouping_column} = {bind(grouping.name, "String")}
                AND ({" OR ".join(tiers)}) AND {self.query.matches(bind, grouping.columns)}"""


def in_sample_sql(weight: int) -> str:
    """One row in `weight`. Rows are drawn one by one, so those of a visit do not come or go together."""
    return f"id < {2**64 // weight}"
