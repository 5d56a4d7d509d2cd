"""The best step in a window: its evidence and its place."""

from dataclasses import dataclass

import numpy as np

from rumline_gate.stats.changes import noise, splits
from rumline_gate.stats.changes.splits import MIN_POINTS, MIN_SIDE, STABLE_POINTS, THRESHOLD, Floats

SCREEN = 10.0
"""A window whose best share ratio is below this is not looked at further."""

LONGEST_WINDOW = 576
_NEARBY = 24  # the points on each side whose medians give a step's height
# Neither a wander nor a long tail moves a median this far, so such a step needs no discount.
_LARGE_DEVIATIONS = 12.0
# One cut is tried for a large step and 15 features otherwise, which lowers the bar by about log(15).
_ONE_CUT_CREDIT = 3.0
_STABLE_CORRELATION = 2.0  # a stretch with a longer correlation time wanders
_SHARP_POINTS = 1
_SHARP_POWER = 0.4  # of the product of two discounts: a little below their geometric mean


@dataclass(frozen=True)
class LevelStep:
    """The best split of values[low:high]. Positions count from the start of the series."""

    low: int
    high: int
    index: int
    earliest: int
    latest: int
    evidence: float
    ratio: float
    """The evidence before the discount for autocorrelation."""
    is_between_stable_stretches: bool = False


def best_step(values: Floats, start: int, low: int, high: int) -> LevelStep | None:
    """The best step in values[low:high], if it passes the screen. The regime began at `start`."""
    if high - low < 2 * MIN_SIDE:
        return None
    first = first_split(start, low, high)
    features, table = splits.ratios(values[low:high], first)
    feature, offset = np.unravel_index(table.argmax(), table.shape)
    ratio = float(table[feature, offset])
    if ratio < SCREEN:
        return None
    if large := _large_step(values, low, high, first):
        return large
    split = low + first + int(offset)

    before, after = values[low:split], values[split:high]
    table[0] += splits.LEVEL_PRIOR
    earliest, index, latest = (low + first + position for position in _locate(table))

    # The noise is judged on all of the regime that is at hand: a short window hides a slow wander.
    history = values[max(start, min(low, high - LONGEST_WINDOW)) : split]
    of_ranks = _rank_correlation(history, after)
    discount = max(of_ranks, noise.correlation_time(*np.split(features[feature], [split - low])))
    if latest - earliest <= _SHARP_POINTS and ratio >= THRESHOLD:
        # A wander seldom has a sharp edge, so here the window's own noise has a say, and counts for less.
        discount = min(discount, (discount * _rank_correlation(before, after)) ** _SHARP_POWER)
    of_stretches = _stable_stretch_evidence(history, after) if ratio + _ONE_CUT_CREDIT >= THRESHOLD else 0.0
    evidence = max(ratio / discount, min(of_stretches, ratio + _ONE_CUT_CREDIT))
    return LevelStep(low, high, index, earliest, latest, evidence, ratio, of_stretches >= THRESHOLD)


def first_split(start: int, low: int, high: int) -> int:
    """A sliding window's oldest points have had their turn, with more history before them than now."""
    return MIN_SIDE if low == start else max(MIN_SIDE, (high - low) // 4)


def _large_step(values: Floats, low: int, high: int, first: int) -> LevelStep | None:
    """A step that dwarfs the noise of its quieter side, though the other may overlap it, as under load.

    It is placed where the values cross the middle of their range. Ranks would place it at the first faint
    sign, which can come long before.
    """
    window = values[low:high]
    ordered = np.sort(window)
    crossing = splits.share_ratios(window > (ordered[MIN_SIDE - 1] + ordered[-MIN_SIDE]) / 2, first)
    ratio = float(crossing.max())
    if ratio + _ONE_CUT_CREDIT < THRESHOLD:
        return None
    earliest, split, latest = (first + position for position in _locate(crossing[None].astype(np.float64)))
    before, after = window[:split][-_NEARBY:], window[split:][:_NEARBY]
    # A side of a few points can look quiet by chance.
    enough = min(_NEARBY // 2, max(len(before), len(after)))
    quieter = min(noise.median_deviation(side) for side in (before, after) if len(side) >= enough)
    scale = max(quieter, noise.resolution(ordered) / 2)
    if abs(np.median(after) - np.median(before)) <= _LARGE_DEVIATIONS * scale:
        return None
    return LevelStep(low, high, low + split, low + earliest, low + latest, ratio + _ONE_CUT_CREDIT, ratio)


def _stable_stretch_evidence(before: Floats, after: Floats) -> float:
    """Half the squared t of the sides, without the points between, whose steps would look like a wander."""
    new = after[-STABLE_POINTS:]
    for old in (before[: -STABLE_POINTS // 2], before[:-STABLE_POINTS]):
        correlation = _rank_correlation(old, new) if min(len(old), len(new)) >= MIN_POINTS else np.inf
        if correlation < _STABLE_CORRELATION:
            old = old[-STABLE_POINTS:]
            shift = float(noise.winsorised(new).mean() - noise.winsorised(old).mean())
            # The wider side sets the scale, or a run within one mode of two would pass for a step.
            scale = max(noise.deviation(old), noise.deviation(new), abs(shift) * 1e-6) or 1.0
            return (shift / scale) ** 2 / (correlation / len(old) + correlation / len(new)) / 2
    return 0.0


def _rank_correlation(before: Floats, after: Floats) -> float:
    return noise.correlation_time(splits.normal_scores(before), splits.normal_scores(after))


def _locate(table: Floats) -> tuple[int, int, int]:
    """The plausible range and the median of the split's posterior, averaged over features."""
    cumulative = np.cumsum(np.exp(table - table.max()).sum(axis=0))
    shares = np.array([(1 - splits.PLAUSIBLE) / 2, 0.5, (1 + splits.PLAUSIBLE) / 2])
    earliest, median, latest = np.searchsorted(cumulative, shares * cumulative[-1])
    return int(earliest), int(median), int(latest)
