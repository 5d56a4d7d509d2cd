"""Comparing two samples like with like.

Each value belongs to a stratum. A stratum with b and h values on the two sides weighs b h / (b + h) on
both (Mantel and Haenszel's weights), so the sides have the same mix, and one that a side lacks is left out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

TAIL = 0.025  # on either side of a 95% interval

_LEAST_FREEDOM = 5


@dataclass(frozen=True)
class Change:
    base: float
    head: float
    # Bounds of the change; None where there are too few values to set them.
    low: float | None = None
    high: float | None = None

    @property
    def change(self) -> float:
        return self.head - self.base


@dataclass(frozen=True)
class Side:
    """The values in matched strata, in rising order. Their weights add up to 1."""

    values: Floats
    strata: Integers
    weight_in: Floats  # of one value, by stratum

    @cached_property
    def weights(self) -> Floats:
        return self.weight_in[self.strata]

    @cached_property
    def effective(self) -> float:
        """How many values of equal weight would tell as much."""
        return float(1 / np.square(self.weights).sum())

    def mean(self, values: Floats) -> float:
        return float((self.weights * values).sum())

    def quantile(self, level: float) -> float:
        """By nearest rank."""
        place = int(np.searchsorted(self._running, level - 1e-9))
        return float(self.values[min(place, len(self.values) - 1)])

    @cached_property
    def _running(self) -> Floats:
        return np.cumsum(self.weights)


@dataclass(frozen=True)
class Matched:
    base: Side
    head: Side

    @property
    def least(self) -> int:
        return min(len(self.base.values), len(self.head.values))

    def mapped(self, function: Callable[[Floats], Floats]) -> "Matched":
        """Quantiles hold only if the function keeps the order."""
        return Matched(*(replace(side, values=function(side.values)) for side in (self.base, self.head)))

    def mean(self, tail: float = TAIL) -> Change:
        """Only the spread within strata is noise, since the mix is the same on both sides."""
        # Imported here, or every server would spend time and memory on it at its start.
        from scipy.special import stdtrit

        sides = self.base, self.head
        base, head = (side.mean(side.values) for side in sides)
        variances, freedoms = zip(*map(_variance_of_mean, sides), strict=True)
        if min(freedoms) < _LEAST_FREEDOM:
            return Change(base, head)
        margin = float(stdtrit(min(freedoms), 1 - tail)) * math.sqrt(sum(variances))
        return Change(base, head, head - base - margin, head - base + margin)

    def share(self, tail: float = TAIL) -> Change:
        """The mean of values from 0 to 1.

        Agresti and Caffo's interval: added values of 0 and 1 keep it honest where a share is near either.
        """
        z = NormalDist().inv_cdf(1 - tail)
        added = z * z / 4
        means, centres, variance = [], [], 0.0
        for side in (self.base, self.head):
            means.append(min(1.0, side.mean(side.values)))
            count = side.effective + 2 * added
            centres.append((side.effective * means[-1] + added) / count)
            squares = (side.effective * side.mean(np.square(side.values)) + added) / count
            variance += (squares - centres[-1] ** 2) / count
        change, centre, margin = means[1] - means[0], centres[1] - centres[0], z * math.sqrt(variance)
        low, high = max(-1.0, min(change, centre - margin)), min(1.0, max(change, centre + margin))
        return Change(means[0], means[1], low, high)

    def quantile(self, level: float, tail: float = TAIL) -> Change:
        """Woodruff's interval for each side, combined by squaring and adding their arms."""
        z = NormalDist().inv_cdf(1 - tail)
        base, head = self.base.quantile(level), self.head.quantile(level)
        arms = []
        for side, value in ((self.base, base), (self.head, head)):
            reach = z * math.sqrt(level * (1 - level) / side.effective) + 0.5 / side.effective
            if not reach < level < 1 - reach:
                return Change(base, head)
            arms.append((value - side.quantile(level - reach), side.quantile(level + reach) - value))
        (base_down, base_up), (head_down, head_up) = arms
        change = head - base
        return Change(
            base, head, change - math.hypot(head_down, base_up), change + math.hypot(head_up, base_down)
        )


def match(base: tuple[Floats, Integers], head: tuple[Floats, Integers], importance: Floats) -> Matched | None:
    """Each side is its values and their strata. None if the sides share no stratum.

    `importance` has a factor for each stratum's weight, which undoes unequal sampling.
    """
    counts = [np.bincount(strata, minlength=len(importance)) for _, strata in (base, head)]
    weights = importance * counts[0] * counts[1] / np.maximum(1, counts[0] + counts[1])
    total = float(weights.sum())
    if not total:
        return None
    sides = []
    for (values, strata), count in zip((base, head), counts, strict=True):
        kept = np.flatnonzero(weights[strata])
        kept = kept[np.argsort(values[kept])]
        sides.append(Side(values[kept], strata[kept], weights / total / np.maximum(1, count)))
    return Matched(*sides)


def _variance_of_mean(side: Side) -> tuple[float, int]:
    """And its degrees of freedom."""
    size = len(side.weight_in)
    counts = np.bincount(side.strata, minlength=size)
    means = np.bincount(side.strata, side.values, size) / np.maximum(1, counts)
    squares = np.bincount(side.strata, np.square(side.values - means[side.strata]), size)
    freedom = len(side.values) - int(np.count_nonzero(counts))
    # One degree of freedom is borrowed from the pooled variance, so that a stratum of one value has some.
    variances = (squares + squares.sum() / max(1, freedom)) / np.maximum(1, counts)
    return float((np.square(side.weight_in) * counts * variances).sum()), freedom
