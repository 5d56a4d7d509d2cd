"""Adding up the evidence of several series along the axis that they share. Nothing is imputed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rumline_gate.stats.changes import splits
from rumline_gate.stats.changes.noise import correlation_time
from rumline_gate.stats.changes.splits import LEVEL_PRIOR, MIN_SIDE, PLAUSIBLE, Floats, normal_scores

Slots: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Profile:
    """The log-likelihood ratio of a change at each split of one stretch of one series."""

    slots: Slots
    ratios: Floats
    """By the number of points before the split."""

    def at(self, slots: Slots) -> Floats:
        """Slots between two runs share one value: the series cannot tell them apart."""
        return self.ratios[np.searchsorted(self.slots, slots)]


def profile(values: Floats, slots: Slots) -> Profile:
    combined = np.zeros(len(values) + 1)
    if len(values) >= 2 * MIN_SIDE:
        features, table = splits.ratios(values)
        # Without the cap that guards against false alarms: it would only blur the place.
        table[0] = splits.mean_ratios(features[0], MIN_SIDE) + LEVEL_PRIOR
        # Tied values level the mean score off around a clean step, so only the shares can place it.
        if np.count_nonzero(table[0] == table[0].max()) > 1:
            table = table[1:]
        combined[MIN_SIDE:-MIN_SIDE] = np.logaddexp.reduce(table) - LEVEL_PRIOR
    return Profile(slots, combined)


def shift_evidence(values: Floats, split: int) -> float:
    """The evidence for a shift at a split that was chosen beforehand, discounted for autocorrelation."""
    if min(split, len(values) - split) < MIN_SIDE:
        return 0.0
    scores = normal_scores(values)
    return float(splits.mean_ratios(scores, split)[0]) / correlation_time(scores[:split], scores[split:])


def shift_ratios(values: Floats, reach: int) -> Floats:
    """Roughly that evidence for a split before each point, from at most `reach` points on each side."""
    size = len(values)
    rough = np.zeros(size)
    if size >= 2 * MIN_SIDE:
        sums = np.concatenate([[0], np.cumsum(normal_scores(values))])
        points = np.arange(MIN_SIDE, size - MIN_SIDE + 1)
        old, new = np.minimum(points, reach), np.minimum(size - points, reach)
        shifts = (sums[points + new] - sums[points]) / new - (sums[points] - sums[points - old]) / old
        rough[points] = shifts**2 * old * new / (old + new) / 2
    return rough


def locate(summed: Floats) -> tuple[int, int, int]:
    """The plausible range around the likeliest position. Of equals, the last is the one that was measured."""
    weights = np.exp(summed - summed.max())
    likeliest = len(summed) - 1 - int(summed[::-1].argmax())
    cumulative = np.cumsum(weights)
    first, last = np.searchsorted(cumulative, np.array([1 - PLAUSIBLE, 1 + PLAUSIBLE]) / 2 * cumulative[-1])
    return min(int(first), likeliest), likeliest, max(int(last), likeliest)


def common_signal(stretches: Sequence[tuple[Floats, Slots]], size: int) -> Floats:
    """The summed scores at each slot, scaled to equal noise, with NaN where nothing ran."""
    sums, counts = np.zeros(size), np.zeros(size)
    for values, slots in stretches:
        np.add.at(sums, slots, normal_scores(values))
        np.add.at(counts, slots, 1)
    signal = np.full(size, np.nan)
    np.divide(sums, np.sqrt(counts), out=signal, where=counts > 0)
    return signal
