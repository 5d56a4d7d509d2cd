"""The two kinds of measurement and the tables that hold them, each declared once."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.dimensions import DIMENSIONS, END, KIND, TAG_PREFIX, Dimension, tag

# Whose a raw or sample row is, as an evenly spread UInt32. A row with no visitor counts as its visit, and one
# with no visit as itself.
VISITOR_SQL = "multiIf(visitor != 0, visitor, visit != 0, visit, toUInt32(id))"


@dataclass(frozen=True)
class Dataset:
    name: str
    table: str  # of raw rows; read it with FINAL and `retracted = 0`
    value: str  # the raw table's column that is measured
    rollups: str
    sample: str  # the table that holds a random part of the raw rows
    ledger: str  # the table that says which periods' rollups are current
    tiers_ms: tuple[int, ...]  # the lengths of the periods that are rolled up, longest first
    dimensions: Mapping[str, Dimension] = field(compare=False, repr=False)  # besides tags

    def has(self, name: str) -> bool:
        return name in self.dimensions or name.startswith(TAG_PREFIX)

    def dimension(self, name: str) -> Dimension:
        return tag(name) if name.startswith(TAG_PREFIX) else self.dimensions[name]


TIMINGS = Dataset(
    name="timings",
    table="events",
    value="total_ms",
    rollups="rollups",
    sample="events_sample",
    ledger="periods",
    tiers_ms=(DAY_MS, HOUR_MS, MINUTE_MS),
    dimensions=DIMENSIONS,
)
WEB_VITALS = Dataset(
    name="vitals",
    table="vitals",
    value="millionths",
    rollups="vital_rollups",
    sample="vitals_sample",
    ledger="vital_periods",
    tiers_ms=(DAY_MS, HOUR_MS),
    dimensions={name: dimension for name, dimension in DIMENSIONS.items() if dimension not in (KIND, END)},
)
DATASETS = (TIMINGS, WEB_VITALS)
