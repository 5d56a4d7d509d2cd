"""Jumps: steps so far outside the noise that a few points settle them.

Ranks cannot tell a step of 4 deviations from one of 400, so a jump's height counts as evidence too. Each jump
is judged on the points up to its horizon alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.stats.changes.noise import deviation, winsorised
from rumline_gate.stats.changes.splits import MIN_POINTS, MIN_SIDE, THRESHOLD, Floats, share_ratios

_MAX_WAIT = 12  # a step that is not sure by then is left to the scan
_HISTORY = 64  # enough to know the noise within about a tenth
_MIN_GAP_DEVIATIONS = 4.0  # between the two sides; normal noise strays that far once in 30,000 points
_RETURN_DEVIATIONS = 2.0
# A few points of one mode can hide another mode, so the ranks must give at least half of the evidence.
_MAX_HEIGHT_EVIDENCE = THRESHOLD / 2
_MIN_VARIANCE = 1e-12  # as a share of the squared jump; keeps the evidence of a noiseless series finite


@dataclass(frozen=True)
class Jump:
    """From values[low:index] to values[index:horizon]."""

    low: int
    index: int
    horizon: int
    evidence: float


def find_jumps(values: Floats) -> Iterator[Jump]:
    last = None
    for index in _edges(values):
        if (last is None or index - last.index >= MIN_SIDE) and (jump := _confirmed(values, index, last)):
            yield jump
            last = jump


def _edges(values: Floats) -> list[int]:
    """Where the next few points lie further from the last few than from each other, as no slope's do."""
    if len(values) < 2 * MIN_SIDE:
        return []
    runs = np.sort(sliding_window_view(values, MIN_SIDE))
    old, new, last = runs[:-MIN_SIDE], runs[MIN_SIDE:], values[MIN_SIDE - 1 : -MIN_SIDE]
    # The old side may hold one spike, though not as its last point.
    gap = np.maximum(new[:, 0] - np.maximum(old[:, -2], last), np.minimum(old[:, 1], last) - new[:, -1])
    return (np.flatnonzero(gap > new[:, -2] - new[:, 1]) + MIN_SIDE).tolist()


def _confirmed(values: Floats, index: int, last: Jump | None) -> Jump | None:
    """The jump at the first point at which it is sure, if no point falls back before that."""
    low = max(last.index if last else 0, index - _HISTORY)
    level = float(np.median(values[low:index]))
    shift = float(np.median(values[index : index + MIN_SIDE])) - level
    min_gap = _MIN_GAP_DEVIATIONS * deviation(values[low:index])
    if last and last.index == low:
        # A return to the level before the last jump is no surprise: it needs only to be clear of that noise.
        earlier = values[last.low : last.index]
        if abs(level + shift - np.median(earlier)) <= deviation(earlier) * _RETURN_DEVIATIONS:
            min_gap = min(min_gap, deviation(earlier) * _RETURN_DEVIATIONS)
    if abs(shift) <= min_gap:
        return None
    # From here on, 0 is the old level and 1 the new one.
    window, split = (values[low : index + _MAX_WAIT] - level) / shift, index - low
    if window[split] < 1 / 2:  # the last point of the old level, and the jump is at the next
        return None
    old = winsorised(window[:split])
    # The last few points count by themselves, or a staircase's second step would seem to rise from its foot.
    old_top = max(old.max(), np.median(window[split - MIN_SIDE : split]))
    # Chebyshev: whatever the noise, a point lies d deviations out with a chance below 1 / d². That counts
    # once for all the new points, since they may be correlated.
    variance = max(float(np.mean(np.clip(window[:split], -1, 1) ** 2)), _MIN_VARIANCE)
    of_height = min(-float(np.log(variance)), _MAX_HEIGHT_EVIDENCE)
    for high in range(max(split + MIN_SIDE, MIN_POINTS - low), len(window) + 1):
        nearest = window[split:high].min()
        if (nearest - old_top) * abs(shift) <= min_gap:
            return None
        of_ranks = float(share_ratios(window[:high] > (nearest + old_top) / 2, split)[0])
        if of_ranks + of_height >= THRESHOLD:
            evidence = max(of_ranks + of_height, normal_ratio(old, winsorised(window[split:high])))
            return Jump(low, index, low + high, evidence)
    return None


def normal_ratio(old: Floats, new: Floats) -> float:
    """The log-likelihood ratio in normal noise. It decides nothing, and ranks a jump above a faint change."""
    both = np.concatenate([old, new])
    within = (old.var() * len(old) + new.var() * len(new)) / len(both)
    return len(both) / 2 * float(np.log(both.var() / max(within, _MIN_VARIANCE)))
