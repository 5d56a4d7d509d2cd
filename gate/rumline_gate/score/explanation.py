"""Why a score is what it is: the pages behind it, and the metrics that repeat each other."""

from itertools import combinations

import numpy as np

from rumline_gate.score.gaps import Weighting
from rumline_gate.score.grid import Grid
from rumline_gate.score.result import Component, MetricOverlap, PageScore
from rumline_gate.score.samples import Samples
from rumline_gate.stats.ecdf import mid_ranks

# Not 1 and 0: one cold load in the reference keeps even a page that doubled below 1.
SATURATED = 0.95
REDUNDANT = 0.9
_LEAST_SAMPLES = 10


def page_scores(grid: Grid, weighting: Weighting, row: int) -> tuple[PageScore, ...]:
    pages = []
    for at in np.flatnonzero(weighting.weights[row]):
        score, count = float(weighting.scores[row, at]), int(grid.counts[row, at])
        saturated = count > 0 and abs(score - 0.5) >= SATURATED - 0.5 - 1e-9
        pages.append(
            PageScore(
                page=grid.pages[at],
                score=round(score, 9),
                sd=round(float(grid.sds[row, at]), 9) if count > 1 else None,
                samples=count,
                contribution=round(float(weighting.weights[row, at]) * (score - 0.5), 9) + 0.0,
                median=float(f"{grid.medians[row, at]:.7g}") if grid.medians[row, at] >= 0 else None,
                reference_median=float(f"{grid.reference_medians[at]:.7g}"),
                saturated=("slow" if score > 0.5 else "fast") if saturated else None,
            )
        )
    return tuple(sorted(pages, key=lambda page: -abs(page.contribution)))


def metric_overlap(samples: Samples, scored_pages: dict[int, list[str]]) -> MetricOverlap | None:
    """From ranks within each page and platform: across pages, all timings correlate through page size.

    None for one metric, or where too few samples have all of them, or one never varies.
    """
    if len(samples.metrics) < 2:
        return None
    positions = {name: at for at, name in enumerate(samples.pages)}
    group = samples.platform * len(samples.pages) + samples.page
    wanted = [
        at * len(samples.pages) + positions[page] for at, pages in scored_pages.items() for page in pages
    ]
    rows = np.flatnonzero(np.isin(group, wanted) & ~np.isnan(samples.values).any(axis=1))
    if len(rows) < _LEAST_SAMPLES:
        return None
    rows = rows[np.argsort(group[rows], kind="stable")]
    blocks = np.split(samples.values[rows], np.flatnonzero(np.diff(group[rows])) + 1)
    ranks = np.hstack([[mid_ranks(values, values) for values in block.T] for block in blocks])
    if not np.ptp(ranks, axis=1).all():
        return None
    correlation = np.atleast_2d(np.corrcoef(ranks))
    variances, directions = np.linalg.eigh(correlation)
    components = []
    for variance, direction in zip(variances[::-1], directions.T[::-1].round(6), strict=True):
        loadings = direction * np.sign(direction[np.abs(direction).argmax()]) + 0.0
        components.append(
            Component(round(max(float(variance), 0) / len(variances), 6), tuple(loadings.tolist()))
        )
    return MetricOverlap(
        metrics=tuple(samples.metrics),
        samples=len(rows),
        correlation=tuple(map(tuple, correlation.round(6).tolist())),
        components=tuple(components),
        redundant=tuple(
            (samples.metrics[one], samples.metrics[other])
            for one, other in combinations(range(len(variances)), 2)
            if abs(correlation[one, other]) >= REDUNDANT
        ),
    )
