"""The segments whose visits got worse than their baseline. Each visit counts once, however long it is."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rumline_aggregator.analysis.baseline import RELEASE, Baseline, Expectation
from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.observations import changes
from rumline_aggregator.analysis.search import search
from rumline_aggregator.analysis.strata import Floats, Integers, sums_by

MIN_VISITS = 8  # in a segment, on each side
MAX_SHIFTS = 5

_MIN_SD = 0.02  # keeps scores finite where all values are the same
# The search proposes segments by a quick score, and this many of each kind are then measured.
_MEASURED = 8
# What a further dimension costs a segment's squared score, so that noise does not add one.
_DIMENSION_FACTOR = 0.97
_DIMENSION_COST = 2
# The rest of a wider segment is hit too if it has this share of the effect, this clearly.
_HIT_TOO_SHARE = 0.6
_HIT_TOO_Z = 2.5
# A segment is only reported beside a wider one if it lost this many times as much.
_APART_FACTOR = 2


@dataclass(frozen=True)
class Shift:
    """How a segment differs from its baseline."""

    where: Where
    # Mean logarithms, or shares if `binary`. The base is at the head's mix of traffic.
    base: float
    head: float
    binary: bool
    standard_error: float  # of `effect`
    weight: float  # b h / (b + h), of the two sides' visits
    base_visits: int
    base_events: int
    visits: int
    events: int

    @property
    def effect(self) -> float:
        return float(_stabilised(self.head, self.binary) - _stabilised(self.base, self.binary))

    def as_noisy_as(self, other: "Shift") -> "Shift":
        """At least, visit for visit."""
        error = other.standard_error * math.sqrt(other.weight / self.weight)
        return replace(self, standard_error=max(self.standard_error, error))

    def z(self, allowed: float = 0, spread: float = 0) -> float:
        """How clearly the effect is above `allowed`, where it wanders by `spread` at the best of times."""
        return (self.effect - allowed) / math.hypot(self.standard_error, spread)


@dataclass(frozen=True)
class Found:
    shift: Shift
    # The lead of its squared score over the next best description of who is hit.
    lead: float


@dataclass(frozen=True)
class Effort:
    """The width of the search's beam, and the score that a segment needs to be split, and to be measured."""

    width: int
    split_z: float
    measure_z: float


QUICK = Effort(4, 1.5, 4.5)
THOROUGH = Effort(30, 0.5, 2.5)

# Whether a shift counts, given how many segments like it were looked at.
Test = Callable[[Shift, int], bool]


def measure_shift(
    baseline: Baseline, expected: Expectation, where: Where, among: Booleans | None = None
) -> Shift | None:
    """`among` narrows the head's page views. None where either side has too few visits."""
    head, base = expected.observations, baseline.views
    inside = head.views.inside(where) & (expected.weights > 0)
    rows = np.flatnonzero(inside if among is None else inside & among)
    row_weights = _shared_out(head.views.visits[rows], expected.weights[rows])
    weights, values, usual = _visit_means(
        head.views.visits, rows, row_weights, head.views.values, expected.values
    )
    if len(values) < MIN_VISITS:
        return None
    base_rows = np.flatnonzero(base.inside(without_release(where)))
    _, residuals, levels = _visit_means(
        base.visits, base_rows, np.ones(len(base_rows)), baseline.residuals, base.values
    )
    if len(residuals) < MIN_VISITS:
        return None
    weight = min(float(weights.sum()), 1 / (1 / len(values) + 1 / len(residuals)))
    # A few visits can look alike by chance, so a segment never counts as steadier than the whole base.
    own_variance = float(levels.var(ddof=1) + (values - usual).var(ddof=1)) / 2
    variance = max(
        own_variance, baseline.view_variance if "name" in where else baseline.visit_variance, _MIN_SD**2
    )
    before = float(np.average(usual, weights=weights) + residuals.mean())
    return Shift(
        where,
        min(1.0, max(0.0, before)) if head.binary else before,
        float(np.average(values, weights=weights)),
        head.binary,
        math.sqrt((1 if head.binary else variance) / weight),
        weight,
        len(residuals),
        int(base.events[base_rows].sum()),
        len(values),
        int(head.views.events[rows].sum()),
    )


def find_shifts(baseline: Baseline, expected: Expectation, test: Test, effort: Effort) -> list[Found]:
    """The best segment that passes the test, then the best among the remaining page views, and so on."""
    head = expected.observations
    found: list[Found] = []

    def outside(others: list[Found]) -> Booleans:
        inside = [head.views.inside(own.shift.where) for own in others]
        return np.asarray(~np.any([np.zeros(len(expected.values), bool), *inside], axis=0))

    def measured(own: Found, others: list[Found]) -> Found:
        return Found(
            measure_shift(baseline, expected, own.shift.where, outside(others)) or own.shift, own.lead
        )

    for _ in range(MAX_SHIFTS):
        if (best := _best(baseline, expected, outside(found), test, effort)) is None:
            break
        apart = [earlier for earlier in found if not _part_of(earlier.shift, best.shift)]
        if not best.shift.where:
            # Where everyone is worse off, somebody may be much worse off still.
            raised = replace(expected, values=expected.values + best.shift.head - best.shift.base)
            if worst := _best(baseline, raised, outside(apart), test, effort):
                worst = measured(worst, apart)
                apart += [] if _part_of(worst.shift, best.shift) else [worst]
            return [*apart, measured(best, apart)]
        found = [*apart, measured(best, apart)]
    return found


def effect_between(base: float, head: float, binary: bool) -> float:
    """From typical values, or shares, to the scale of `Shift.effect`."""
    return float(_stabilised(head, binary) - _stabilised(base, binary)) if binary else math.log(head / base)


def without_release(where: Where) -> Where:
    """Who a segment is held against."""
    return {dimension: value for dimension, value in where.items() if dimension != RELEASE}


def _best(
    baseline: Baseline, expected: Expectation, among: Booleans, test: Test, effort: Effort
) -> Found | None:
    variance = 1 if baseline.binary else max(baseline.visit_variance, _MIN_SD**2)

    def rank(shift: Shift) -> float:
        dimensions = len(shift.where)
        squared = shift.effect**2 * shift.weight / variance
        return squared * _DIMENSION_FACTOR**dimensions - _DIMENSION_COST * dimensions

    measured = [
        (shift, peers)
        for where, peers in _proposals(expected, among, variance, effort)
        if (shift := measure_shift(baseline, expected, where, among)) and shift.effect > 0
    ]
    if not (passed := [shift for shift, peers in measured if test(shift, peers)]):
        return None
    # A narrower description of what passed has more peers, but it was not picked from them by chance.
    labels = max(passed, key=rank).where.items()
    narrower = [shift for shift, _ in measured if shift.where.items() > labels and test(shift, 1)]
    best = max([*passed, *narrower], key=rank)
    rivals = [own for own, _ in measured if (own.visits, own.events) != (best.visits, best.events)]
    lead = rank(best) - max(map(rank, rivals), default=-math.inf)
    return Found(_widened(baseline, expected, among, best), lead)


def _widened(baseline: Baseline, expected: Expectation, among: Booleans, shift: Shift) -> Shift:
    """Without each label whose other values are hit too."""
    head = expected.observations
    others = among & ~head.views.inside(shift.where)
    for dropped in shift.where:
        where = {dimension: value for dimension, value in shift.where.items() if dimension != dropped}
        rest = measure_shift(baseline, expected, where, others)
        if rest and rest.z() >= _HIT_TOO_Z and rest.effect >= _HIT_TOO_SHARE * shift.effect:
            return _widened(
                baseline, expected, among, measure_shift(baseline, expected, where, among) or shift
            )
    return shift


def _proposals(
    expected: Expectation, among: Booleans, variance: float, effort: Effort
) -> Iterator[tuple[Where, int]]:
    """Audiences, where a visit counts once; then pages and their audiences, where a page view does."""
    head, cells = expected.observations, expected.cells
    audiences, pages = head.audience_labels, head.page_labels

    def score(sums: Floats) -> Floats:
        weight = np.where(sums[0] >= MIN_VISITS / 2, sums[0], np.nan)
        effect = _stabilised(sums[1] / weight, head.binary) - _stabilised(sums[2] / weight, head.binary)
        return np.asarray(effect * np.sqrt(weight / variance))

    views, weights = head.views, expected.weights * among
    figures, shares = (1, views.values, expected.values), _shared_out(views.visits, weights)
    by_audience = np.array([sums_by(views.audiences, shares * own, len(audiences.codes)) for own in figures])
    pairs = [*audiences.pairs, *pages.pairs]
    releases = np.array([dimension == RELEASE for dimension, _ in audiences.pairs], bool)
    usable = np.concatenate([audiences.filled & (~releases | expected.new_releases), pages.filled])
    codes = np.hstack([audiences.codes[cells.audiences], len(audiences.pairs) + pages.codes[cells.pages]])
    for own_codes, sums, first in (
        (audiences.codes, by_audience, None),
        (
            codes,
            np.array([cells.sum(weights * own) for own in figures]),
            np.arange(len(pairs)) >= len(audiences.pairs),
        ),
    ):
        found = search(
            own_codes, sums, score, usable=usable, first=first, width=effort.width, min_score=effort.split_z
        )
        best = sorted(found.segments, key=lambda own: -(own.score**2) * _DIMENSION_FACTOR ** len(own.codes))
        for segment in best[:_MEASURED]:
            if segment.score >= effort.measure_z:
                yield dict(pairs[code] for code in segment.codes), found.scored


def _part_of(narrow: Shift, wide: Shift) -> bool:
    """The same time added to every page is a greater ratio on a quick one, so both are looked at."""
    if not wide.where.items() < narrow.where.items():
        return False
    losses = [
        own.head - own.base if own.binary else math.exp(own.head) - math.exp(own.base)
        for own in (narrow, wide)
    ]
    return narrow.effect <= _APART_FACTOR * wide.effect or losses[0] <= _APART_FACTOR * losses[1]


def _shared_out(visits: Integers, weights: Floats) -> Floats:
    """Page views' weights, scaled so that a visit's add up to about that of one of them."""
    return np.square(weights) / np.maximum(sums_by(visits, weights)[visits], 1e-9)


def _visit_means(visits: Integers, rows: Integers, weights: Floats, *columns: Floats) -> list[Floats]:
    """Each visit's weight, and then its mean of each column."""
    numbers = np.cumsum(changes(visits[rows])) - 1
    totals = sums_by(numbers, weights)
    return [totals, *(sums_by(numbers, weights * column[rows]) / totals for column in columns)]


def _stabilised(means: Floats | float, binary: bool) -> Floats:
    """On the arcsine scale, the variance of a share of n visits is at most 1 / n, whatever the share."""
    return np.asarray(2 * np.arcsin(np.sqrt(np.clip(means, 0, 1))) if binary else means)
