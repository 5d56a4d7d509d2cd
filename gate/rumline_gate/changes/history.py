"""A user's table as series on one axis."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.changes.axis import HASH, LEFT_OUT, Axis, Placement, Runs, place
from rumline_gate.changes.directions import Directions
from rumline_gate.formats.builds import builds_of
from rumline_gate.stats.changes.splits import MIN_POINTS
from rumline_gate.tables import Column, Table
from rumline_gate.tables.documents import UNKNOWN_SHAPE
from rumline_gate.tables.names import is_known, name_key
from rumline_gate.tables.units import factor_ms

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_COUNTERS = frozenset({"index", "idx", "i", "n", "no", "#", "id", "row", "run", "replicate", "unnamed0"})


@dataclass(frozen=True)
class TableLayout:
    """What the user says about the table. Whatever is not said is found by name."""

    values: Sequence[str] = ()
    series: Sequence[str] = ()
    commit: str | None = None
    timestamp: str | None = None
    branch: str | None = None
    merge_base: str | None = None
    trunk: str | None = None
    commit_order: Sequence[str] | None = None
    directions: Directions = field(default_factory=Directions)


@dataclass(frozen=True, eq=False)
class Series:
    """Points in order, with no missing value.

    A point is one run of a benchmark tool; in a table, all the rows of one commit on one branch.
    """

    name: str
    higher_is_better: bool
    values: Floats
    slots: Integers
    indexes: Integers
    """Each point's position among the series' runs, failed ones and a table's repeated ones included."""
    empty_at_end: int = 0
    """The runs since the last one with a value."""
    unit: str = ""
    direction_known: bool = True
    """If not, lower is taken to be better."""

    @property
    def too_short(self) -> bool:
        return len(self.values) < MIN_POINTS


@dataclass(frozen=True)
class History:
    axis: Axis
    series: Sequence[Series]
    notices: Sequence[str] = ()


def read_history(table: Table, layout: TableLayout) -> History:
    notices = list(table.notices)
    commit = table.find("commit", chosen=layout.commit, flag="--commit-column")
    timestamp = table.find("timestamp", chosen=layout.timestamp, flag="--timestamp-column")
    branch = table.find("branch", chosen=layout.branch, flag="--branch-column")
    merge_base = table.find("merge_base", chosen=layout.merge_base, flag="--merge-base-column")
    labels = _label_columns(table, layout)
    places = [commit, timestamp, branch, merge_base]
    if not layout.values and not any(places):
        _refuse_unknown_reports(table, labels)
    measured = _value_columns(table, layout, [*places, *labels])
    commits, times_ms = _filled(commit), _times_ms(timestamp, notices)

    parts = [column.keywords() for column in labels]
    if not labels and len(measured) == 1 and (stems := _file_names(table, commits, times_ms, notices)):
        parts = [stems]
    keys = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)] if parts else [""] * len(table)
    branches = branch.keywords() if branch and _filled(branch) else None
    runs = Runs(keys, commits, times_ms, branches, _filled(merge_base))
    placement = place(runs, trunk=layout.trunk, commit_order=layout.commit_order)

    rows_of = defaultdict(list)
    order = np.lexsort([placement.slots] if times_ms is None else [times_ms, placement.slots])
    for row in order[placement.slots[order] != LEFT_OUT].tolist():
        rows_of[keys[row]].append(row)
    run_ids, declared = table.runs(), table.directions()
    series = []
    for title, column in measured.items():
        quantities = column.quantities()
        # Times that one column spells in several units are all given in milliseconds.
        in_ms = not table.find("unit") and len({*map(factor_ms, set(quantities.units))} - {None}) > 1
        for key, rows in sorted(rows_of.items()):
            name = key if key and title == "value" else f"{key} {title}".strip()
            runs_of_series = quantities.measured(rows)
            runs_of_series = (
                runs_of_series.in_base_unit() if in_ms and factor_ms(runs_of_series.unit) else runs_of_series
            )
            higher = layout.directions.higher_is_better(name, declared[rows[-1]], runs_of_series.unit)
            points = _points(runs_of_series.values, rows, run_ids, placement)
            series.append(Series(name, bool(higher), *points, runs_of_series.unit, higher is not None))
    layout.directions.check(each.name for each in series)
    if times_ms is None and commits and any(run_ids) and not layout.commit_order and _is_unordered(commits):
        notices.append(
            "the results have no times and are named by hashes, so they are taken in the order of the "
            "arguments, or of a folder's names; give the true order with --commits"
        )
    return History(placement.axis, series, [*notices, *placement.notices])


def _is_unordered(commits: Sequence[str]) -> bool:
    return all(map(HASH.fullmatch, commits)) and not all(map(str.isdigit, commits))


def _label_columns(table: Table, layout: TableLayout) -> list[Column]:
    if layout.series:
        return [table.require("series", chosen=name, flag="--series-column") for name in layout.series]
    series = table.find("series", "name", flag="--series-column")
    if series and series.name in layout.values:
        series = None
    labels = [series] if series else []
    for name in ("metric", "platform", "page"):
        column = table.find(name, flag="--series-column")
        if column is None or column in labels or column.name in layout.values:
            continue
        # Two pages must never be mixed into one series, but a series' name may hold its page already.
        so_far = [label.texts() for label in labels]
        if not series or len({*zip(*so_far, column.texts(), strict=True)}) > len(
            {*zip(*so_far, strict=True)}
        ):
            labels.insert(0, column)
    return labels


def _refuse_unknown_reports(table: Table, labels: Sequence[Column]) -> None:
    """Nested JSON may be some other tool's report, whose every figure would become a series."""
    value = table.find("value", flag="--value-column")
    nested = [sheet for sheet in table.sheets if sheet.is_nested and (not value or len(sheet.lines) == 1)]
    if not nested:
        return
    if labels:
        # A report lists each benchmark once, and a history again and again.
        is_history = len({*zip(table.sources(), *(column.texts() for column in labels), strict=True)}) < len(
            table
        )
        if (
            value
            or is_history
            or any(is_known(column.name) and column.is_numeric() for column in table.columns())
        ):
            return
    raise InputError(f"{nested[0].source}: {UNKNOWN_SHAPE}; or name its field with --value-column")


def _value_columns(table: Table, layout: TableLayout, taken: Sequence[Column | None]) -> dict[str, Column]:
    if layout.values:
        columns = [table.require("value", chosen=name, flag="--value-column") for name in layout.values]
        return {"value" if name_key(column.name) == "value" else column.name: column for column in columns}
    if value := table.find("value", flag="--value-column"):
        return {"value": value}
    taken = [*taken, table.find("release"), table.find("build")]
    columns = [
        column
        for column in table.columns()
        if column not in taken and name_key(column.name) not in _COUNTERS and column.is_numeric()
    ]
    if not columns:
        table.require("value", flag="--value-column")
    return {column.name: column for column in columns}


def _filled(column: Column | None) -> list[str] | None:
    return texts if column and any(texts := column.texts()) else None


def _times_ms(column: Column | None, notices: list[str]) -> Floats | None:
    if column is None:
        return None
    times_ms = column.times_ms()
    missing = np.flatnonzero(np.isnan(times_ms))
    if len(missing) == len(times_ms):
        notices.append(
            f"the column {quoted(column.name)} is empty, so the rows are taken in the file's order"
        )
        return None
    if len(missing):
        raise InputError(f"{column.place(int(missing[0]))}: a run with no time cannot be put in order")
    return times_ms


def _file_names(
    table: Table, commits: Sequence[str] | None, times_ms: Floats | None, notices: list[str]
) -> list[str] | None:
    """A series' name for each row, unless the files are consecutive parts of one series."""
    if len(table.sheets) == 1 or len(table.sheets) == len(table):
        return None
    ends = np.cumsum([0, *(len(sheet.lines) for sheet in table.sheets)]).tolist()
    if times_ms is not None:
        spans = sorted((times_ms[low:high].min(), times_ms[low:high].max()) for low, high in pairwise(ends))
        consecutive = all(first[1] < second[0] for first, second in pairwise(spans))
    elif commits is not None:
        consecutive = sum(len(set(commits[low:high])) for low, high in pairwise(ends)) == len(set(commits))
    else:
        consecutive = False
    if consecutive:
        notices.append(f"the {len(table.sheets)} files do not overlap, so they are read as one series")
        return None
    sources = [sheet.source for sheet in table.sheets]
    names = builds_of([Path(source) for source in sources])
    name_of = dict(zip(sources, names if len(set(names)) == len(names) else sources, strict=True))
    return [name_of[source] for source in table.sources()]


def _points(
    numbers: Floats, rows: Sequence[int], run_ids: Sequence[str | None], placement: Placement
) -> tuple[Floats, Integers, Integers, int]:
    """A series' values, slots and indexes, and how many runs at its end have no value."""
    slots = placement.slots[rows].tolist()
    runs: dict[Hashable, int] = {}
    points: dict[Hashable, tuple[int, int, list[float]]] = {}
    last_with_value = -1
    for row, slot, number in zip(rows, slots, numbers.tolist(), strict=True):
        index = runs.setdefault(run_ids[row] or row, len(runs))
        if not math.isnan(number):
            # Repeats share their machine and their branch's own code, so many of them are not a regime.
            point = run_ids[row] or (
                row if placement.axis.commits is None else (slot, placement.branches[row])
            )
            points.setdefault(point, (slot, index, []))[2].append(number)
            last_with_value = max(last_with_value, index)
    return (
        np.array([median(repeats) for _, _, repeats in points.values()], dtype=np.float64),
        np.array([slot for slot, _, _ in points.values()], dtype=np.int64),
        np.array([index for _, index, _ in points.values()], dtype=np.int64),
        len(runs) - 1 - last_with_value if points else 0,
    )
