"""Reading one segment, and what earlier days say is usual for it at this hour."""

from collections.abc import Sequence

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import Shift, measure_shift
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_core.clock import DAY_MS, MINUTE_MS

MAX_EVENTS = 120_000  # in one reading; beyond that, visits are sampled

_DAILY_LAGS = range(1, 8)
_WEEKLY_LAGS = (7, 14, 21)
# A nightly job does not start on the minute.
_RHYTHM_SLACK_MS = 5 * MINUTE_MS
_RHYTHM_KEPT_MS = 5 * MINUTE_MS
_RHYTHM_Z = 2.5


def read_segment(traffic: Traffic, span: TimeRange, measure: Measure, where: Where) -> Observations | None:
    return traffic.read(span, [measure], where, MAX_EVENTS).get(measure)


def segment_shift(baseline: Baseline, head: Observations | None, where: Where) -> Shift | None:
    return measure_shift(baseline, baseline.expect(head), where) if head else None


class Rhythms:
    """One takes many readings, and a slow hour asks for it again and again, so it is kept for a while."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Measure, frozenset[tuple[str, str]]], tuple[int, float]] = {}

    def effect(
        self, traffic: Traffic, measure: Measure, where: Where, base: TimeRange, head: TimeRange
    ) -> float:
        self._kept = {
            key: own for key, own in self._kept.items() if 0 <= head.end_ms - own[0] < _RHYTHM_KEPT_MS
        }
        key = measure, frozenset(where.items())
        if key not in self._kept:
            self._kept[key] = head.end_ms, _rhythm(traffic, measure, where, base, head)
        return self._kept[key][1]


def _rhythm(traffic: Traffic, measure: Measure, where: Where, base: TimeRange, head: TimeRange) -> float:
    """The effect that the same step of the clock has on other days, or on this day of other weeks."""
    effects = {
        lag: _earlier_effect(traffic, measure, without_release(where), base, head, lag * DAY_MS)
        for lag in {*_DAILY_LAGS, *_WEEKLY_LAGS}
    }
    return max(_repeated([effects[lag] for lag in lags]) for lags in (_DAILY_LAGS, _WEEKLY_LAGS))


def _earlier_effect(
    traffic: Traffic, measure: Measure, where: Where, base: TimeRange, head: TimeRange, lag_ms: int
) -> float | None:
    """0 unless it is clear, and None if that day does not tell."""
    before = read_segment(traffic, base.moved(-lag_ms), measure, where)
    if not before:
        return None
    baseline = Baseline(before)
    heads = (read_segment(traffic, head.moved(ms - lag_ms), measure, where) for ms in (0, _RHYTHM_SLACK_MS))
    shifts = [shift for own in heads if (shift := segment_shift(baseline, own, where))]
    return max((shift.effect * (shift.z() >= _RHYTHM_Z) for shift in shifts), default=None)


def _repeated(effects: Sequence[float | None]) -> float:
    """The second greatest, since one day may have had an incident of its own. A lone day has to do."""
    known = sorted((effect for effect in effects if effect is not None), reverse=True)
    return known[:2][-1] if known else 0.0
