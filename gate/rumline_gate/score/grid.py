"""One platform's page scores, with a row for each build and a column for each page."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rumline_core.text import quoted
from rumline_gate.score.choices import Choices, listed
from rumline_gate.score.samples import Floats, Indexes, Samples
from rumline_gate.stats.ecdf import mid_ranks

_ODD_FAILURES_SHARE = 0.1


@dataclass(frozen=True)
class Grid:
    """NaN stands where a build lacks a page."""

    builds: Indexes  # in the order of time
    pages: list[str]
    means: Floats
    sds: Floats  # NaN also for a single sample
    counts: NDArray[np.intp]
    medians: Floats  # of the samples' values, not of their scores; NaN also if half of them failed
    reference_medians: Floats  # for each page

    def with_pages(self, kept: Indexes) -> "Grid":
        return replace(
            self,
            pages=[self.pages[at] for at in kept],
            means=self.means[:, kept],
            sds=self.sds[:, kept],
            counts=self.counts[:, kept],
            medians=self.medians[:, kept],
            reference_medians=self.reference_medians[kept],
        )


def builds_on(samples: Samples, platform: int) -> Indexes:
    order = samples.build_order()
    return order[np.isin(order, samples.build[samples.platform == platform])]


def build_grid(
    samples: Samples, platform: int, reference: Indexes, pages: Indexes, warnings: list[str]
) -> Grid:
    """The scores of those of `pages` that the reference has."""
    builds = builds_on(samples, platform)
    row_of = np.zeros(len(samples.builds), np.intp)
    row_of[builds] = np.arange(len(builds))
    chosen_rows = np.flatnonzero((samples.platform == platform) & np.isin(samples.page, pages))
    in_reference = np.isin(samples.build, reference)
    asked = np.unique(samples.page[chosen_rows])
    chosen_rows = chosen_rows[
        np.isin(samples.page[chosen_rows], samples.page[chosen_rows[in_reference[chosen_rows]]])
    ]
    chosen_rows = chosen_rows[np.argsort(samples.page[chosen_rows], kind="stable")]
    present, starts = np.unique(samples.page[chosen_rows], return_index=True)

    means, sds, medians = np.full((3, len(builds), len(present)), np.nan)
    counts = np.zeros(means.shape, np.intp)
    reference_medians = np.full(len(present), np.nan)
    names = [samples.pages[page] for page in present]
    measured = np.zeros((len(samples.builds), len(samples.metrics)), dtype=bool)
    np.logical_or.at(measured, samples.build[chosen_rows], ~np.isnan(samples.values[chosen_rows]))
    fewer_metrics, failed_pages, incomplete = [], [], 0
    for at, rows in enumerate(np.split(chosen_rows, starts)[1:]):
        # A page that never paints, say, is scored on the metrics that its reference has.
        metrics = ~np.isnan(samples.values[rows[in_reference[rows]]]).all(axis=0)
        if not metrics.any():
            continue
        values = _geometric_means(samples.values[rows][:, metrics])
        # A load that timed out has no value for a metric that its build measured elsewhere.
        failed = (np.isnan(samples.values[rows]) & measured[samples.build[rows]])[:, metrics].any(axis=1)
        timed_out = _too_many_for_chance(np.asarray(failed), samples.build[rows])
        if not np.isnan(values[in_reference[rows]]).all():
            values[timed_out] = np.inf
            failed_pages += [names[at]] if timed_out.any() else []
        whole = ~np.isnan(values)
        incomplete += int((~whole).sum())
        rows, values = rows[whole], values[whole]
        pooled = values[in_reference[rows]]
        if not len(pooled):
            continue
        fewer_metrics += [] if metrics.all() else [names[at]]
        reference_medians[at] = np.median(pooled[np.isfinite(pooled)])
        counts[:, at], means[:, at], sds[:, at], medians[:, at] = _by_build(
            row_of[samples.build[rows]], values, mid_ranks(pooled, values), len(builds)
        )

    where = on_platform(samples.platforms[platform])
    if incomplete:
        warnings.append(f"samples left out{where} for an empty value: {incomplete}")
    if failed_pages:
        warnings.append(f"loads with an empty value count as the slowest{where} in {listed(failed_pages)}")
    if fewer_metrics:
        warnings.append(
            f"scored on fewer metrics{where}, as the reference lacks one: {listed(fewer_metrics)}"
        )
    if new := [samples.pages[page] for page in np.setdiff1d(asked, present[~np.isnan(reference_medians)])]:
        warnings.append(f"pages left out{where}, as the reference lacks them: {listed(new)}")
    grid = Grid(builds, names, means, sds, counts, medians, reference_medians)
    # By name, so that the order of the input's rows changes nothing.
    kept = sorted(np.flatnonzero(~np.isnan(reference_medians)), key=lambda at: names[at])
    return grid.with_pages(np.array(kept, np.intp))


def select_pages(grid: Grid, choices: Choices) -> Grid:
    """First by coverage, then by how far the page's median varies between builds, relative to its size."""
    grid = grid.with_pages(np.flatnonzero((grid.counts > 0).mean(axis=0) >= choices.min_coverage - 1e-9))
    if choices.most_varied is None or not grid.pages:
        return grid
    variation = np.nanstd(grid.medians, axis=0) / np.maximum(np.nanmean(grid.medians, axis=0), 1e-300)
    return grid.with_pages(np.sort(np.argsort(-variation, kind="stable")[: choices.most_varied]))


def on_platform(name: str | None) -> str:
    return f" on {quoted(name)}" if name else ""


def _too_many_for_chance(failed: NDArray[np.bool_], build: Indexes) -> NDArray[np.bool_]:
    """The failed loads of one page, without those of builds that lost only the odd one."""
    lost, tried = np.bincount(build, failed), np.bincount(build)
    return np.asarray(failed & ((lost == tried) | (lost > np.maximum(1, _ODD_FAILURES_SHARE * tried)))[build])


def _geometric_means(values: Floats) -> Floats:
    """Rounded in the last places, so that 100 and 400 tie with 200 and 200."""
    with np.errstate(divide="ignore"):
        means: Floats = np.exp(np.log(values).mean(axis=1).round(9))
    return means


def _by_build(
    row: Indexes, values: Floats, scores: Floats, size: int
) -> tuple[Indexes, Floats, Floats, Floats]:
    """Each build's count, the mean and standard deviation of its scores, and its median value."""
    counts = np.bincount(row, minlength=size)
    means = np.bincount(row, scores, size) / np.where(counts > 0, counts, np.nan)
    squares = np.bincount(row, (scores - means[row]) ** 2, size)
    sds = np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))
    ordered, some = values[np.lexsort((values, row))], counts > 0
    starts = (np.cumsum(counts) - counts)[some]
    medians = np.full(size, np.nan)
    medians[some] = (ordered[starts + (counts[some] - 1) // 2] + ordered[starts + counts[some] // 2]) / 2
    return counts, means, sds, np.where(np.isinf(medians), np.nan, medians)
