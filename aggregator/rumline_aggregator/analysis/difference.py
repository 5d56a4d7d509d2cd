"""What got worse from one sample to another, and for whom. Comparisons and explanations both ask this."""

from collections.abc import Collection, Iterator
from statistics import NormalDist

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.findings import Finding, findings_of
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import TAIL, TIME, Measure
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.analysis.shifts import THOROUGH, Shift, find_shifts, measure_shift
from rumline_aggregator.analysis.strata import sequential_tail

DEFAULT_TOLERANCE = 0.08
MAX_EVENTS = 80_000  # that are read of each side and dataset

# The chance of a false finding, which the segments of one search share. Time gets the most.
_TIME_CHANCE = 0.002
_OTHER_CHANCE = 0.0002


class Difference:
    def __init__(self, base: Sample, head: Sample, measures: Collection[Measure]) -> None:
        self._sides = base, head
        self._models = {}
        for measure in measures:
            before, after = base.observations(measure), head.observations(measure)
            # A share that is none in the head cannot have risen.
            if before and after and (measure.floor is not None or after.values.any()):
                baseline = Baseline(before)
                self._models[measure] = baseline, baseline.expect(after)

    @property
    def compared(self) -> bool:
        return any(self.shift(measure, {}) for measure in self._models)

    def shift(self, measure: Measure, where: Where) -> Shift | None:
        return measure_shift(*self._models[measure], where) if measure in self._models else None

    def findings(self, tolerance: float, min_events: int = 0, *, sequential: bool = False) -> list[Finding]:
        """The segments that are clearly worse by more than the tolerance, largest first."""

        def is_worse(shift: Shift, peers: int) -> bool:
            chance = (_TIME_CHANCE if shift.measure is TIME else _OTHER_CHANCE) / peers
            tail = sequential_tail(chance, shift.weight) if sequential else chance
            return min(shift.base_events, shift.events) >= min_events and is_beyond(shift, tolerance, tail)

        shifts = {measure: find_shifts(*model, is_worse, THOROUGH) for measure, model in self._models.items()}
        # Pages that are slower on the whole have a slower tail too, which is no further news.
        slower = [shift.where for shift in shifts.get(TIME, ())]
        shifts[TAIL] = [
            shift
            for shift in shifts.get(TAIL, ())
            if not any(_overlap(shift.where, where) for where in slower)
        ]
        found = [
            pair for measure, its_shifts in shifts.items() for pair in self._explained(measure, its_shifts)
        ]
        return [finding for _, finding in sorted(found, key=lambda pair: -pair[0])]

    def _explained(self, measure: Measure, shifts: list[Shift]) -> Iterator[tuple[float, Finding]]:
        """Each with its size. A shift's cause is sought among the events that no earlier one took."""
        if not shifts:
            return
        base, head = (side.breakdown(measure) for side in self._sides)
        for shift in shifts:
            for finding in findings_of(
                shift, base and base.inside(without_release(shift.where)), head and head.inside(shift.where)
            ):
                yield shift.effect * finding.visitors, finding
            base, head = (side and side.only(~side.observations.inside(shift.where)) for side in (base, head))


def is_beyond(shift: Shift, tolerance: float, tail: float) -> bool:
    return shift.z(shift.least_effect(tolerance)) >= -NormalDist().inv_cdf(tail)


def _overlap(first: Where, second: Where) -> bool:
    return all(second.get(dimension, value) == value for dimension, value in first.items())
