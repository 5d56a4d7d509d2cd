"""A user's table as series on one axis."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.changes.axis import LEFT_OUT, Axis, Placement, Runs, place
from rumline_gate.tables import Column, Table
from rumline_gate.tables.names import name_key
from rumline_gate.tables.results import LIGHTHOUSE_SCORE, builds_of

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_COUNTERS = frozenset({"index", "idx", "i", "n", "no", "#", "id", "row", "run", "replicate", "unnamed0"})


@dataclass(frozen=True)
class Layout:
    """What the user says about the table. Whatever is not said is found by name."""

    values: Sequence[str] = ()
    series: Sequence[str] = ()
    commit: str | None = None
    timestamp: str | None = None
    branch: str | None = None
    merge_base: str | None = None
    trunk: str | None = None
    commit_order: Sequence[str] | None = None
    higher_is_better: Sequence[str] = ()
    """Patterns of series' names."""


@dataclass(frozen=True, eq=False)
class Series:
    """Points in order, with no missing value. The runs of one commit on one branch are one point."""

    name: str
    higher_is_better: bool
    values: Floats
    slots: Integers
    indexes: Integers
    """Each point's position among the series' runs in order, failed and repeated ones included."""
    empty_at_end: int = 0
    """The runs since the last one with a value."""


@dataclass(frozen=True)
class History:
    axis: Axis
    series: Sequence[Series]
    notices: Sequence[str] = ()


def read_history(table: Table, layout: Layout) -> History:
    notices = list(table.notices)
    commit = table.find("commit", chosen=layout.commit, flag="--commit-column")
    timestamp = table.find("timestamp", chosen=layout.timestamp, flag="--timestamp-column")
    branch = table.find("branch", chosen=layout.branch, flag="--branch-column")
    merge_base = table.find("merge_base", chosen=layout.merge_base, flag="--merge-base-column")
    labels = _label_columns(table, layout)
    measured = _value_columns(table, layout, [commit, timestamp, branch, merge_base, *labels])
    commits, times_ms = _filled(commit), _times_ms(timestamp, notices)

    parts = [column.keywords() for column in labels]
    if not labels and len(measured) == 1 and (stems := _file_names(table, commits, times_ms, notices)):
        parts = [stems]
    keys = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)] if parts else [""] * len(table)
    branches = branch.keywords() if branch and _filled(branch) else None
    runs = Runs(keys, commits, times_ms, branches, _filled(merge_base))
    placement = place(runs, trunk=layout.trunk, commit_order=layout.commit_order)

    rows_of = defaultdict(list)
    for row in np.lexsort([placement.slots] if times_ms is None else [times_ms, placement.slots]).tolist():
        if placement.slots[row] != LEFT_OUT:
            rows_of[keys[row]].append(row)
    scores = _lighthouse_scores(table, keys)
    series = []
    for title, column in measured.items():
        numbers = column.numbers()
        for key, rows in sorted(rows_of.items()):
            name = key if key and title == "value" else f"{key} {title}".strip()
            higher = key in scores or any(_matches(name, pattern) for pattern in layout.higher_is_better)
            empty_at_end = int(np.isnan(numbers[rows])[::-1].argmin())
            points = _points(numbers, np.array(rows), placement)
            series.append(Series(name, higher, *points, empty_at_end))
    for pattern in layout.higher_is_better:
        if series and not any(_matches(each.name, pattern) for each in series):
            raise InputError(
                f"--higher-is-better-for {quoted(pattern)} matches no series; one is {quoted(series[0].name)}"
            )
    return History(placement.axis, series, [*notices, *placement.notices])


def _matches(name: str, pattern: str) -> bool:
    return name.casefold() == pattern.casefold() or fnmatchcase(name.casefold(), pattern.casefold())


def _label_columns(table: Table, layout: Layout) -> list[Column]:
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


def _value_columns(table: Table, layout: Layout, taken: Sequence[Column | None]) -> dict[str, Column]:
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


def _lighthouse_scores(table: Table, keys: Sequence[str]) -> set[str]:
    metric = table.find("metric")
    from_reports = (sheet.line_word == "file" for sheet in table.sheets for _ in sheet.lines)
    rows = zip(keys, metric.texts(), from_reports, strict=True) if metric else ()
    return {key for key, name, is_report in rows if is_report and name == LIGHTHOUSE_SCORE}


def _points(numbers: Floats, rows: Integers, placement: Placement) -> tuple[Floats, Integers, Integers]:
    indexes = np.flatnonzero(~np.isnan(numbers[rows]))
    rows = rows[indexes]
    values, slots = numbers[rows], placement.slots[rows]
    if placement.axis.commits is None:
        return values, slots, indexes
    # Repeats share their machine and their branch's own code, so many of them are not a regime.
    repeats = defaultdict(list)
    for at, (row, slot) in enumerate(zip(rows.tolist(), slots.tolist(), strict=True)):
        repeats[slot, placement.branches[row]].append(at)
    firsts = np.array([group[0] for group in repeats.values()], dtype=np.int64)
    medians = [np.median(values[group]) if len(group) > 1 else values[group[0]] for group in repeats.values()]
    return np.array(medians, dtype=np.float64), slots[firsts], indexes[firsts]
