"""Finding what has got worse in one app, on one horizon.

A quick search of the head runs every time. Only a segment that stands out there is read again, dated, and
held against its own past.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from rumline_aggregator.analysis.baseline import Baseline, Expectation
from rumline_aggregator.analysis.causes import MAX_CAUSE_EVENTS
from rumline_aggregator.analysis.findings import findings_of
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import MEASURES, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import (
    MIN_VISITORS,
    Effort,
    Shift,
    find_shifts,
    measure_shift,
    segment_shift,
)
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_aggregator.incidents.exclusions import Exclusion, RemainingTraffic
from rumline_aggregator.incidents.history import History
from rumline_aggregator.incidents.horizons import Horizon, on_scale_of
from rumline_aggregator.incidents.missing import MissingVisitors
from rumline_aggregator.incidents.model import Impact
from rumline_aggregator.incidents.others import effect_on_others
from rumline_aggregator.incidents.timing import find_end, find_onset_ms
from rumline_core.clock import HOUR_MS, MINUTE_MS

_SCREEN_MARGIN_Z = 0.75  # a segment that comes this near to opening an incident is looked at closely
_BEAM_WIDTH = 4
_SPLIT_Z = 2.25
_MIN_DURATION_MS = MINUTE_MS
# These open an incident even in an app that often has such days: at once, and once it has lasted for hours.
_GREAT_RISE = math.log(2.5)
_GREAT_LONG_RISE = math.log(1.8)
_LONG_MS = 3 * HOUR_MS
_REFITS_A_BASE = 3
_LATE_SHARE = 0.05  # of late events, at which a baseline is read again before its time


@dataclass(frozen=True)
class _Fit:
    baselines: Mapping[Measure, Baseline]
    missing: MissingVisitors | None
    span: TimeRange
    events: int
    exclusions: list[Exclusion]


class Detector:
    def __init__(self, horizon: Horizon) -> None:
        self._horizon = horizon
        self._screen_z = horizon.needed_z({}) - _SCREEN_MARGIN_Z
        self._searched_ms = 0
        self._fit: _Fit | None = None
        self._history = History()

    def detect(
        self, traffic: Traffic, known: Collection[Impact], up_since_ms: int, now_ms: int
    ) -> list[Impact]:
        """What is not `known` yet. Beacons may have been lost before `up_since_ms`."""
        horizon = self._horizon
        if 0 <= now_ms - self._searched_ms < horizon.every_ms:
            return []
        head, base = horizon.head(now_ms), horizon.base(now_ms)
        # Trouble that fills the whole base is the level against which further trouble shows.
        remaining = RemainingTraffic(
            traffic, [i for i in known if i.resolution or i.started_ms > base.start_ms]
        )
        fit = self._fitted(remaining, base)
        heads = traffic.read(head, fit.baselines, {}, horizon.max_head_events) if fit.baselines else {}
        found = list(fit.missing.detect(traffic, heads, known, up_since_ms, now_ms)) if fit.missing else []
        for measure in MEASURES.values():
            if measure not in heads:
                continue
            remaining = replace(remaining, impacts=[*remaining.impacts, *found])
            events = remaining.of({measure: heads[measure]}, head).get(measure)
            if events and len(events) >= MIN_VISITORS:
                found += self._search(remaining, fit.baselines[measure], events, now_ms)
        self._searched_ms = now_ms
        return found

    def _fitted(self, traffic: RemainingTraffic, base: TimeRange) -> _Fit:
        horizon, fit = self._horizon, self._fit
        if (
            fit is None
            or not fit.baselines
            or not 0 <= base.end_ms - fit.span.end_ms < horizon.base_ms // _REFITS_A_BASE
            or traffic.exclusions(fit.span) != fit.exclusions
            or abs(traffic.whole.count(fit.span) - fit.events) > _LATE_SHARE * fit.events
        ):
            span = traffic.extended(base)
            whole = traffic.whole.read(span, MEASURES.values(), {}, horizon.max_base_events)
            old_enough_ms = span.end_ms - horizon.min_base_ms
            whole = {m: events for m, events in whole.items() if events.times_ms.min() <= old_enough_ms}
            fit = self._fit = _Fit(
                {measure: Baseline(events) for measure, events in traffic.of(whole, span).items()},
                MissingVisitors.of(horizon, whole, span),
                span,
                traffic.whole.count(span),
                traffic.exclusions(span),
            )
        return fit

    def _search(
        self, traffic: RemainingTraffic, baseline: Baseline, head: Observations, now_ms: int
    ) -> Iterator[Impact]:
        horizon = self._horizon
        min_effect = self._screen_z * on_scale_of(head.measure, horizon.spread)
        effort = Effort(_BEAM_WIDTH, _SPLIT_Z, self._screen_z, min_effect)
        whole_time = TimeRange(traffic.extended(horizon.base(now_ms)).start_ms, now_ms + 1)

        def read(where: Where) -> Observations | None:
            """A segment's base and head, of any release, since a new one is held against the others."""
            return traffic.read(whole_time, head.measure, without_release(where))

        def stands_out(shift: Shift, _peers: int) -> bool:
            return horizon.z(shift) >= horizon.needed_z(shift.where) - _SCREEN_MARGIN_Z

        def search(expected: Expectation) -> list[Shift]:
            return find_shifts(baseline, expected, stands_out, effort)

        candidates = search(baseline.expect(head))
        for rough in candidates:
            if not (events := read(rough.where)):
                continue
            onset_ms = _onset_ms(events, rough.where, horizon.min_base_ms)
            if onset_ms is None or now_ms - onset_ms < _MIN_DURATION_MS:
                continue
            # Without the time before it began, who is hit is seen more sharply.
            if not (latest := head.between(onset_ms, math.inf)):
                continue
            since = baseline.expect(latest)
            where = _most_like(rough, search(since), baseline, since).where
            events = events if where == rough.where else read(where)
            shared = effect_on_others(baseline, since, where, [other.where for other in candidates])
            if events and (impacts := self._confirm(traffic, events, where, shared, onset_ms, now_ms)):
                yield from impacts
                traffic = replace(traffic, impacts=[*traffic.impacts, *impacts])

    def _confirm(
        self,
        traffic: RemainingTraffic,
        events: Observations,
        where: Where,
        shared_effect: float,
        onset_ms: int,
        now_ms: int,
    ) -> list[Impact]:
        """One for each cause, if the segment is clearly and unusually worse, and still is.

        `shared_effect` is what everyone else had at the same time, which is not this segment's trouble.
        """
        horizon, measure = self._horizon, events.measure
        head = horizon.head(now_ms)
        if not horizon.gap_ms:  # a creep must show in the whole head, or one slow afternoon would be one
            head = TimeRange(max(onset_ms, head.start_ms), head.end_ms)
        base_end_ms = min(onset_ms, head.start_ms - horizon.gap_ms)
        before, after = events.between(0, base_end_ms), events.between(*head)
        if not before or not (after := after.only(after.inside(where))):
            return []
        baseline, base = Baseline(before), TimeRange(int(before.times_ms.min()), base_end_ms)
        if not (shift := segment_shift(baseline, after, where)) or not horizon.is_clear(shift, shared_effect):
            return []
        if find_end(baseline, after, where, shift.effect).clear:
            return []
        if not horizon.gap_ms and self._is_usual(traffic, shift, after, base, head):
            return []
        findings = findings_of(
            shift,
            traffic.break_down(base, measure, without_release(where), MAX_CAUSE_EVENTS),
            traffic.break_down(head, measure, where, MAX_CAUSE_EVENTS),
            onset_ms,
        )
        return [
            Impact.of(
                replace(finding, sampled=finding.sampled or events.sample_rate < 1),
                base,
                onset_ms,
                now_ms,
                round(finding.visitors * shift.hit_share / events.sample_rate),
            )
            for finding in findings
        ]

    def _is_usual(
        self, traffic: RemainingTraffic, shift: Shift, events: Observations, base: TimeRange, head: TimeRange
    ) -> bool:
        history, horizon = self._history, self._horizon
        great = _GREAT_LONG_RISE if head.length_ms >= _LONG_MS else _GREAT_RISE
        if shift.effect < on_scale_of(shift.measure, great):
            beyond = history.beyond_a_bad_day(traffic, events, shift.where, head)
            if beyond < shift.least_effect(horizon.tolerance):
                return True
        return not horizon.is_clear(
            shift, history.seasonal_effect(traffic, shift.measure, shift.where, base, head)
        )


def _onset_ms(events: Observations, where: Where, min_base_ms: int) -> int | None:
    """A release's trouble begins no earlier than the release."""
    earliest_ms = int(events.times_ms.min()) + min_base_ms
    if where == without_release(where):
        return find_onset_ms(events, earliest_ms)
    if not (released := events.inside(where)).any():
        return None
    first_ms = max(earliest_ms, int(events.times_ms[released].min()))
    return find_onset_ms(events.only(released | (events.times_ms < first_ms)), first_ms)


def _most_like(rough: Shift, sharper: list[Shift], baseline: Baseline, since: Expectation) -> Shift:
    """Of the sharper findings, the one that is most nearly about the same page views."""
    views = since.observations.views
    inside = views.inside(rough.where)

    def overlap(found: Shift) -> float:
        other = views.inside(found.where)
        return float((inside & other).sum() / (inside | other).sum())

    best = max((found for found in sharper if overlap(found) > 0), key=overlap, default=rough)
    # Where too few others have come since to show that they are hit too, the minutes before have the say.
    wider = best.where.items() < rough.where.items()
    return rough if wider and measure_shift(baseline, since, best.where, ~inside) is None else best
