"""The segments whose visitors are worse off than their baseline says. Each visitor counts once."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline, Expectation
from rumline_aggregator.analysis.labels import RELEASE, Booleans, Where, without_release
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations, changes
from rumline_aggregator.analysis.search import search, sums_by_label
from rumline_aggregator.analysis.strata import Floats, Integers, sums_by

MIN_VISITORS = 8  # in a segment, on each side
MAX_SHIFTS = 5
CLEAR_Z = 2.5  # where one thing is asked of one segment

_MIN_SD = 0.02  # keeps scores finite where all values are the same
# The search proposes segments by a quick score, and this many of each kind are then measured.
_MEASURED = 8
_OUT_OF_REACH = 0.7  # unless their rank is under this share of one that has passed
# What a further dimension costs a segment's squared score, so that noise does not add one.
_DIMENSION_FACTOR = 0.97
_DIMENSION_COST = 2
# Shares of a segment's effect: others are spared under the first, and hit too from the second.
_SPARED_SHARE = 0.3
_HIT_TOO_SHARE = 0.6
# A segment is only reported beside a wider one if it lost this many times as much.
_APART_FACTOR = 2


@dataclass(frozen=True)
class Shift:
    """How a segment differs from its baseline."""

    measure: Measure
    where: Where
    # Mean logarithms, or shares. The base is at the head's mix of traffic.
    base: float
    head: float
    standard_error: float  # of `effect`
    weight: float  # b h / (b + h), of the two sides' visitors
    base_visitors: int
    base_events: int
    visitors: int
    events: int
    hit_share: float  # of the visitors: where the measure is a share of events, those who had one; else all

    @property
    def effect(self) -> float:
        return float(self.measure.scaled(self.head) - self.measure.scaled(self.base))

    def least_effect(self, tolerance: float) -> float:
        """The measure's least rise, on the scale of `effect`."""
        base = self.measure.typical(self.base)
        return self.measure.effect(base, base + self.measure.least_rise(base, tolerance))

    def z(self, allowed: float = 0, spread: float = 0) -> float:
        """How clearly the effect is above `allowed`, where it wanders by `spread` at the best of times."""
        return (self.effect - allowed) / math.hypot(self.standard_error, spread)


@dataclass(frozen=True)
class Effort:
    """The width of the search's beam, and the score that a segment needs to be split, and to be measured."""

    width: int
    split_z: float
    measure_z: float
    min_effect: float = 0  # to be measured


THOROUGH = Effort(30, 0.5, 2.5)

# Whether a shift counts, given how many segments like it were looked at.
Test = Callable[[Shift, int], bool]


def measure_shift(
    baseline: Baseline,
    expected: Expectation,
    where: Where,
    among: Booleans | None = None,
    min_visitors: int = MIN_VISITORS,
) -> Shift | None:
    """`among` narrows the head's page views. None where either side has too few visitors."""
    head, base, measure = expected.observations.views, baseline.views, baseline.measure
    inside = head.inside(where) & (expected.weights > 0)
    rows = np.flatnonzero(inside if among is None else inside & among)
    row_weights = _shared_out(head.visitors[rows], expected.weights[rows])
    weights, values, usual = _visitor_means(head.visitors, rows, row_weights, head.values, expected.values)
    if len(values) < min_visitors:
        return None
    base_rows = np.flatnonzero(base.inside(without_release(where)))
    _, residuals, levels = _visitor_means(
        base.visitors, base_rows, np.ones(len(base_rows)), baseline.residuals, base.values
    )
    if len(residuals) < MIN_VISITORS:
        return None
    weight = min(float(weights.sum()), 1 / (1 / len(values) + 1 / len(residuals)))
    # A few visitors can look alike by chance, so a segment never counts as steadier than the whole base.
    variance = max(
        float(levels.var(ddof=1) + (values - usual).var(ddof=1)) / 2,
        baseline.view_variance if "name" in where else baseline.visitor_variance,
        _MIN_SD**2,
    )
    before = float(weights @ usual / weights.sum() + residuals.mean())
    return Shift(
        measure,
        where,
        min(1.0, max(0.0, before)) if measure.binary else before,
        float(weights @ values / weights.sum()),
        math.sqrt((1 if measure.binary else variance) * expected.observations.design_effect / weight),
        weight,
        len(residuals),
        int(base.events[base_rows].sum()),
        len(values),
        int(head.events[rows].sum()),
        float(np.mean(values > 0)) if measure.binary else 1,
    )


def segment_shift(baseline: Baseline, head: Observations | None, where: Where) -> Shift | None:
    return measure_shift(baseline, baseline.expect(head), where) if head else None


def find_shifts(baseline: Baseline, expected: Expectation, test: Test, effort: Effort) -> list[Shift]:
    """The best segment that passes the test, then the best among the remaining page views, and so on."""
    found: list[Shift] = []

    def outside(others: list[Shift]) -> Booleans:
        remaining = np.ones(len(expected.values), bool)
        for other in others:
            remaining &= ~expected.observations.views.inside(other.where)
        return remaining

    def remeasured(new: Shift, others: list[Shift]) -> Shift:
        return measure_shift(baseline, expected, new.where, outside(others)) or new

    for _ in range(MAX_SHIFTS):
        if (best := _Segments(baseline, expected, outside(found)).best(test, effort)) is None:
            break
        apart = [earlier for earlier in found if not _part_of(earlier, best)]
        if not best.where:
            # Where everyone is worse off, somebody may be much worse off still.
            raised = replace(expected, values=expected.values + best.head - best.base)
            if worst := _Segments(baseline, raised, outside(apart)).best(test, effort):
                worst = remeasured(worst, apart)
                apart += [] if _part_of(worst, best) else [worst]
            return [*apart, remeasured(best, apart)]
        found = [*apart, remeasured(best, apart)]
    return found


class _Segments:
    """Of the page views that are `among`."""

    def __init__(self, baseline: Baseline, expected: Expectation, among: Booleans) -> None:
        self._baseline, self._expected, self._among = baseline, expected, among
        self._variance = 1 if baseline.measure.binary else max(baseline.visitor_variance, _MIN_SD**2)
        self._views, cells = expected.observations.views, expected.cells
        audiences, pages = self._views.audience_labels, self._views.page_labels
        self._pairs = [*audiences.pairs, *pages.pairs]
        self._codes = np.hstack(
            [audiences.codes[cells.audiences], len(audiences.pairs) + pages.codes[cells.pages]]
        )
        self._nameable = np.concatenate(
            [audiences.nameable & (~audiences.releases | expected.new_releases), pages.nameable]
        )
        self._nameable &= np.bincount(self._codes.ravel(), minlength=len(self._pairs)) < len(self._codes)

    def best(self, test: Test, effort: Effort) -> Shift | None:
        measured: list[tuple[Shift, int]] = []
        passed: list[Shift] = []
        for quick_rank, where, peers in sorted(self._proposals(effort), key=lambda proposal: -proposal[0]):
            if passed and quick_rank < _OUT_OF_REACH * max(map(self._rank, passed)):
                break
            if (shift := self._measure(where)) and shift.effect > 0:
                measured.append((shift, peers))
                passed += [shift] if test(shift, peers) else []
        if not passed:
            return None
        # A narrower description of what passed has more peers, but it was not picked from them by chance.
        labels = max(passed, key=self._rank).where.items()
        narrower = [shift for shift, _ in measured if shift.where.items() > labels and test(shift, 1)]
        best = max([*passed, *narrower], key=self._rank)
        best = self._with_all_who_are_hit(best, test, max(peers for _, peers in measured))
        return self._without_the_spared(best, test)

    def _measure(self, where: Where) -> Shift | None:
        return measure_shift(self._baseline, self._expected, where, self._among)

    def _rank(self, shift: Shift) -> float:
        squared = shift.effect**2 * shift.weight / self._variance
        return squared * _DIMENSION_FACTOR ** len(shift.where) - _DIMENSION_COST * len(shift.where)

    def _with_all_who_are_hit(self, shift: Shift, test: Test, peers: int) -> Shift:
        """A label stays only if some lack it, and they are clearly better off."""
        others = self._among & ~self._views.inside(shift.where)
        for dropped in shift.where:
            where = {dimension: value for dimension, value in shift.where.items() if dimension != dropped}
            wider = self._measure(where) or shift
            rest = measure_shift(self._baseline, self._expected, where, others, min_visitors=2)
            if rest is None:
                hit_too = dropped != RELEASE and (wider.base_events, wider.events) == (
                    shift.base_events,
                    shift.events,
                )
            elif rest.z() > CLEAR_Z and rest.effect >= _SPARED_SHARE * shift.effect:
                # Among many who are all worse off, some are the worst by luck.
                excess = replace(shift, base=float(shift.measure.raised(shift.base, rest.effect)))
                hit_too = rest.effect >= _HIT_TOO_SHARE * shift.effect or not test(excess, peers)
            else:
                hit_too = rest.z(shift.effect) > -CLEAR_Z
            if hit_too and wider is not shift:
                return self._with_all_who_are_hit(wider, test, peers)
        return shift

    def _without_the_spared(self, shift: Shift, test: Test) -> Shift:
        """Where a few values of a dimension are hit and the rest is not, the worst hit of them.

        Three large countries that are slow would otherwise read as everyone being somewhat slow.
        """
        weights = _shared_out(self._views.visitors, self._weights * self._views.inside(shift.where))
        sums = self._cell_sums(weights)
        by_label = sums_by_label(self._codes, sums, len(self._pairs))
        scores = self._score(by_label)
        hit = self._nameable & (scores > CLEAR_Z) & (self._effect(by_label) > shift.effect)
        for column in self._codes.T:
            labels = np.unique(column[hit[column]])
            rest = sums[:, ~hit[column]].sum(axis=1)
            if not 0 < len(labels) <= MAX_SHIFTS or rest[0] < MIN_VISITORS:
                continue
            if (
                self._effect(rest) + CLEAR_Z * math.sqrt(self._variance / rest[0])
                < _SPARED_SHARE * shift.effect
            ):
                dimension, value = self._pairs[labels[scores[labels].argmax()]]
                if (part := self._measure({**shift.where, dimension: value})) and test(part, 1):
                    return part
        return shift

    def _proposals(self, effort: Effort) -> Iterator[tuple[float, Where, int]]:
        """Audiences, where a visitor counts once; then pages and their audiences, where a page view does."""
        audiences, of_cell = self._views.audience_labels, self._expected.cells.audiences
        by_cell = self._cell_sums(_shared_out(self._views.visitors, self._weights))
        by_audience = np.array([sums_by(of_cell, row, len(audiences.codes)) for row in by_cell])
        of_pages = np.arange(len(self._pairs)) >= len(audiences.pairs)
        for codes, sums, first in (
            (audiences.codes, by_audience, None),
            (self._codes, self._cell_sums(self._weights), of_pages),
        ):
            found = search(
                codes,
                sums,
                self._score,
                usable=self._nameable,
                first=first,
                width=effort.width,
                min_score=effort.split_z,
            )
            ranked = [
                (segment.score**2 * _DIMENSION_FACTOR ** len(segment.codes), segment.codes)
                for segment in found.segments
                if segment.score >= effort.measure_z and self._effect(segment.sums) >= effort.min_effect
            ]
            for rank, labels in sorted(ranked, key=lambda pair: -pair[0])[:_MEASURED]:
                yield rank, dict(self._pairs[code] for code in labels), found.scored

    @property
    def _weights(self) -> Floats:
        return self._expected.weights * self._among

    def _cell_sums(self, weights: Floats) -> Floats:
        """Rows of the weights, the weighted values and the weighted expected values."""
        cells, columns = self._expected.cells, (1, self._views.values, self._expected.values)
        return np.array([cells.sum(weights * column) for column in columns])

    def _effect(self, sums: Floats) -> Floats:
        head, base = self._baseline.measure.scaled(sums[1:] / np.maximum(sums[0], 1e-9))
        return np.asarray(head - base)

    def _score(self, sums: Floats) -> Floats:
        weight = np.where(sums[0] >= MIN_VISITORS / 2, sums[0], np.nan)
        return np.asarray(self._effect(sums) * np.sqrt(weight / self._variance))


def _part_of(narrow: Shift, wide: Shift) -> bool:
    """The same time added to every page is a greater ratio on a quick one, so both are looked at."""
    if not wide.where.items() < narrow.where.items():
        return False
    typical = wide.measure.typical
    losses = [typical(shift.head) - typical(shift.base) for shift in (narrow, wide)]
    return narrow.effect <= _APART_FACTOR * wide.effect or losses[0] <= _APART_FACTOR * losses[1]


def _shared_out(visitors: Integers, weights: Floats) -> Floats:
    """Page views' weights, scaled so that a visitor's add up to about that of one of them."""
    return np.square(weights) / np.maximum(sums_by(visitors, weights)[visitors], 1e-9)


def _visitor_means(visitors: Integers, rows: Integers, weights: Floats, *columns: Floats) -> list[Floats]:
    """Each visitor's weight, and then their mean of each column."""
    numbers = np.cumsum(changes(visitors[rows])) - 1
    totals = sums_by(numbers, weights)
    return [totals, *(sums_by(numbers, weights * column[rows]) / totals for column in columns)]
