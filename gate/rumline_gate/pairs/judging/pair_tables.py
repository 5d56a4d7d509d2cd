"""Pairs that were measured elsewhere, from a table with a row for each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.formats.inputs import read_table
from rumline_gate.pairs.record import RecordedMetric, Refusal
from rumline_gate.tables import Spelling
from rumline_gate.tables.names import split_unit
from rumline_gate.tables.quantities import Measured
from rumline_gate.tables.units import factor_ms, parse_unit


@dataclass(frozen=True)
class PairColumns:
    """The names that the user gives a table's columns. The others are found by their usual names."""

    base: str | None = None
    head: str | None = None
    metric: str | None = None


def read_pairs(
    path: Path, spelling: Spelling, columns: PairColumns, notify: Callable[[str], None]
) -> list[RecordedMetric]:
    try:
        table = read_table(path, spelling)
        base_column = table.require("base", chosen=columns.base, flag="--base-column")
        head_column = table.require("head", chosen=columns.head, flag="--head-column")
        if base_column == head_column:
            raise InputError(f"{path}: the column {quoted(base_column.name)} cannot be both base and head")
        base, head = base_column.quantities(), head_column.quantities()
        column = table.find("metric", chosen=columns.metric, flag="--metric-column")
        rows_of: dict[str, list[int]] = {}
        for row, name in enumerate(column.keywords(required=True) if column else ["value"] * len(table)):
            rows_of.setdefault(name, []).append(row)
        series = [_series(name, base.measured(rows), head.measured(rows)) for name, rows in rows_of.items()]
    except InputError as error:
        raise Refusal("unreadable", str(error)) from None
    for notice in table.notices:
        notify(notice)
    return series


def _series(name: str, base: Measured, head: Measured) -> RecordedMetric:
    """Other units than times stay as written where they can: an absolute tolerance is given in them."""
    named = {base.unit, head.unit} - {""}
    if not (base.unit and head.unit) and any(factor_ms(unit) not in (None, 1) for unit in named):
        raise Refusal(
            "unlike-sides", f"{name} is in {quoted(min(named))} on one side and has no unit on the other"
        )
    if len(named) > 1 or any(map(factor_ms, named)):
        base, head = base.in_base_unit(), head.in_base_unit()
    if base.unit and head.unit and base.unit != head.unit:
        raise Refusal(
            "unlike-sides",
            f"{name} is in {quoted(base.unit)} on the base and {quoted(head.unit)} on the head",
        )
    unit = base.unit or head.unit or split_unit(name)[1] or ""
    known = parse_unit(unit)
    before, after = ([None if math.isnan(x) else x for x in side.values.tolist()] for side in (base, head))
    return RecordedMetric(
        scenario="",
        metric=name,
        unit=unit,
        gated=True,
        higher_is_better=bool(known and known.higher_is_better),
        base=before,
        head=after,
    )
