"""Raw events and rollups as one table of histograms, from which every figure and every rollup is made.

Its columns are app, time_ms, the columns asked for, part, label, events, sum_ms, buckets and counts. A
histogram of raw events has exact durations as its buckets, in any order and perhaps repeated.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rumline_aggregator.figures.coverage import Coverage
from rumline_aggregator.figures.selection import Bindings, Selection, between
from rumline_core.model.dimensions import AUDIENCES

Part = Literal["total", "stage", "network"]
PARTS: tuple[Part, ...] = ("total", "stage", "network")

_PART = "Enum8('total' = 1, 'stage' = 2, 'network' = 3)"
_TEXT = "LowCardinality(String)"
_NO_HISTOGRAM = "emptyArrayUInt32() AS buckets, emptyArrayUInt64() AS counts"
_ONES = "arrayWithConstant(events, toUInt64(1))"
_SHORT_ARRAYS = ", toStartOfFiveMinutes(time)"
_IN_ROLLUPS = dict.fromkeys(AUDIENCES, "audience")


@dataclass(frozen=True)
class Source:
    selection: Selection
    coverage: Coverage
    columns: tuple[str, ...] = ()
    slot: str = "0"  # rounds a time in ms, written {0}, down to the start of what is to be told apart
    histograms: tuple[Part, ...] = PARTS  # the others have only events and sum_ms
    no_stragglers: bool = False

    @property
    def dimension(self) -> str:
        """Rollups are split by one audience at most, and those hold histograms only of totals."""
        return next((name for name in AUDIENCES if name in (*self.columns, *self.selection.filters)), "")

    def sql(self, bind: Bindings, *parts: Part) -> str:
        branches = [self._raw(bind, part) for part in parts]
        if self.coverage.rollups:
            branches.append(self._rolled(bind, parts))
        return f"({' UNION ALL '.join(f'({branch})' for branch in branches)})"

    def rollup_rows(self, bind: Bindings) -> str:
        """What follows FROM to read the rows of the periods' latest rollups."""
        tiers = []
        by_tier = sorted(self.coverage.rollups, key=lambda period: period.tier_ms)
        for tier_ms, group in groupby(by_tier, key=lambda period: period.tier_ms):
            periods = list(group)
            starts = bind([period.start_ms // 1000 for period in periods], "Array(UInt32)")
            versions = bind([period.rolled for period in periods], "Array(UInt64)")
            # An earlier rollup may have left rows under keys that the latest does not have.
            tiers.append(
                f"(tier = {tier_ms // 1000} AND start IN {starts} "
                f"AND version >= transform(start, {starts}, {versions}, toUInt64(0)))"
            )
        dimension = self.dimension
        return (
            f"rollups FINAL WHERE dimension = {bind(dimension, 'String')} AND ({' OR '.join(tiers)}) "
            f"AND {self.selection.matches(bind, {dimension: 'audience'})}"
        )

    def _rolled(self, bind: Bindings, parts: tuple[Part, ...]) -> str:
        columns = "".join(f"{_IN_ROLLUPS.get(name, name)}, " for name in self.columns)
        return f"""
            SELECT app, toInt64(start) * 1000, {columns}part, label, events, sum_ms, buckets, counts
            FROM {self.rollup_rows(bind)} AND part IN {bind(list(parts), "Array(String)")}"""

    def _raw(self, bind: Bindings, part: Part) -> str:
        spans = [between(*span) for span in self.coverage.raw]
        spans += [f"(straggler = 1 AND {between(*span)})" for span in self.coverage.stragglers]
        conditions = ["retracted = 0", self.selection.matches(bind), f"({' OR '.join(spans) or '0'})"]
        if self.no_stragglers:
            conditions.append("straggler = 0")
        where = " AND ".join(conditions)
        columns = "".join(f"{name}, " for name in self.columns)
        slot = f"toInt64({self.slot.format('toUnixTimestamp64Milli(time)')}) AS time_ms"
        if part == "total":
            sums, apart = f"sum(total_ms) AS sum_ms, {_NO_HISTOGRAM}", ""
            if part in self.histograms and "name" in self.columns:
                sums = f"sum(total_ms) AS sum_ms, groupArray(total_ms) AS buckets, {_ONES} AS counts"
                apart = _SHORT_ARRAYS
            elif part in self.histograms:  # with so few groups, many events have the same duration
                sums = "events * total_ms AS sum_ms, [total_ms] AS buckets, [events] AS counts"
                apart = ", total_ms"
            return f"""
                SELECT app, {slot}, {columns}CAST('total' AS {_PART}) AS part,
                    CAST(outcome AS {_TEXT}) AS label, count() AS events, {sums}
                FROM events FINAL WHERE {where} GROUP BY app, time_ms, {columns}outcome{apart}"""

        # Most events of a name list the same stages, so unfolding the list after grouping is far cheaper.
        gather, sums, apart = "sumForEach", f"gathered AS sum_ms, {_NO_HISTOGRAM}", ""
        if part in self.histograms:
            gather, apart = "groupArrayForEach", _SHORT_ARRAYS
            sums = f"arraySum(gathered) AS sum_ms, gathered AS buckets, {_ONES} AS counts"
        return f"""
            SELECT app, time_ms, {columns}CAST('{part}' AS {_PART}) AS part, label, events, {sums}
            FROM (
                SELECT app, {slot}, {columns}{part}_names AS labels, count() AS events,
                    {gather}({part}_ms) AS lists
                FROM events FINAL WHERE {where} AND outcome = 'ok' AND notEmpty({part}_ms)
                GROUP BY app, time_ms, {columns}labels{apart}
            ) ARRAY JOIN labels AS label, lists AS gathered"""
