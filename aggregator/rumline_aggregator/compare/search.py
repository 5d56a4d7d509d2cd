"""What got worse from one selection of events to another. Comparing releases and explaining both ask this."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist

from rumline_aggregator.analysis.baseline import Baseline, Expectation
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import TAIL, TIME, Measure
from rumline_aggregator.analysis.shifts import (
    THOROUGH,
    Shift,
    find_shifts,
    measure_shift,
)
from rumline_aggregator.compare.causes import MAX_CAUSE_EVENTS, Cause, find_cause
from rumline_aggregator.compare.findings import Finding, make_finding
from rumline_aggregator.compare.traffic import Breakdown, Span, Target, Traffic

MAX_EVENTS = 300_000  # of each side and dataset
_MAX_PAGES_EVENTS = 100_000

# The chance of a false finding, which the segments of one search share. Time gets the most.
_TIME_TAIL = 0.002
_OTHER_TAIL = 0.0002


@dataclass(frozen=True)
class Selection:
    traffic: Traffic
    span: Span


class Difference:
    def __init__(self, base: Selection, head: Selection, measures: Collection[Measure]) -> None:
        self._sides = base, head
        self.bases, self.heads = (own.traffic.read(own.span, measures, {}, MAX_EVENTS) for own in self._sides)
        self.measures = [measure for measure in measures if measure in self.bases and measure in self.heads]
        self._model = cache(self._fit)

    @cached_property
    def sampled(self) -> bool:
        return any(own.sample_rate < 1 for side in (self.bases, self.heads) for own in side.values())

    def shift(self, measure: Measure, where: Where) -> Shift | None:
        return measure_shift(*self._model(measure), where)

    def findings(self, tolerance: float, enough: Callable[[Shift], bool] = lambda _: True) -> list[Finding]:
        """The segments that are clearly worse by more than the tolerance, largest first."""
        found: list[tuple[float, Finding]] = []
        for measure in self.measures:
            if measure is TAIL and any(finding.measure == TIME.name for _, finding in found):
                continue  # any slowdown lengthens the tail

            def test(shift: Shift, peers: int, measure: Measure = measure) -> bool:
                tail = (_TIME_TAIL if measure is TIME else _OTHER_TAIL) / peers
                return enough(shift) and is_beyond(measure, shift, tolerance, tail)

            baseline, expected = self._model(measure)
            shifts = [own.shift for own in find_shifts(baseline, expected, test, THOROUGH)]
            for place, shift in enumerate(shifts):
                cause = self._cause(measure, shift.where, [earlier.where for earlier in shifts[:place]])
                found.append(
                    (shift.effect * shift.visitors, make_finding(measure, shift, cause, self.sampled))
                )
        return [finding for _, finding in sorted(found, key=lambda pair: -pair[0])]

    def page_targets(self, pages: Sequence[Where]) -> list[Target | None]:
        """For each page, the target that has its rise in time. One reading serves them all."""
        if not pages:
            return []
        sides = [own.traffic.break_down(own.span, TIME, {}, _MAX_PAGES_EVENTS) for own in self._sides]
        return [
            find_cause(*(own and own.only(own.observations.inside(page)) for own in sides)).target
            for page in pages
        ]

    def _cause(self, measure: Measure, where: Where, excluded: Sequence[Where]) -> Cause:
        def read(side: Selection, labels: Where) -> Breakdown | None:
            found = side.traffic.break_down(side.span, measure, labels, MAX_CAUSE_EVENTS)
            for other in excluded:
                found = found and found.only(~found.observations.inside(other))
            return found

        base, head = self._sides
        return find_cause(read(base, without_release(where)), read(head, where))

    def _fit(self, measure: Measure) -> tuple[Baseline, Expectation]:
        baseline = Baseline(self.bases[measure])
        return baseline, baseline.expect(self.heads[measure])


def is_beyond(measure: Measure, shift: Shift, tolerance: float, tail: float) -> bool:
    return shift.z(shift.least_effect(tolerance)) >= -NormalDist().inv_cdf(tail)
