"""Raw vitals and their rollups as one table of histograms, from which every figure and rollup is made.

Its columns are app, time_ms, metric, those of VITAL_COLUMNS, buckets and counts. A raw vital is a
histogram of one.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from rumline_aggregator.figures.coverage import Coverage
from rumline_aggregator.figures.selection import Bindings, Selection, between
from rumline_core.model.dimensions import OTHER
from rumline_core.store import Store
from rumline_core.store.vitals import VITAL_TIERS_MS

VITAL_COLUMNS = ("name", "release", "browser", "device", "country")
# The columns that each kind of rollup keeps apart. All of them crossed would be as many rows as raw vitals.
SPLITS = {
    "page": ("name", "release", "device"),
    "browser": ("browser", "device"),
    "country": ("country", "device"),
}

_LABELS = ", ".join(("metric", *VITAL_COLUMNS))
# A histogram rounds up by 1% at most: from 100 in steps of 1, from 200 of 2, from 500 of 5, and so on.
# Every threshold is then the upper edge of a bucket, so ratings are counted exactly.
_STEPS = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]
_STEP = f"intDiv(roundDown(toUInt64(millionths), {[100 * step for step in _STEPS]}), 100)"
_BUCKET = f"toUInt32(intDiv(millionths + {_STEP} - 1, {_STEP}) * {_STEP})"


def split_for(columns: Collection[str]) -> str | None:
    """None if only raw vitals have all these columns."""
    return next((split for split, kept in SPLITS.items() if set(columns) - {"app"} <= set(kept)), None)


@dataclass(frozen=True)
class VitalSource:
    selection: Selection
    coverage: Coverage
    split: str | None
    rounded: bool = True  # whether raw vitals go into buckets too

    def sql(self, bind: Bindings) -> str:
        spans = " OR ".join(between(*span) for span in self.coverage.raw) or "0"
        sql = f"""
            SELECT app, toUnixTimestamp64Milli(time) AS time_ms, {_LABELS},
                [{_BUCKET if self.rounded else "millionths"}] AS buckets, [toUInt64(1)] AS counts
            FROM vitals FINAL WHERE retracted = 0 AND {self.selection.matches(bind)} AND ({spans})"""
        if self.coverage.rollups:
            sql += f"""
            UNION ALL SELECT app, toInt64(start) * 1000 AS time_ms, {_LABELS}, buckets, counts
            FROM {self.rollup_rows(bind)}"""
        return f"({sql})"

    def rollup_rows(self, bind: Bindings) -> str:
        """What follows FROM to read the rows of the periods' latest rollups."""
        tiers = []
        for tier_ms in VITAL_TIERS_MS:
            if periods := [period for period in self.coverage.rollups if period.tier_ms == tier_ms]:
                starts = bind([period.start_ms // 1000 for period in periods], "Array(UInt32)")
                versions = bind([period.rolled for period in periods], "Array(UInt64)")
                # An earlier rollup may have left rows under keys that the latest does not have.
                tiers.append(
                    f"(tier = {tier_ms // 1000} AND start IN {starts} "
                    f"AND version >= transform(start, {starts}, {versions}, toUInt64(0)))"
                )
        return (
            f"vital_rollups FINAL WHERE split = {bind(self.split, 'String')} AND ({' OR '.join(tiers)}) "
            f"AND {self.selection.matches(bind)}"
        )

    def crowded(
        self, store: Store, limits: Mapping[str, int], *, in_background: bool = False
    ) -> dict[str, int]:
        """The limits that some app is over. Folding is costly, so it is skipped for the others."""
        if not limits:
            return {}
        bind = Bindings()
        counts = ", ".join(f"uniqCombined64({column})" for column in limits)
        sql = f"SELECT [{counts}] FROM {self.sql(bind)} GROUP BY app"
        rows = store.query(sql, bind.values, in_background=in_background)
        return {
            column: most
            for (found,) in rows
            for (column, most), count in zip(limits.items(), found, strict=True)
            if count > most
        }

    def folded(self, column: str, most: int | None, bind: Bindings) -> str:
        """The column's expression, with all but each app's `most` busiest values folded into one."""
        if most is None:
            return column
        busiest = (
            f"SELECT app, {column} FROM {self.sql(bind)} WHERE {column} != '{OTHER}' "
            f"GROUP BY app, {column} ORDER BY sum(arraySum(counts)) DESC, {column} LIMIT {most:d} BY app"
        )
        return f"if((app, {column}) IN ({busiest}), {column}, '{OTHER}')"
