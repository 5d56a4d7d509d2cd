"""The results in tools' own files as rows: one for each value."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from rumline_gate.formats.builds import builds_of
from rumline_gate.formats.result import Result
from rumline_gate.tables.files import source_name
from rumline_gate.tables.sheet import Sheet
from rumline_gate.tables.units import unit_of

_COLUMNS = ("commit", "timestamp", "page", "platform", "metric", "series", "value", "unit")


def sheet_from_results(files: Mapping[Path, Sequence[Result]], source: str) -> Sheet:
    platforms = {result.platform for results in files.values() for result in results}
    can_succeed = {
        result.name
        for results in files.values()
        for result in results
        if len(result.exited_with_error) < len(result.values)
    }
    first_bases: dict[tuple[str, str], str] = {}
    rows, lines, runs, directions = [], [], [], []
    for number, (path, build) in enumerate(zip(files, builds_of(list(files)), strict=True)):
        file = source_name(path)
        for result in files[path]:
            page, base = result.name, unit_of(result.unit).base
            if result.run is not None and first_bases.setdefault((page, result.metric), base) != base:
                page += f" ({result.unit})"  # one name in two kinds of unit is two benchmarks
            commit = build if result.commit is None else result.commit
            platform = result.platform if result.run is None or len(platforms) > 1 else ""
            series = result.series or f"{page} {result.metric}".strip()
            for at, value in enumerate(result.values):
                # A command that crashes is quick, and must not count as an improvement.
                failed = at in result.exited_with_error and result.name in can_succeed
                cell = "" if failed or value is None or not math.isfinite(value) else repr(value)
                rows.append((commit, result.time, page, platform, result.metric, series, cell, result.unit))
            lines += [file] * len(result.values)
            runs += [None if result.run is None else f"{number} {result.run}"] * len(result.values)
            directions += [result.higher_is_better] * len(result.values)
    columns = zip(_COLUMNS, zip(*rows, strict=True), strict=True)
    filled = {name: cells for name, cells in columns if name == "value" or any(cells)}
    return Sheet(source, [*filled], [*filled.values()], lines, "file", None, runs, directions)
