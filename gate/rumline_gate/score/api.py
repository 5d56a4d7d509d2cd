"""`rumline.build_score`"""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from rumline_core.errors import InputError
from rumline_gate.formats.inputs import AnyPath, read_table, table_from_rows
from rumline_gate.score.choices import MAX_MISSING, Choices
from rumline_gate.score.result import BuildScores
from rumline_gate.score.scoring import score_table
from rumline_gate.tables import Spelling, Table

Data = AnyPath | Iterable[AnyPath] | Iterable[Mapping[str, Any]] | Mapping[str, Any]
Names = str | int | Iterable[str | int]


def build_score(
    data: Data,
    reference: Names = (),
    *,
    reference_release: str | None = None,
    reference_date: str | date | None = None,
    reference_count: int | None = None,
    metrics: Names = (),
    builds: Names = (),
    pages: Names = (),
    min_coverage: float = 0,
    most_varied: int | None = None,
    missing: str = "impute",
    max_missing: float = MAX_MISSING,
    categories: int | None = None,
    weights: Mapping[str, float] | None = None,
    explain: bool = False,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> BuildScores:
    """Score each build from 0 to 1 against the reference, which scores 0.5. Lower is faster.

    `data` is a path, several paths, rows as dictionaries, a dictionary of columns or a pandas DataFrame,
    with `build`, `page`, optionally `platform`, and `loadtime` and/or `fcp`. The other arguments are the
    flags of `rumline score`; `columns={"build": "sha"}` is `--build-column sha`.
    Bad input raises a ValueError that names the cause.
    """
    choices = Choices(
        reference=_names(reference),
        reference_release=None if reference_release is None else str(reference_release),
        reference_date=None if reference_date is None else str(reference_date),
        reference_count=reference_count,
        metrics=_names(metrics),
        builds=_names(builds),
        pages=_names(pages),
        min_coverage=min_coverage,
        most_varied=most_varied,
        missing=missing,
        max_missing=max_missing,
        categories=categories,
        weights=weights or {},
        explain=explain,
        columns=columns or {},
    )
    return score_table(_table(data, Spelling(decimal, date_order, encoding), choices), choices)


def _names(names: Names) -> list[str]:
    return (
        [str(names)] if isinstance(names, str) or not isinstance(names, Iterable) else list(map(str, names))
    )


def _table(data: Any, spelling: Spelling, choices: Choices) -> Table:
    if isinstance(data, str | os.PathLike):
        return read_table(data, spelling, choices.columns.values())
    if hasattr(data, "to_dict"):
        data = data.to_dict("records")
    if not isinstance(data, Iterable):
        raise InputError(f"data must be a path, rows or columns, not a {type(data).__name__}")
    items: list[Any] = [data] if isinstance(data, Mapping) else list(data)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return read_table(items, spelling, choices.columns.values())
    return table_from_rows(items, spelling)
