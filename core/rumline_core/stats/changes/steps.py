"""Weighing and locating one step in a window."""

from dataclasses import dataclass

import numpy as np

from rumline_core.stats.changes.cliffs import edges, is_clear, jump_evidence
from rumline_core.stats.changes.noise import correlation_time
from rumline_core.stats.changes.splits import MIN_SIDE, Floats, normal_scores, ratios, share_ratios

THRESHOLD = 16.0
"""The evidence, a log-likelihood ratio, at which a change is reported."""

SCREEN = 10.0
"""A window whose best share ratio is below this is not looked at further."""

LONGEST_WINDOW = 576
_CLIFF_DISCOUNT = 3.0
_YOUNG = 32
_SHARP_POINTS = 1
_SHARP_POWER = 0.4
_MEAN_PRIOR = 4.0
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
    if sharp := _first_cliff(values, start, low, high, first):
        return sharp
    features, table = ratios(values[low:high], first)
    feature, offset = np.unravel_index(table.argmax(), table.shape)
    ratio = float(table[feature, offset])
    if ratio < SCREEN:
        return None
    split = low + first + int(offset)

    before, after = values[low:split], values[split:high]
    earliest, index, latest = (low + first + position for position in _locate(table))

    # The noise is judged on all of the regime that is at hand: a short window hides a slow wander.
    history = values[max(start, min(low, high - LONGEST_WINDOW)) : split]
    of_ranks = _rank_correlation(history, after)
    sides = np.split(features[feature], [split - low])
    discount = max(of_ranks, correlation_time(np.concatenate([_centred(side) for side in sides])))
    if latest - earliest <= _SHARP_POINTS and ratio >= THRESHOLD:
        # A wander seldom has a sharp edge, so here the window's own noise has a say, and counts for less.
        discount = min(discount, (discount * _rank_correlation(before, after)) ** _SHARP_POWER)
    evidence = ratio / discount
    cliff = np.inf if is_clear(before, after) else jump_evidence(before, after, of_ranks) / _CLIFF_DISCOUNT
    evidence = max(evidence, min(cliff, ratio + _credit(split - start)))
    return Step(low, high, index, earliest, latest, evidence, ratio)


def first_split(start: int, low: int, high: int) -> int:
    """A sliding window's oldest points have had their turn, with more history before them than now."""
    return MIN_SIDE if low == start else max(MIN_SIDE, (high - low) // 4)


def _rank_correlation(before: Floats, after: Floats) -> float:
    return correlation_time(np.concatenate([_centred(normal_scores(side)) for side in (before, after)]))


def _centred(values: Floats) -> Floats:
    return values - float(values.mean())


def _first_cliff(values: Floats, start: int, low: int, high: int, first: int) -> Step | None:
    """Judged up to where the new level ends, since a short excursion is no single step of the window."""
    window = values[low:high]
    for split, end, cut in edges(window, first):
        ratio = float(share_ratios(window[:end] > cut, split)[0])
        evidence = ratio + _credit(low + split - start)
        if evidence >= THRESHOLD and is_clear(window[:split], window[split:end]):
            return Step(low, low + end, low + split, low + split, low + split, evidence, ratio)
    return None


def _credit(points_before: int) -> float:
    """What a cliff's height adds to its ranks. A young regime has too few points for ranks alone."""
    return THRESHOLD - SCREEN if points_before < _YOUNG else 2.0


def _locate(table: Floats) -> tuple[int, int, int]:
    """The 95% range and the median of the split's posterior, averaged over features."""
    weights = np.exp(table - table.max())
    weights[0] *= np.exp(_MEAN_PRIOR)
    cumulative = np.cumsum(weights.sum(axis=0))
    shares = np.array([(1 - _PLAUSIBLE) / 2, 0.5, (1 + _PLAUSIBLE) / 2])
    earliest, median, latest = np.searchsorted(cumulative, shares * cumulative[-1])
    return int(earliest), int(median), int(latest)
