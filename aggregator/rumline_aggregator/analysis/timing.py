"""When a segment's shift began, whether it lasts, and how much the segment wanders without one."""

import math

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.labels import Booleans
from rumline_aggregator.analysis.observations import Observations, changes
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import Floats

_SECOND_STEP_Z = 4.5
_MIN_BLOCKS = 4
# The blocks' variance is a rough estimate, so only what exceeds this multiple of chance counts as real.
_CHANCE_FACTOR = 2


def find_onset_ms(own: Observations, earliest_ms: int) -> int | None:
    """The time that best parts the events into better and worse ones; of two clear steps up, the later."""
    if len(own) < 2 * MIN_VISITORS:
        return None
    baseline, order = Baseline(own), np.argsort(own.times_ms, kind="stable")
    residuals = own.values - (own.views.values - baseline.residuals)[own.view_numbers]
    times_ms, weights, residuals = own.times_ms[order], own.visitor_shares[order], residuals[order]
    possible = changes(times_ms) & (times_ms >= earliest_ms)
    first, score = _best_split(residuals, weights, possible)
    if score <= 0:
        return None
    second, score = _best_split(residuals[first:], weights[first:], possible[first:])
    clear = score >= _SECOND_STEP_Z * math.sqrt(baseline.visitor_variance)
    return int(times_ms[first + second * clear])


def _best_split(values: Floats, weights: Floats, possible: Booleans) -> tuple[int, float]:
    """The place from which the values are higher, and by how many standard errors if their variance is 1."""
    sums = weights * (values - np.average(values, weights=weights))
    before = np.cumsum(weights) - weights
    after = weights.sum() - before
    possible = possible & (np.minimum(before, after) >= MIN_VISITORS / 2)
    scores = possible * (sums - np.cumsum(sums)) * np.sqrt(weights.sum() / np.maximum(before * after, 1))
    return int(np.argmax(scores)), float(scores.max())


def start_of_latest_ms(own: Observations, visits: float) -> int:
    """From when the events make up that many visits; their beginning if they are fewer."""
    order = np.argsort(-own.times_ms)
    place = int(np.searchsorted(np.cumsum(own.visitor_shares[order]), visits - 1e-6))
    return int(own.times_ms[order[min(place, len(own) - 1)]])


def usual_spread(base: Observations, baseline: Baseline, block_ms: int) -> float:
    """The standard deviation of the base's blocks of time, beyond what their visits explain."""
    views = base.views
    starts_ms = np.bincount(views.visitors[base.view_numbers], base.times_ms * base.visitor_shares)
    residuals = np.bincount(views.visitors, views.visitor_shares * baseline.residuals)
    blocks = ((starts_ms - starts_ms.min()) // block_ms).astype(np.int64)
    counts = np.bincount(blocks)
    if np.count_nonzero(counts) < _MIN_BLOCKS:
        return 0.0
    means = (np.bincount(blocks, residuals) / np.maximum(1, counts))[counts > 0]
    counts = counts[counts > 0]
    noise = float(residuals.var())
    if base.measure.binary:
        share = float(np.average(views.values, weights=views.visitor_shares))
        means, noise = 2 * np.arcsin(np.sqrt(np.clip(means + share, 0, 1))), 1
    # From one block to the next, so that a single step in the base does not read as wandering.
    chance = 1 / counts[1:] + 1 / counts[:-1]
    excess = np.average(np.square(np.diff(means)) - _CHANCE_FACTOR * noise * chance, weights=1 / chance)
    return math.sqrt(max(0.0, float(excess) / 2))
