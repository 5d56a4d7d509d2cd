"""Jumps far outside the noise. No wander explains one, so it needs no discount for autocorrelation.

Ranks cannot tell a jump of 4 deviations from one of 400, so these tests look at the values.
"""

from collections.abc import Iterator

import numpy as np

from rumline_core.stats.changes.noise import deviation, winsorised
from rumline_core.stats.changes.splits import MIN_SIDE, Floats

_NEARBY = 32
_CLEARANCE = 4.0


def edges(window: Floats, first: int) -> Iterator[tuple[int, int, float]]:
    """Where the few points on either side lie well apart: the split, the end of the new level, and a cut."""
    count = len(window) - MIN_SIDE + 1
    runs = np.stack([window[shift : shift + count] for shift in range(MIN_SIDE)])
    lows, highs = runs.min(axis=0), runs.max(axis=0)
    rise, fall = lows[MIN_SIDE:] - highs[:-MIN_SIDE], lows[:-MIN_SIDE] - highs[MIN_SIDE:]
    widths = highs - lows
    wide = np.maximum(rise, fall) > np.minimum(widths[MIN_SIDE:], widths[:-MIN_SIDE])
    for at in np.flatnonzero(wide).tolist():
        split = at + MIN_SIDE
        if split >= first:
            rose = rise[at] > 0
            cut = float(highs[at] + rise[at] / 2 if rose else lows[at] - fall[at] / 2)
            back = (window[split:] > cut) != rose
            # One point back across the cut is a spike. Two in a row end the excursion.
            returns = np.flatnonzero(back & np.append(back[1:], True))
            yield split, split + int(returns[0]) if len(returns) else len(window), cut


def is_clear(before: Floats, after: Floats) -> bool:
    """Does a wide gap part the two sides? One of them may be far noisier, as a congested one is."""
    sides = before[-_NEARBY:], after[:_NEARBY]
    old, new = map(winsorised, sides)
    gap = max(new.min() - old.max(), old.min() - new.max())
    long_enough = min(_NEARBY // 2, max(map(len, sides)))
    return bool(
        gap > 0 and gap > _CLEARANCE * min(deviation(side) for side in sides if len(side) >= long_enough)
    )


def jump_evidence(before: Floats, after: Floats, correlation: float) -> float:
    """Half the squared t of the jump. However correlated, a mean is no less sure than a single point."""
    jump = float(winsorised(after).mean() - winsorised(before).mean())
    # The wider side sets the scale, or a run within one mode of two would pass for a cliff.
    noise = max(deviation(before), deviation(after), abs(jump) * 1e-6)
    if noise == 0:
        return 0.0
    variance = min(1.0, correlation / len(before)) + min(1.0, correlation / len(after))
    return (jump / noise) ** 2 / variance / 2
