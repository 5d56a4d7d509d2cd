"""What becomes of a build that lacks pages. Each policy gives every page of every build a weight."""

from dataclasses import dataclass

import numpy as np

from rumline_gate.score.categories import categorise
from rumline_gate.score.choices import Choices, listed
from rumline_gate.score.grid import Grid
from rumline_gate.score.samples import Floats, Indexes
from rumline_gate.stats.completion import complete

# Fewer builds than this say too little about how a page moves with the others.
LEAST_HISTORY = 3
_OTHER_WAYS = "see --missing, --pages and --min-coverage"


@dataclass(frozen=True)
class Weighting:
    scores: Floats  # the grid's means, with estimates where pages were imputed
    weights: Floats  # a build's add up to 1
    imputation_sds: Floats  # for each build
    refusals: dict[int, str]  # by row, why a build has no score
    categories: Indexes | None = None


def weigh(grid: Grid, choices: Choices) -> Weighting:
    if choices.missing == "cluster":
        return _cluster(grid, choices.categories)
    gaps = np.isnan(grid.means)
    equal = np.full(gaps.shape, 1 / len(grid.pages))
    if choices.missing == "drop":
        refusals = {row: f"dropped: {_lack(grid, row)}" for row in np.flatnonzero(gaps.any(axis=1)).tolist()}
        return Weighting(grid.means, equal, np.zeros(len(gaps)), refusals)

    shares = gaps.mean(axis=1)
    too_bare = (shares > choices.max_missing + 1e-9) | (shares == 1)
    rare = (~gaps).sum(axis=0) < LEAST_HISTORY
    refusals = {}
    for row in np.flatnonzero(too_bare | gaps[:, rare].any(axis=1)).tolist():
        if too_bare[row]:
            cause = f"too much is missing to impute (--max-missing is {choices.max_missing:.0%})"
        else:
            cause = f"a page needs {LEAST_HISTORY} builds of history to be imputed"
        refusals[row] = f"{_lack(grid, row)}; {cause}; {_OTHER_WAYS}"
    if len(refusals) == gaps.any(axis=1).sum():
        return Weighting(grid.means, equal, np.zeros(len(gaps)), refusals)
    completion = complete(grid.means)
    return Weighting(completion.values.clip(0, 1), equal, completion.row_sum_sd / len(grid.pages), refusals)


def _cluster(grid: Grid, count: int | None) -> Weighting:
    labels = categorise(grid.means, count)
    size = int(labels.max()) + 1
    seen = ~np.isnan(grid.means)
    present = seen.astype(np.float64) @ (labels[:, None] == np.arange(size))
    refusals = {}
    for row in np.flatnonzero((present == 0).any(axis=1)).tolist():
        pages = [grid.pages[at] for at in np.flatnonzero(labels == present[row].argmin())]
        refusals[row] = f"it has no page of the category of {listed(pages, max_shown=3)}; see --categories"
    weights = seen / np.maximum(present, 1)[:, labels] / size
    return Weighting(grid.means, weights, np.zeros(len(seen)), refusals, labels)


def _lack(grid: Grid, row: int) -> str:
    pages = [grid.pages[at] for at in np.flatnonzero(grid.counts[row] == 0)]
    return f"it lacks {len(pages)} of {len(grid.pages)} pages ({listed(pages, max_shown=3)})"
