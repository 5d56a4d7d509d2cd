"""Raw rows and rollups as one table of histograms, from which every figure and every rollup is made.

Its columns are app, time_ms, the dimensions asked for, part, label, events, sum_ms, buckets and counts. A
histogram of raw rows has exact values as its buckets, in any order and perhaps repeated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rumline_aggregator.query.layouts import PART_TYPE, PARTS, Part
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import TIME, WINDOW
from rumline_aggregator.query.sql import Bindings

_NO_BUCKETS = "emptyArrayUInt32() AS buckets, emptyArrayUInt64() AS counts"
_ONES = "arrayWithConstant(events, toUInt64(1))"


@dataclass(frozen=True)
class Histograms:
    plan: Plan
    dimensions: tuple[str, ...] = ()
    bucketed: tuple[Part, ...] = PARTS  # the other parts have only events and sum_ms
    rounded: bool = False  # raw values go into the rollups' buckets too
    timed: bool = True  # if not, raw rows are summed whatever their step or window

    def sql(self, bind: Bindings, *parts: Part) -> str:
        branches = [self._totals(bind)] if "total" in parts else []
        if listed := [part for part in parts if part != "total"]:
            branches.append(self._lists(bind, listed))
        branches += self._rolled(bind, parts)
        return f"({' UNION ALL '.join(f'({branch})' for branch in branches)})"

    @property
    def time_key(self) -> dict[str, str]:
        """The expression of a series' points or of the windows, under the name of that key."""
        query = self.plan.query
        if starts := list(query.window_starts_ms):
            return {
                WINDOW: f"arrayJoin(arrayFilter((at, ms) -> time_ms >= ms, range({len(starts)}), {starts}))"
            }
        return {TIME: f"time_ms - time_ms % {query.step_ms:d}"} if query.step_ms else {}

    @property
    def _slot(self) -> str:
        """A raw row's time, rounded down to the start of what is to be told apart."""
        query, ms = self.plan.query, "toUnixTimestamp64Milli(time)"
        if not self.timed:
            return "0"
        if starts := sorted(set(query.window_starts_ms)):
            # Without the cast, a Distributed table's shards take the array for unsigned (code 386).
            return f"roundDown({ms}, CAST({starts} AS Array(Int64)))"
        return f"{ms} - {ms} % {query.step_ms:d}" if query.step_ms else "0"

    @property
    def _short_arrays(self) -> str:
        """A further key, so that a busy group's values are not all gathered into one array."""
        return f", intDiv(toUnixTimestamp(time), {300 * self.plan.weight})"

    @property
    def _columns(self) -> str:
        return "".join(f"{self.plan.query.column(name)}, " for name in self.dimensions)

    def _rolled(self, bind: Bindings, parts: tuple[Part, ...]) -> list[str]:
        return [
            f"""
            SELECT app, toInt64(start) * 1000, {"".join(f"{columns[name]}, " for name in self.dimensions)}
                {self.plan.layout.read}, buckets, counts
            FROM {rows} AND part IN {bind(list(parts), "Array(String)")}"""
            for columns, rows in self.plan.rollup_rows(bind)
        ]

    def _totals(self, bind: Bindings) -> str:
        layout, value = self.plan.layout, self.plan.query.measured_sql
        if self.rounded:
            value = layout.bucket_sql(value)
        sums, apart = f"sum({value}) AS sum_ms, {_NO_BUCKETS}", ""
        if "total" in self.bucketed and ("name" in self.dimensions or len(self.dimensions) > 2):
            sums = f"sum({value}) AS sum_ms, groupArray({value}) AS buckets, {_ONES} AS counts"
            apart = self._short_arrays
        elif "total" in self.bucketed:  # with so few groups, many rows have the same value
            sums, apart = (
                f"events * {value} AS sum_ms, [{value}] AS buckets, [events] AS counts",
                f", {value}",
            )
        return f"""
            SELECT app, toInt64({self._slot}) AS time_ms, {self._columns}CAST('total' AS {PART_TYPE}) AS part,
                CAST({layout.label} AS LowCardinality(String)) AS label, count() AS events, {sums}
            FROM {self.plan.rows(bind)}
            GROUP BY app, time_ms, {self._columns}{layout.label}{apart}"""

    def _lists(self, bind: Bindings, parts: Sequence[Part]) -> str:
        """Most events of a name list the same stages, so unfolding the list after grouping is far cheaper."""
        gather, sums, apart = "sumForEach", f"gathered AS sum_ms, {_NO_BUCKETS}", ""
        if parts[0] in self.bucketed:
            gather, apart = "groupArrayForEach", self._short_arrays
            sums = f"arraySum(gathered) AS sum_ms, gathered AS buckets, {_ONES} AS counts"

        def each(template: str) -> str:
            return ", ".join(template.format(part) for part in parts)

        return f"""
            SELECT app, time_ms, {self._columns}CAST(its_part AS {PART_TYPE}) AS part,
                CAST(its_label AS LowCardinality(String)) AS label, events, {sums}
            FROM (
                SELECT app, toInt64({self._slot}) AS time_ms, {self._columns}{each("{0}_names")},
                    count() AS events, {each(gather + "({0}_ms) AS {0}_lists")}
                FROM {self.plan.rows(bind)} WHERE outcome = 'ok'
                GROUP BY app, time_ms, {self._columns}{each("{0}_names")}{apart}
            ) ARRAY JOIN arrayConcat({each("{0}_names")}) AS its_label,
                arrayConcat({each("{0}_lists")}) AS gathered,
                arrayConcat({each("arrayWithConstant(length({0}_names), '{0}')")}) AS its_part"""
