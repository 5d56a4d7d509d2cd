"""Comparing two samples like with like.

Each value belongs to a stratum. A stratum with b and h values on the two sides weighs b h / (b + h) on
both (Mantel and Haenszel's weights), so the sides have the same mix, and one that a side lacks is left out.

Values come in visits, and one slow phone sends many slow values. So a visit's weight is capped, and
variances are taken over visits.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

TAIL = 0.025  # on either side of a 95% interval

MAX_VISIT_WEIGHT = 5  # in values

_MIN_FREEDOM = 5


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
    visits: Integers  # counted from 0
    cells: Integers  # a number for each visit and stratum
    weights: Floats
    caps: Floats  # the share of its weight that each value keeps
    leverages: Floats  # the share of its stratum, over both sides, that each value's visit makes
    weight_in: Floats  # of one value, by stratum, if none were capped

    def effective(self, correlation: float) -> float:
        """How many independent values of equal weight would tell as much."""
        apart, together = self._squared_weights
        return 1 / (apart + correlation * (together - apart))

    def correlation(self, values: Floats) -> float | None:
        """Between the values of one visit; None if these do not tell."""
        apart, together = self._squared_weights
        deviations = values - self.mean(values)
        if together - apart < 1e-9 * apart or (variance := self.mean(np.square(deviations))) < 1e-18:
            return None
        weighted = self.weights * deviations
        products = np.square(sums_by(self.visits, weighted)).sum() - np.square(weighted).sum()
        return float(np.clip(products / (variance * (together - apart)), 0, 1))

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, for a variance over these visits."""
        squares = np.square(sums_by(self.visits, self.weights))
        return float(squares.sum() ** 2 / np.square(squares).sum()) - 1

    @cached_property
    def _squared_weights(self) -> tuple[float, float]:
        """Summed over values, and over visits."""
        return float(np.square(self.weights).sum()), float(
            np.square(sums_by(self.visits, self.weights)).sum()
        )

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
    def fewest(self) -> int:
        return min(len(self.base.values), len(self.head.values))

    def mapped(self, function: Callable[[Floats], Floats]) -> "Matched":
        """Quantiles hold only if the function keeps the order."""
        return Matched(*(replace(side, values=function(side.values)) for side in (self.base, self.head)))

    def mean(self, tail: float = TAIL) -> Change:
        """Only the spread within strata is noise, since the mix is the same on both sides.

        The variance is cluster-robust, with a correction for strata of few visits.
        """
        # Imported here, or every server would spend time and memory on it at its start.
        from scipy.special import stdtrit

        sides = self.base, self.head
        base, head = (side.mean(side.values) for side in sides)
        if (freedom := min(side.freedom for side in sides)) < _MIN_FREEDOM:
            return Change(base, head)
        margin = float(stdtrit(freedom, 1 - tail)) * self._standard_error
        return Change(base, head, head - base - margin, head - base + margin)

    @cached_property
    def _standard_error(self) -> float:
        sides, size = (self.base, self.head), len(self.base.weight_in)
        deviations = [side.values - side.mean(side.values) for side in sides]
        sums = sum(sums_by(s.strata, s.caps * own, size) for s, own in zip(sides, deviations, strict=True))
        levels = sums / np.maximum(sum(sums_by(side.strata, side.caps, size) for side in sides), 1e-9)
        variance = 0.0
        for side, own in zip(sides, deviations, strict=True):
            # A stratum's level takes up part of each residual. Dividing by 1 - leverage restores the
            # products between a visit's strata, and overdoes its squares by the part that is taken off.
            terms = side.weights * (own - levels[side.strata]) / (1 - side.leverages)
            excess = np.square(sums_by(side.cells, terms * np.sqrt(side.leverages))).sum()
            variance += (np.square(sums_by(side.visits, terms)).sum() - excess) * (1 + 1 / side.freedom)
        return math.sqrt(max(0.0, variance))

    def _effective(self, base_values: Floats, head_values: Floats) -> list[float]:
        """By the greater of the sides' correlations. If neither tells, a visit is as good as one value."""
        correlations = self.base.correlation(base_values), self.head.correlation(head_values)
        correlation = max((own for own in correlations if own is not None), default=1.0)
        return [side.effective(correlation) for side in (self.base, self.head)]

    def share(self, tail: float = TAIL) -> Change:
        """The mean of values from 0 to 1.

        Agresti and Caffo's interval: added values of 0 and 1 keep it honest where a share is near either.
        """
        z = NormalDist().inv_cdf(1 - tail)
        added = z * z / 4
        means, centres, variance = [], [], 0.0
        counts = self._effective(self.base.values, self.head.values)
        for side, effective in zip((self.base, self.head), counts, strict=True):
            means.append(min(1.0, side.mean(side.values)))
            count = effective + 2 * added
            centres.append((effective * means[-1] + added) / count)
            squares = (effective * side.mean(np.square(side.values)) + added) / count
            variance += (squares - centres[-1] ** 2) / count
        change, centre, margin = means[1] - means[0], centres[1] - centres[0], z * math.sqrt(variance)
        low, high = max(-1.0, min(change, centre - margin)), min(1.0, max(change, centre + margin))
        return Change(means[0], means[1], low, high)

    def quantile(self, level: float, tail: float = TAIL) -> Change:
        """Woodruff's interval for each side, combined by squaring and adding their arms."""
        z = NormalDist().inv_cdf(1 - tail)
        base, head = self.base.quantile(level), self.head.quantile(level)
        arms = []
        counts = self._effective(
            np.where(self.base.values > base, 1.0, 0.0), np.where(self.head.values > head, 1.0, 0.0)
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


def match(
    base: tuple[Floats, Integers],
    head: tuple[Floats, Integers],
    importance: Floats,
    visits: Sequence[Integers] | None = None,
) -> Matched | None:
    """Each side is its values and their strata. None if the sides share no stratum.

    `importance` has a factor for each stratum's weight, which undoes unequal sampling. `visits` has each
    side's ids; without them, each value is a visit of its own.
    """
    size = len(importance)
    ids = visits or [np.arange(len(values)) for values, _ in (base, head)]
    numbers = [np.unique(own, return_inverse=True)[1] for own in ids]
    caps = [np.minimum(1.0, MAX_VISIT_WEIGHT / np.bincount(own)[own]) for own in numbers]
    counts = [sums_by(strata, own, size) for (_, strata), own in zip((base, head), caps, strict=True)]
    both = np.maximum(1e-9, counts[0] + counts[1])
    weights = importance * counts[0] * counts[1] / both
    if not (total := float(weights.sum())):
        return None
    sides = []
    for (values, strata), visit, cap, count in zip((base, head), numbers, caps, counts, strict=True):
        kept = np.flatnonzero(weights[strata])
        kept = kept[np.argsort(values[kept])]
        strata, visit, cap = strata[kept], visit[kept], cap[kept]
        cells = np.unique(visit * size + strata, return_inverse=True)[1]
        sides.append(
            Side(
                values[kept],
                strata,
                visit,
                cells,
                weights[strata] / total * cap / count[strata],
                cap,
                sums_by(cells, cap)[cells] / both[strata],
                weights / total / np.maximum(1, np.bincount(strata, minlength=size)),
            )
        )
    return Matched(*sides)


def sums_by(groups: Integers, values: Floats, size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
