"""What earlier days say is usual for a segment: at this time of day, and on an ordinary bad day."""

import math
import warnings
from collections.abc import Callable, Collection, Hashable
from typing import Generic, TypeVar

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import MEASURES, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import MIN_VISITORS, segment_shift
from rumline_aggregator.analysis.strata import Floats, sums_by
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_aggregator.incidents.exclusions import RemainingTraffic
from rumline_aggregator.incidents.horizons import on_scale_of
from rumline_aggregator.incidents.model import Impact
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS

DAILY_LAGS = range(1, 8)
WEEKLY_LAGS = (7, 14, 21)

# A rise of this size is an outage however often it has come, and a smaller one may be a nightly job.
_OUTAGE = math.log(1.8)
_SLACK_MS = 5 * MINUTE_MS  # a nightly job does not start on the minute
_SEASONAL_EVENTS = 20_000
_SEASONAL_Z = 2.5
_DAY_EVENTS = 25_000
_WEEK_KEPT_MS = 3 * HOUR_MS
_MIN_DAYS = 3  # from which an ordinary bad day is known
_CHANCE_Z = 2  # the worst of a day's 24 hours is this far out by chance alone
_BAD_DAY_FACTOR = 1.4

Value = TypeVar("Value")


class _Cache(Generic[Value]):
    """History takes many readings, and a slow hour asks for it again and again."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[TimeRange, Value]] = {}

    def get(self, key: Hashable, valid: TimeRange, make: Callable[[], Value]) -> Value:
        self._kept = {k: kept for k, kept in self._kept.items() if kept[0][0] <= valid.start_ms < kept[0][1]}
        if key not in self._kept:
            self._kept[key] = valid, make()
        return self._kept[key][1]


class History:
    def __init__(self) -> None:
        self._seasonal = _Cache[float]()
        self._weeks = _Cache[_Week | None]()

    def seasonal_effect(
        self, traffic: RemainingTraffic, measure: Measure, where: Where, base: TimeRange, head: TimeRange
    ) -> float:
        """The effect that the same step of the clock has on other days, or on this day of other weeks."""

        def find() -> float:
            earlier = _without_outages(traffic.whole, traffic.impacts, head)
            effects = {
                lag: _earlier_effect(earlier, measure, without_release(where), base, head, lag * DAY_MS)
                for lag in {*DAILY_LAGS, *WEEKLY_LAGS}
            }
            return max(
                _repeated(measure, [effects[lag] for lag in lags]) for lags in (DAILY_LAGS, WEEKLY_LAGS)
            )

        valid = TimeRange(head.end_ms, head.end_ms + max(_SLACK_MS, head.length_ms // 3))
        return self._seasonal.get((measure, *sorted(where.items())), valid, find)

    def beyond_a_bad_day(
        self, traffic: RemainingTraffic, events: Observations, where: Where, head: TimeRange
    ) -> float:
        """By how much the head's events are worse than the segment gets on an ordinary bad day."""
        end_ms = head.start_ms // HOUR_MS * HOUR_MS

        def read() -> _Week | None:
            """Day by day, since a longer range is read in slices that miss most hours."""
            earlier = _without_outages(traffic.whole, traffic.impacts, head)
            last_day = TimeRange(end_ms - DAY_MS, end_ms)
            days = [
                earlier.read(
                    last_day.moved(-ago * DAY_MS), events.measure, without_release(where), _DAY_EVENTS
                )
                for ago in reversed(range(7))
            ]
            return _Week(Baseline(days[-1]), days, end_ms) if days[-1] else None

        key = events.measure, *sorted(where.items())
        week = self._weeks.get(key, TimeRange(head.end_ms, head.end_ms + _WEEK_KEPT_MS), read)
        shift = week and segment_shift(week.baseline, events, where)
        return shift.effect - week.bad_day_effect(head) if week and shift else math.inf


class _Week:
    """A segment's level in each hour of seven days, as an effect against one baseline."""

    def __init__(self, baseline: Baseline, days: list[Observations | None], end_ms: int) -> None:
        self.baseline, self._end_ms, measure = baseline, end_ms, baseline.measure
        self._levels, visitors = np.full((2, 7, 24), np.nan)
        for day, events in enumerate(days):
            if events:
                expected, hours = baseline.expect(events), (events.times_ms - end_ms) // HOUR_MS % 24
                weights = events.visitor_shares * (expected.weights[events.view_numbers] > 0)
                counts = sums_by(hours, weights, 24)
                visitors[day] = np.where(counts >= MIN_VISITORS, counts, np.nan)
                columns = expected.observations.values, expected.values[events.view_numbers]
                actual, usual = (
                    measure.scaled(sums_by(hours, weights * c, 24) / visitors[day]) for c in columns
                )
                self._levels[day] = actual - usual
        self._errors = np.sqrt((1 if measure.binary else baseline.visitor_variance) / visitors).ravel()

    def bad_day_effect(self, head: TimeRange) -> float:
        """What an ordinary bad day reaches: at the head's time of day, or at its worst if that is less."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # hours with no level
            days = np.nanmedian(self._levels, axis=1, keepdims=True)
            profile = np.nan_to_num(np.nanmedian(self._levels - days, axis=0))
        if np.isfinite(days).sum() < _MIN_DAYS:
            return -math.inf
        length = max(1, round(head.length_ms / HOUR_MS))

        def second_worst(excess: Floats) -> float:
            """Of the days, by their worst stretch that is as long as the head, and with a margin."""
            beyond_chance = np.nan_to_num(excess.ravel() - _CHANCE_Z * self._errors / math.sqrt(length))
            stretches = np.convolve(beyond_chance, np.ones(length) / length, "same").reshape(7, 24)
            return _BAD_DAY_FACTOR * max(0, float(np.sort(stretches.max(axis=1))[-2]))

        hours = np.arange(head.start_ms - self._end_ms, head.end_ms - self._end_ms, MINUTE_MS) // HOUR_MS
        at_this_time = profile[hours % 24].mean() + second_worst(self._levels - days - profile)
        return float(days[np.isfinite(days)][-1] + min(at_this_time, second_worst(self._levels - days)))


def _without_outages(traffic: Traffic, impacts: Collection[Impact], head: TimeRange) -> RemainingTraffic:
    """Without those at the head's time of day, or an outage that repeats would pass for seasonality."""

    def is_outage(impact: Impact) -> bool:
        if impact.resolution == "lasting" or not (measure := MEASURES.get(impact.measure)):
            return False
        overlaps = (head.end_ms - impact.started_ms) % DAY_MS < (
            impact.hit_until_ms - impact.started_ms + head.length_ms + _SLACK_MS
        )
        return overlaps and measure.effect(impact.finding.base, impact.finding.head) >= on_scale_of(
            measure, _OUTAGE
        )

    return RemainingTraffic(traffic, [impact for impact in impacts if is_outage(impact)])


def _earlier_effect(
    traffic: RemainingTraffic, measure: Measure, where: Where, base: TimeRange, head: TimeRange, lag_ms: int
) -> float | None:
    """0 unless it is clear, and None if that day does not tell."""
    if not (before := traffic.read(base.moved(-lag_ms), measure, where, _SEASONAL_EVENTS)):
        return None
    baseline = Baseline(before)
    heads = (traffic.read(head.moved(ms - lag_ms), measure, where, _SEASONAL_EVENTS) for ms in (0, _SLACK_MS))
    shifts = [shift for events in heads if (shift := segment_shift(baseline, events, where))]
    return max((shift.effect * (shift.z() >= _SEASONAL_Z) for shift in shifts), default=None)


def _repeated(measure: Measure, effects: list[float | None]) -> float:
    """What most of the days had. Short of an outage, what two had, or the only one that tells."""
    mild = sorted(
        effect for effect in effects if effect is not None and effect < on_scale_of(measure, _OUTAGE)
    )
    return max([*mild[-2:][:1], float(np.median([effect or 0.0 for effect in effects]))])
