"""Where a query's rows are to be read."""

from dataclasses import dataclass

from rumline_aggregator.query.coverage import Coverage
from rumline_aggregator.query.layouts import LAYOUTS, Grouping, Layout
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings, between


@dataclass(frozen=True)
class Plan:
    query: Query  # with the range, step and windows that can be answered
    coverage: Coverage
    grouping: Grouping | None = None  # of the rollups that are read
    large: bool = False  # there are too many rows, or too few are left, for every figure to be exact
    notes: tuple[str, ...] = ()

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.query.dataset]

    def rows(self, bind: Bindings) -> str:
        """A table of the selected rows that are not read from rollups, each once."""
        spans = [between(*span) for span in self.coverage.raw]
        spans += [f"(straggler = 1 AND {between(*span)})" for span in self.coverage.stragglers]
        return f"""(
            SELECT * FROM {self.query.dataset.table} FINAL
            WHERE retracted = 0 AND {self.query.matches(bind)} AND ({" OR ".join(spans) or "0"}))"""

    def rollup_rows(self, bind: Bindings) -> str:
        """What follows FROM to read the rows of the periods' latest rollups."""
        assert self.grouping
        tiers = []
        for tier_ms in self.query.dataset.tiers_ms:
            if periods := [period for period in self.coverage.rollups if period.tier_ms == tier_ms]:
                starts = bind([period.start_ms // 1000 for period in periods], "Array(UInt32)")
                versions = bind([period.rolled for period in periods], "Array(UInt64)")
                # An earlier rollup may have left rows under keys that the latest does not have.
                tiers.append(
                    f"(tier = {tier_ms // 1000} AND start IN {starts} "
                    f"AND version >= transform(start, {starts}, {versions}, toUInt64(0)))"
                )
        return f"""{self.query.dataset.rollups} FINAL
            WHERE {self.layout.grouping_column} = {bind(self.grouping.name, "String")}
                AND ({" OR ".join(tiers)}) AND {self.query.matches(bind, self.grouping.columns)}"""
