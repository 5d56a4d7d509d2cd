"""The checks of the network wait and of the vitals, for an app as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

from rumline_aggregator.analysis.measures import CLS, INP, LCP, NETWORK, Measure
from rumline_aggregator.analysis.shifts import Shift
from rumline_aggregator.analysis.strata import TAIL
from rumline_aggregator.compare.search import Difference, is_beyond

CHECKED_MEASURES = (NETWORK, LCP, INP, CLS)
MIN_EVENTS = 30  # a side, for a pass or a fail

_FAIL_TAIL = 0.0005
_Z = NormalDist().inv_cdf(1 - TAIL)


@dataclass(frozen=True)
class MeasureCheck:
    measure: Measure
    shift: Shift
    failed: bool  # it clearly rose by more than is allowed
    suspect: bool  # it clearly rose, and perhaps by more than is allowed
    within: bool


def has_enough(shift: Shift) -> bool:
    return min(shift.base_events, shift.events) >= MIN_EVENTS


def check_measures(difference: Difference, tolerance: float) -> Iterator[MeasureCheck]:
    for measure in CHECKED_MEASURES:
        if measure in difference.measures and (shift := difference.shift(measure, {})):
            below = shift.z(shift.least_effect(tolerance)) <= -_Z
            failed = has_enough(shift) and is_beyond(measure, shift, tolerance, _FAIL_TAIL)
            rose = shift.z() >= -NormalDist().inv_cdf(_FAIL_TAIL)
            yield MeasureCheck(
                measure, shift, failed, rose and not (failed or below), below and has_enough(shift)
            )
