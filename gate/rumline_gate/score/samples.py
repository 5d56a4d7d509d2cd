"""From a table to samples: one page load each, with its build, page and platform."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.formats import lighthouse
from rumline_gate.formats.builds import builds_of
from rumline_gate.score.choices import Choices, listed
from rumline_gate.score.costs import read_costs
from rumline_gate.tables import Column, Table
from rumline_gate.tables.names import ALIASES, keyword_key, matching, name_key, split_unit
from rumline_gate.tables.units import factor_ms

DEFAULT_METRICS = ("loadtime", "fcp")

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Costs = Callable[[Column, Indexes], Floats]


@dataclass(frozen=True)
class Samples:
    """`build`, `page` and `platform` hold each sample's position in the list of that name."""

    builds: list[str]
    pages: list[str]
    platforms: list[str]  # one empty name when the input has no platforms
    metrics: list[str]
    build: Indexes
    page: Indexes
    platform: Indexes
    values: Floats  # a column for each metric, with NaN where it was not measured
    build_times_ms: Floats  # each build's earliest, or NaN
    build_releases: list[frozenset[str]]

    def build_order(self) -> Indexes:
        """By time if every build has one, and otherwise as in the input."""
        if np.isnan(self.build_times_ms).any():
            return np.arange(len(self.builds))
        return np.argsort(self.build_times_ms, kind="stable")


def read_samples(table: Table, choices: Choices, warnings: list[str]) -> Samples:
    def find(role: str) -> Column | None:
        return table.find(role, chosen=choices.columns.get(role), flag=f"--{role}-column")

    def require(role: str) -> Column:
        return table.require(role, chosen=choices.columns.get(role), flag=f"--{role}-column")

    if not find("build") and len(table.sheets) > 1:
        builds, build = _coded(_file_builds(table))
    else:
        # A query of Prometheus has no builds, so each of its moments is one.
        role = "timestamp" if not find("build") and table.sheets[0].runs else "build"
        builds, build = _coded(require(role).texts(required=True))
    pages, page = _coded(require("page").texts(required=True))
    platforms, platform = _coded(
        require("platform").keywords(required=True) if find("platform") else [""] * len(table)
    )
    for noun, names in {"builds": builds, "pages": pages, "platforms": platforms}.items():
        spellings = Counter(map(keyword_key, names))
        if alike := [name for name in names if spellings[keyword_key(name)] > 1]:
            warnings.append(f"the {noun} {listed(alike)} are spelled almost alike, and were kept apart")

    times_ms = np.full(len(builds), np.nan)
    if column := find("timestamp"):
        np.fmin.at(times_ms, build, column.times_ms())
    releases: list[set[str]] = [set() for _ in builds]
    if column := find("release"):
        for at, release in set(zip(build.tolist(), column.texts(), strict=True)):
            releases[at] |= {release} - {""}

    cell = np.ravel_multi_index((platform, build, page), (len(platforms), len(builds), len(pages)))
    metrics, values, rows = _read_metrics(
        table, choices.metrics, cell, partial(read_costs, page=page, pages=pages, warnings=warnings)
    )
    return Samples(
        builds,
        pages,
        platforms,
        metrics,
        build[rows],
        page[rows],
        platform[rows],
        values,
        times_ms,
        [frozenset(names) for names in releases],
    )


def _coded(texts: list[str]) -> tuple[list[str], Indexes]:
    positions = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    return list(positions), np.fromiter(map(positions.__getitem__, texts), np.intp, len(texts))


def _file_builds(table: Table) -> list[str]:
    sources = [sheet.source for sheet in table.sheets]
    names = dict(zip(sources, builds_of([Path(source) for source in sources]), strict=True))
    return [names[source] for source in table.sources()]


def _read_metrics(
    table: Table, wanted: Sequence[str], cell: Indexes, costs: Costs
) -> tuple[list[str], Floats, Indexes]:
    """The metrics' names, the samples' values, and a row of the table for each sample."""
    wanted = [
        part.strip() for entry in wanted for part in ([entry] if table.find(entry) else entry.split(","))
    ]
    columns = {name: table.find(name) for name in wanted or DEFAULT_METRICS}
    label, value = table.find("metric"), table.find("value")
    if label and value and not any(columns.values()):
        return _read_long(label, value, wanted, cell, costs)
    if not wanted and not any(columns.values()):
        columns = {"value": value}
    found = {column: name for name, column in columns.items() if column}
    if not found or (wanted and None in columns.values()):
        numeric = [column.name for column in table.columns() if column.is_numeric()]
        absent = [name for name in wanted if not columns[name]] or DEFAULT_METRICS
        raise InputError(
            f"{table.sheets[0].source} has no column {listed(absent, 'or')}; "
            f"choose with --metric among its columns of numbers: {listed(numeric, max_shown=12)}"
        )
    values = [costs(column, np.arange(len(table))) for column in found]
    for (column, name), numbers in zip(found.items(), values, strict=True):
        _check(column, numbers, name, alone=len(found) == 1)
    return list(found.values()), np.column_stack(values), np.arange(len(table))


def _read_long(
    label: Column, value: Column, wanted: Sequence[str], cell: Indexes, costs: Costs
) -> tuple[list[str], Floats, Indexes]:
    """A row for each metric. The nth value of each metric of a page and build make one sample."""
    spellings, spelling = _coded(label.keywords(required=True))
    rows_of: dict[str, Indexes] = {}
    for name in {name_key(name): name for name in wanted or DEFAULT_METRICS}.values():
        if name_key(name) == lighthouse.SCORE:
            raise InputError(
                "--metric: higher is better in a score, and lower must be; choose timings such as lcp"
            )
        aliases = (name, *ALIASES.get(name, ()))
        found = [at for at, text in enumerate(spellings) if any(matching([text], alias) for alias in aliases)]
        if found:
            rows_of[name] = np.flatnonzero(np.isin(spelling, found))
        elif wanted:
            raise InputError(
                f"--metric: the input has no metric {quoted(name)}; it has {listed(spellings, max_shown=12)}"
            )
    if not rows_of:
        raise InputError(
            "the input has neither loadtime nor fcp; "
            f"choose with --metric among {listed(spellings, max_shown=12)}"
        )
    factors = np.array([factor_ms(split_unit(text)[1] or "") or 1.0 for text in spellings])[spelling]
    numbers = np.full(len(spelling), np.nan)

    keys = []
    for name, rows in rows_of.items():
        metric_costs = costs(value, rows) * factors
        numbers[rows] = metric_costs[rows]
        _check(value, metric_costs, name, alone=len(rows_of) == 1)
        keys.append(_dense(cell)[rows] * len(cell) + _occurrences(cell[rows]))
    samples = np.unique(np.concatenate(keys))
    values, first_rows = np.full((len(samples), len(keys)), np.nan), np.zeros(len(samples), np.intp)
    for at, (key, rows) in enumerate(zip(keys, rows_of.values(), strict=True)):
        places = np.searchsorted(samples, key)
        values[places, at], first_rows[places] = numbers[rows], rows
    return list(rows_of), values, first_rows


def _dense(codes: Indexes) -> Indexes:
    return np.unique(codes, return_inverse=True)[1]


def _occurrences(codes: Indexes) -> Indexes:
    """For each code, how often it came before."""
    order = np.argsort(codes, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return counts


def _check(column: Column, numbers: Floats, metric: str, *, alone: bool) -> None:
    """Harnesses write 0 or -1 for a failed load, which would score as the fastest of all."""
    may_be_zero = alone and name_key(split_unit(metric)[0]) not in (*DEFAULT_METRICS, "lcp")
    bad = numbers < 0 if may_be_zero else numbers <= 0
    if bad.any():
        row = int(bad.argmax())
        fix = "leave the cell empty if the load failed"
        if numbers[row] == 0 and not alone:
            fix += ", or score a metric that can be 0 alone, outside a geometric mean"
        least = "0 or more" if may_be_zero else "above 0"
        raise InputError(
            f"{column.place(row)}: {quoted(metric)} must be {least}, not {numbers[row]:g}; {fix}"
        )
