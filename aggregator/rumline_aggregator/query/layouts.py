"""How each dataset's rollups hold its histograms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from rumline_aggregator.query.buckets import duration_bucket_sql, vital_bucket_sql
from rumline_core.clock import HOUR_MS
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.dimensions import AUDIENCES, DIMENSIONS

SAMPLE = "sample"  # in the ledger, beside the names of the groupings

Part = Literal["total", "stage", "network"]
PARTS: tuple[Part, ...] = ("total", "stage", "network")
PART_TYPE = "Enum8('total' = 1, 'stage' = 2, 'network' = 3)"


@dataclass(frozen=True)
class Grouping:
    """The dimensions that some rollup rows keep apart. All of them crossed would be as many as raw rows."""

    name: str
    columns: Mapping[str, str]  # by dimension, the column that holds it
    parts: tuple[Part, ...] = ("total",)
    bucketed: tuple[Part, ...] = ("total",)  # the other parts have only a count and a sum
    whole_wait: bool = False  # it holds only loads, since the others' whole wait is their total

    @property
    def app_wide(self) -> "Grouping":
        """Its totals summed over names, for hours and days: a small part of its rows.

        Releases are summed too, except in the grouping that has nothing else.
        """
        summed = ("name", "release") if self.name else ("name",)
        columns = {name: column for name, column in self.columns.items() if name not in summed}
        return Grouping(f"app:{self.name or 'release'}", columns)


@dataclass(frozen=True)
class Layout:
    grouping_column: str
    groupings: tuple[Grouping, ...]  # the first that has a query's dimensions answers it
    label: str  # the raw column that labels a total
    bucket_sql: Callable[[str], str]
    read: str  # a rollup row's part, label, events and sum_ms
    written: Mapping[str, str]  # by column of the rollups, which of those four it takes
    app_wide: bool = False  # each grouping is kept in that form too

    @property
    def base(self) -> Grouping:
        """Every rollup ever written holds it."""
        return self.groupings[0]

    def stored(self, tier_ms: int) -> list[Grouping]:
        """All that a rollup of this tier holds."""
        summed = self.groupings if self.app_wide and tier_ms >= HOUR_MS else ()
        return [*self.groupings, *(grouping.app_wide for grouping in summed)]


def _same_columns(*dimensions: str) -> dict[str, str]:
    return {name: name for name in dimensions}


_BASE = _same_columns("kind", "name", "release")
_AUDIENCES = [name for name in AUDIENCES if DIMENSIONS[name].rolled_up]

LAYOUTS = {
    TIMINGS: Layout(
        grouping_column="dimension",
        groupings=(
            Grouping("", _BASE, PARTS, PARTS),
            Grouping("wait", _BASE, whole_wait=True),
            *(Grouping(name, _BASE | {name: "audience"}, PARTS) for name in _AUDIENCES),
        ),
        label="outcome",
        bucket_sql=duration_bucket_sql,
        read="part, label, events, sum_ms",
        written=_same_columns("part", "label", "events", "sum_ms"),
        app_wide=True,
    ),
    WEB_VITALS: Layout(
        grouping_column="split",
        groupings=(
            Grouping("page", _same_columns("name", "release", "device")),
            Grouping("browser", _same_columns("browser", "device")),
            Grouping("country", _same_columns("country", "device")),
            *(
                Grouping(name, {name: "audience", "device": "device"})
                for name in _AUDIENCES
                if name not in ("browser", "device", "country")
            ),
        ),
        label="metric",
        bucket_sql=vital_bucket_sql,
        read=f"CAST('total' AS {PART_TYPE}) AS part, metric AS label, arraySum(counts), toUInt64(0)",
        written={"metric": "label"},
    ),
}
