"""Comparing two samples like with like.

Each value belongs to a stratum. A stratum with b and h visitors on the two sides weighs b h / (b + h) on both
(Mantel and Haenszel's weights), so the sides have the same mix, and one that a side lacks is left out.

One slow phone sends many slow values. So each visitor counts once, and variances are taken over visitors.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rumline_core.distributions import t_quantile

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

TAIL_PROBABILITY = 0.025  # on either side of a 95% interval
Z_95 = NormalDist().inv_cdf(1 - TAIL_PROBABILITY)

_MIN_FREEDOM = 5
# A confidence sequence is closest to a plain interval at about twenty times this weight of visitors.
_SEQUENCE_WEIGHT = 50


@dataclass(frozen=True)
class Change:
    base: float
    head: float
    # Bounds of the change; None where there are too few visitors to set them.
    low: float | None = None
    high: float | None = None

    @property
    def change(self) -> float:
        return self.head - self.base


class Stratified(NamedTuple):
    values: Floats
    strata: Integers  # counted from 0, over both sides
    visitors: Integers  # a visitor's values are neighbours


@dataclass(frozen=True)
class Weighted:
    """One side's values. Their weights add up to 1, and are 0 in a stratum that the other side lacks."""

    values: Floats
    strata: Integers
    visitors: Integers  # counted from 0
    shares: Floats  # of its visitor, that each value makes
    weights: Floats

    @cached_property
    def compared_events(self) -> int:
        return int(np.count_nonzero(self.weights))

    @cached_property
    def compared_visitors(self) -> int:
        return int(np.count_nonzero(self._visitor_weights))

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, for a variance over these visitors."""
        squares = np.square(self._visitor_weights)
        return float(squares.sum() ** 2 / (squares @ squares)) - 1

    def effective(self, correlation: float) -> float:
        """How many independent values of equal weight would tell as much."""
        apart, together = self._squared_weights
        return 1 / (apart + correlation * (together - apart))

    def correlation(self, values: Floats) -> float | None:
        """Between the values of one visitor; None if these do not tell."""
        apart, together = self._squared_weights
        if together - apart < 1e-9 * apart:
            return None
        deviations = values - self.weights @ values
        weighted = self.weights * deviations
        if (variance := weighted @ deviations) < 1e-18:
            return None
        of_visitors = sums_by(self.visitors, weighted)
        products = of_visitors @ of_visitors - weighted @ weighted
        return min(1.0, max(0.0, float(products / (variance * (together - apart)))))

    def quantile(self, level: float) -> float:
        """By nearest rank."""
        values, running = self._ranked
        return float(values[min(int(running.searchsorted(level - 1e-9)), len(values) - 1)])

    @cached_property
    def _visitor_weights(self) -> Floats:
        return sums_by(self.visitors, self.weights)

    @cached_property
    def _squared_weights(self) -> tuple[float, float]:
        """Summed over values, and over visitors."""
        return float(self.weights @ self.weights), float(self._visitor_weights @ self._visitor_weights)

    @cached_property
    def _ranked(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.values)
        return self.values[order], np.cumsum(self.weights[order])


@dataclass(frozen=True)
class Matched:
    base: Weighted
    head: Weighted
    stratum_visitors: Floats  # over both sides
    design_effect: float  # by which variances are multiplied
    sequential: bool  # whether the intervals are to hold however often they are taken as data comes in

    def mapped(self, function: Callable[[Floats], Floats]) -> "Matched":
        base, head = (replace(side, values=function(side.values)) for side in (self.base, self.head))
        return replace(self, base=base, head=head)

    def mean(self, tail: float = TAIL_PROBABILITY) -> Change:
        """Only the spread within strata is noise, since the mix is the same on both sides.

        The variance is cluster-robust, with a correction for strata of few visitors.
        """
        base, head = (float(side.weights @ side.values) for side in (self.base, self.head))
        if (freedom := min(self.base.freedom, self.head.freedom)) < _MIN_FREEDOM:
            return Change(base, head)
        margin = float(t_quantile(freedom, 1 - self._tail(tail))) * self._standard_error
        return Change(base, head, head - base - margin, head - base + margin)

    def share(self, tail: float = TAIL_PROBABILITY) -> Change:
        """The mean of values from 0 to 1.

        Agresti and Caffo's interval: added values of 0 and 1 keep it honest where a share is near either.
        """
        z = -NormalDist().inv_cdf(self._tail(tail))
        added = z * z / 4
        means, centres, variance = [], [], 0.0
        counts = self._effective(self.base.values, self.head.values)
        for side, effective in zip((self.base, self.head), counts, strict=True):
            means.append(min(1.0, float(side.weights @ side.values)))
            count = effective + 2 * added
            centres.append((effective * means[-1] + added) / count)
            squares = (effective * float(side.weights @ np.square(side.values)) + added) / count
            variance += (squares - centres[-1] ** 2) / count
        change, centre, margin = means[1] - means[0], centres[1] - centres[0], z * math.sqrt(variance)
        low, high = max(-1.0, min(change, centre - margin)), min(1.0, max(change, centre + margin))
        return Change(means[0], means[1], low, high)

    def quantile(self, level: float, tail: float = TAIL_PROBABILITY) -> Change:
        """Woodruff's interval for each side, combined by squaring and adding their arms."""
        z = -NormalDist().inv_cdf(self._tail(tail))
        base, head = self.base.quantile(level), self.head.quantile(level)
        arms = []
        counts = self._effective(
            (self.base.values > base).astype(float), (self.head.values > head).astype(float)
        )
        for side, value, effective in zip((self.base, self.head), (base, head), counts, strict=True):
            reach = z * math.sqrt(level * (1 - level) / effective) + 0.5 / effective
            if not reach < level < 1 - reach:
                return Change(base, head)
            arms.append((value - side.quantile(level - reach), side.quantile(level + reach) - value))
        (base_down, base_up), (head_down, head_up) = arms
        change = head - base
        return Change(
            base, head, change - math.hypot(head_down, base_up), change + math.hypot(head_up, base_down)
        )

    def _tail(self, tail: float) -> float:
        weight = 1 / (1 / self.base.compared_visitors + 1 / self.head.compared_visitors)
        return sequential_tail(tail, weight / self.design_effect) if self.sequential else tail

    @cached_property
    def _standard_error(self) -> float:
        sides, size = (self.base, self.head), len(self.stratum_visitors)
        deviations = [side.values - side.weights @ side.values for side in sides]
        sums = sum(sums_by(s.strata, s.shares * d, size) for s, d in zip(sides, deviations, strict=True))
        levels = sums / self.stratum_visitors
        variance = 0.0
        for side, deviation in zip(sides, deviations, strict=True):
            # The leverage is the share of its stratum, over both sides, that a value's visitor makes.
            cells = np.unique(side.visitors * size + side.strata, return_inverse=True)[1]
            leverages = sums_by(cells, side.shares)[cells] / self.stratum_visitors[side.strata]
            # A stratum's level takes up part of each residual. Dividing by 1 - leverage restores the
            # products between a visitor's strata, and overdoes its squares by the part that is taken off.
            terms = side.weights * (deviation - levels[side.strata]) / np.maximum(1 - leverages, 1e-9)
            excess = np.square(sums_by(cells, terms * np.sqrt(leverages))).sum()
            variance += (np.square(sums_by(side.visitors, terms)).sum() - excess) * (1 + 1 / side.freedom)
        return math.sqrt(max(0.0, variance) * self.design_effect)

    def _effective(self, base_values: Floats, head_values: Floats) -> list[float]:
        """By the greater of the sides' correlations. If neither tells, a visitor is as good as one value."""
        correlations = self.base.correlation(base_values), self.head.correlation(head_values)
        correlation = max((known for known in correlations if known is not None), default=1.0)
        return [side.effective(correlation) / self.design_effect for side in (self.base, self.head)]


def match(
    base: Stratified, head: Stratified, design_effect: float = 1, *, sequential: bool = False
) -> Matched | None:
    """None if the sides share no stratum."""
    if not (len(base.values) and len(head.values)):
        return None
    size = 1 + int(max(base.strata.max(), head.strata.max()))
    visitors = [np.cumsum(np.diff(side.visitors, prepend=side.visitors[0]) != 0) for side in (base, head)]
    shares = [1 / np.bincount(numbers)[numbers] for numbers in visitors]
    counts = [sums_by(side.strata, share, size) for side, share in zip((base, head), shares, strict=True)]
    both = np.maximum(1e-9, counts[0] + counts[1])
    weights = counts[0] * counts[1] / both
    if not (total := weights.sum()):
        return None
    sides = (
        Weighted(values, strata, numbers, share, share * weights[strata] / (total * count[strata]))
        for (values, strata, _), numbers, share, count in zip(
            (base, head), visitors, shares, counts, strict=True
        )
    )
    return Matched(next(sides), next(sides), both, design_effect, sequential)


def sequential_tail(tail: float, weight: float) -> float:
    """What one test of many may risk, if they are all to risk `tail` together however many there are.

    It is Robbins's normal mixture boundary, one-sided. `weight` is b h / (b + h), of the sides' visitors.
    """
    growth = weight / _SEQUENCE_WEIGHT
    z = math.sqrt(2 * (1 + 1 / growth) * math.log1p(math.sqrt(1 + growth) / (2 * tail)))
    return max(1e-15, math.erfc(z / math.sqrt(2)) / 2)


def sums_by(groups: Integers, values: Floats, size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
