"""Raw events and rollups as one table of histograms, from which every figure and every rollup is made.

Its columns are app, time_ms, kind, name, release, the audiences asked for, part, label, events, sum_ms,
buckets and counts. A raw duration is a histogram of one.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rumline_aggregator.figures.coverage import Coverage
from rumline_aggregator.figures.selection import Bindings, Selection, between

Part = Literal["total", "stage", "network"]

_PART = "Enum8('total' = 1, 'stage' = 2, 'network' = 3)"
_TEXT = "LowCardinality(String)"


@dataclass(frozen=True)
class Source:
    selection: Selection
    coverage: Coverage
    audiences: tuple[str, ...] = ()  # rollups are split by one at most
    # Rollups by audience keep the sums of stages and network phases, but no histograms of them.
    only_sums_of_parts: bool = False
    no_stragglers: bool = False

    def sql(self, bind: Bindings, *parts: Part) -> str:
        branches = [self._raw(bind, part) for part in parts]
        if self.coverage.rollups:
            branches.append(self._rolled(bind, parts))
        return f"({' UNION ALL '.join(branches)})"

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
        [dimension] = self.audiences or [""]
        return (
            f"rollups FINAL WHERE dimension = {bind(dimension, 'String')} AND ({' OR '.join(tiers)}) "
            f"AND {self.selection.matches(bind, {dimension: 'audience'})}"
        )

    def _rolled(self, bind: Bindings, parts: tuple[Part, ...]) -> str:
        audience = "".join(f"audience AS {name}, " for name in self.audiences)
        return f"""
            SELECT app, toInt64(start) * 1000 AS time_ms, kind, name, release, {audience}part, label,
                events, sum_ms, buckets, counts
            FROM {self.rollup_rows(bind)} AND part IN {bind(list(parts), "Array(String)")}"""

    def _raw(self, bind: Bindings, part: Part) -> str:
        spans = [between(*span) for span in self.coverage.raw]
        spans += [f"(straggler = 1 AND {between(*span)})" for span in self.coverage.stragglers]
        conditions = ["retracted = 0", self.selection.matches(bind), f"({' OR '.join(spans) or '0'})"]
        if self.no_stragglers:
            conditions.append("straggler = 0")
        if part == "total":
            label, duration, unfold = "outcome", "total_ms", ""
        else:
            label, duration = "part_name", "part_ms"
            unfold = f"ARRAY JOIN {part}_names AS part_name, {part}_ms AS part_ms"
            conditions.append("outcome = 'ok'")
        if part != "total" and self.only_sums_of_parts:
            histogram = "emptyArrayUInt32() AS buckets, emptyArrayUInt64() AS counts"
        else:
            histogram = f"[{duration}] AS buckets, [toUInt64(1)] AS counts"
        audience = "".join(f"{name}, " for name in self.audiences)
        return f"""
            SELECT app, time_ms, CAST(own_kind AS {_TEXT}) AS kind, name, release, {audience}part, label,
                events, sum_ms, buckets, counts
            FROM (
                SELECT app, toUnixTimestamp64Milli(time) AS time_ms, kind AS own_kind, name, release,
                    {audience}CAST('{part}' AS {_PART}) AS part, CAST({label} AS {_TEXT}) AS label,
                    toUInt64(1) AS events, toUInt64({duration}) AS sum_ms, {histogram}
                FROM events FINAL {unfold} WHERE {" AND ".join(conditions)}
            )"""
