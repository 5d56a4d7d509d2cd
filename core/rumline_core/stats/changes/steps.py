"""Weighing and locating one step in a window."""

from dataclasses import dataclass

import numpy as np

from rumline_core.stats.changes.noise import correlation_time, deviation, winsorised
from rumline_core.stats.changes.splits import MIN_SIDE, Floats, normal_scores, ratios

THRESHOLD = 16.0
"""The evidence, a log-likelihood ratio, at which a change is reported."""

SCREEN = 10.0
"""A window whose best share ratio is below this is not looked at further."""

LONGEST_WINDOW = 576
_CLIFF_DISCOUNT = 3.0
_MEAN_PRIOR = 2.0
_PLAUSIBLE = 0.95


@dataclass(frozen=True)
class Step:
    """The best split of values[low:high]. Positions count from the start of the series."""

    low: int
    high: int
    index: int
    earliest: int
    latest: int
    evidence: float
    ratio: float
    """The evidence before the discount for autocorrelation."""


def weigh(values: Floats, start: int, low: int, high: int) -> Step | None:
    """The best step in values[low:high], if it passes the screen. The regime began at `start`."""
    if high - low < 2 * MIN_SIDE:
        return None
    first = first_split(start, low, high)
    features, table = ratios(values[low:high], first)
    feature, offset = np.unravel_index(table.argmax(), table.shape)
    ratio = float(table[feature, offset])
    if ratio < SCREEN:
        return None
    split = low + first + int(offset)

    # The noise is judged on all of the regime that is at hand: a short window hides a slow wander.
    history = values[max(start, min(low, high - LONGEST_WINDOW)) : split]
    after = values[split:high]
    of_ranks = correlation_time(np.concatenate([_centred(normal_scores(side)) for side in (history, after)]))
    sides = np.split(features[feature], [split - low])
    of_feature = correlation_time(np.concatenate([_centred(side) for side in sides]))
    evidence = ratio / max(of_ranks, of_feature)
    cliff = _cliff_evidence(values[low:split], after, of_ranks) / _CLIFF_DISCOUNT
    evidence = max(evidence, min(cliff, ratio + THRESHOLD - SCREEN))

    earliest, index, latest = (low + first + position for position in _locate(table))
    return Step(low, high, index, earliest, latest, evidence, ratio)


def first_split(start: int, low: int, high: int) -> int:
    """A sliding window's oldest points have had their turn, with more history before them than now."""
    return MIN_SIDE if low == start else max(MIN_SIDE, (high - low) // 4)


def _centred(values: Floats) -> Floats:
    return values - values.mean()


def _cliff_evidence(before: Floats, after: Floats, correlation: float) -> float:
    """Ranks cannot tell a jump of 4 deviations from one of 400, and no wander explains the second."""
    jump = float(winsorised(after).mean() - winsorised(before).mean())
    # The wider side sets the scale, or a run within one mode of two would pass for a cliff.
    noise = max(deviation(before), deviation(after), abs(jump) * 1e-6)
    if noise == 0:
        return 0.0
    variance = min(1.0, correlation / len(before)) + min(1.0, correlation / len(after))
    return (jump / noise) ** 2 / variance / 2


def _locate(table: Floats) -> tuple[int, int, int]:
    """The 95% range and the median of the split's posterior, averaged over features."""
    weights = np.exp(table - table.max())
    weights[0] *= np.exp(_MEAN_PRIOR)
    cumulative = np.cumsum(weights.sum(axis=0))
    shares = np.array([(1 - _PLAUSIBLE) / 2, 0.5, (1 + _PLAUSIBLE) / 2])
    earliest, median, latest = np.searchsorted(cumulative, shares * cumulative[-1])
    return int(earliest), int(median), int(latest)
