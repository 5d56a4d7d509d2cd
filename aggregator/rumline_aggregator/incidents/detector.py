"""Finding what has just got worse in one app.

A quick search of the latest minutes runs every time. Only a segment that stands out there is read again,
dated, and held against its own past.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from rumline_aggregator.analysis.baseline import Baseline, Expectation
from rumline_aggregator.analysis.causes import MAX_CAUSE_EVENTS, find_cause
from rumline_aggregator.analysis.findings import Finding, make_finding
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import MEASURES, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import (
    MIN_VISITORS,
    Effort,
    Found,
    Shift,
    find_shifts,
    measure_shift,
)
from rumline_aggregator.analysis.timing import find_onset_ms, start_of_latest_ms, usual_spread
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_aggregator.incidents.exclusions import Exclusion, RemainingTraffic, exclusions_of
from rumline_aggregator.incidents.history import (
    MAX_EVENTS,
    Rhythms,
    read_segment,
    segment_shift,
)
from rumline_aggregator.incidents.model import Incident
from rumline_core.clock import HOUR_MS, MINUTE_MS, SECOND_MS

# A month has tens of millions of chances of a false alarm: times of day, by segments, by measures.
OPEN_Z = 5.25
_PAGE_OPEN_Z = 5.75  # most of those are an audience on one page
_SCREEN_Z = 4.5
QUICK = Effort(4, 1.5, 4.5)
# Shares are compared on the arcsine scale, where real traffic wanders less than its logarithms do.
_SHARE_SPREAD_FACTOR = 0.4
_MIN_BASE_MS = 20 * MINUTE_MS
_MIN_DURATION_MS = MINUTE_MS
# While two descriptions of who is hit are about as good, more visits are waited for, but not for long.
_CLEAR_LEAD = 8
_MAX_WAIT_MS = 210 * SECOND_MS
_STILL_SHARE = 0.35  # of the effect, which the latest visits must still show
_BLOCK_MS = 5 * MINUTE_MS
_LATE_SHARE = 0.05  # of late events, at which a baseline is read again before its time


@dataclass(frozen=True)
class Horizon:
    head_ms: int
    base_ms: int
    every_ms: int
    refit_ms: int
    max_head_events: int
    min_spread: float  # by which any segment wanders, in logarithms; `OPEN_Z` times this is the least rise

    def recent(self, now_ms: int) -> TimeRange:
        return TimeRange(now_ms - self.head_ms, now_ms + 1)

    def spread(self, binary: bool) -> float:
        return self.min_spread * (_SHARE_SPREAD_FACTOR if binary else 1)


SHORT = Horizon(5 * MINUTE_MS, HOUR_MS, 0, 10 * MINUTE_MS, 30_000, 0.045)
# For small audiences, quiet apps and gradual changes.
LONG = Horizon(30 * MINUTE_MS, 3 * HOUR_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, MAX_EVENTS, 0.065)


@dataclass(frozen=True)
class Detection:
    finding: Finding
    started_ms: int
    base: TimeRange


@dataclass(frozen=True)
class _Fit:
    baselines: Mapping[Measure, Baseline]
    span: TimeRange
    events: int
    excluded: frozenset[tuple[int, float]]


class Detector:
    def __init__(self, horizon: Horizon) -> None:
        self._horizon = horizon
        self._searched_ms = 0
        self._fit: _Fit | None = None
        self._rhythms = Rhythms()

    def detect(self, traffic: Traffic, incidents: Collection[Incident], now_ms: int) -> list[Detection]:
        """What `incidents` do not cover yet."""
        horizon = self._horizon
        if 0 <= now_ms - self._searched_ms < horizon.every_ms:
            return []
        self._searched_ms = now_ms
        recent = horizon.recent(now_ms)
        remaining = RemainingTraffic(traffic, exclusions_of(incidents))
        if not (heads := remaining.read(recent, MEASURES.values(), {}, horizon.max_head_events)):
            return []
        baselines = self._baselines(remaining, recent.start_ms)
        return [
            detection
            for measure, head in heads.items()
            if measure in baselines and measure.name != "tail"
            for detection in self._search(remaining, measure, baselines[measure], head, now_ms)
        ]

    def _baselines(self, traffic: RemainingTraffic, end_ms: int) -> Mapping[Measure, Baseline]:
        fit, excluded = self._fit, frozenset((own.start_ms, own.end_ms) for own in traffic.exclusions)
        if (
            fit is None
            or not fit.baselines
            or not 0 <= end_ms - fit.span.end_ms < self._horizon.refit_ms
            or excluded != fit.excluded
            or abs(traffic.count(fit.span) - fit.events) > _LATE_SHARE * fit.events
        ):
            span = traffic.base_span(end_ms, self._horizon.base_ms)
            baselines = {
                measure: Baseline(base)
                for measure, base in traffic.read(span, MEASURES.values(), {}, MAX_EVENTS).items()
                if base.times_ms.min() <= end_ms - _MIN_BASE_MS
            }
            fit = self._fit = _Fit(baselines, span, traffic.count(span), excluded)
        return fit.baselines

    def _search(
        self, traffic: RemainingTraffic, measure: Measure, baseline: Baseline, head: Observations, now_ms: int
    ) -> Iterator[Detection]:
        start_ms = traffic.base_span(now_ms - self._horizon.head_ms, self._horizon.base_ms).start_ms

        def read(where: Where) -> Observations | None:
            """A segment's base and head, of any release, since a new one is held against the others."""
            return read_segment(traffic, TimeRange(start_ms, now_ms + 1), measure, without_release(where))

        def search(expected: Expectation) -> list[Found]:
            return find_shifts(baseline, expected, self._stands_out, QUICK)

        for rough in search(baseline.expect(head)) if len(head) >= MIN_VISITORS else ():
            if not (own := read(rough.shift.where)):
                continue
            onset_ms = _onset_ms(own, rough.shift.where)
            if onset_ms is None or now_ms - onset_ms < _MIN_DURATION_MS:
                continue
            # Without the minutes before it began, who is hit is seen more sharply.
            if not (latest := head.only(head.times_ms >= onset_ms)):
                continue
            since = baseline.expect(latest)
            found = _sharpened(rough, baseline, since, search(since))
            if found.margin < _CLEAR_LEAD and now_ms - onset_ms < _MAX_WAIT_MS:
                continue
            where = found.shift.where
            own = own if where == rough.shift.where else read(where)
            if own and (
                new := self._confirm(traffic, measure, own, found.shift, TimeRange(onset_ms, now_ms + 1))
            ):
                yield new
                traffic = replace(traffic, exclusions=[*traffic.exclusions, Exclusion(new.finding, onset_ms)])

    def _stands_out(self, shift: Shift, _peers: int) -> bool:
        return shift.z(spread=self._horizon.spread(shift.measure.binary)) >= _SCREEN_Z

    def _confirm(
        self, traffic: Traffic, measure: Measure, own: Observations, seen: Shift, head: TimeRange
    ) -> Detection | None:
        """`seen` is the shift as the search measured it, against the baseline of the whole app."""
        where = seen.where
        needed_z = _PAGE_OPEN_Z if "name" in where and len(where) > 1 else OPEN_Z
        before = own.only(own.times_ms < head.start_ms)
        after = own.only((own.times_ms >= head.start_ms) & own.inside(where))
        if not before or not (shift := segment_shift(baseline := Baseline(before), after, where)):
            return None
        spread = max(self._horizon.spread(shift.measure.binary), usual_spread(before, baseline, _BLOCK_MS))
        if shift.z(spread=spread) < needed_z or shift.effect < shift.least_effect(0):
            return None
        last_third_ms = start_of_latest_ms(after, max(MIN_VISITORS, shift.visitors / 3))
        latest = segment_shift(baseline, after.only(after.times_ms >= last_third_ms), where) or shift
        if latest.effect < _STILL_SHARE * shift.effect:
            return None
        base = TimeRange(int(before.times_ms.min()), head.start_ms)
        if shift.z(self._rhythms.effect(traffic, measure, where, base, head), spread) < needed_z:
            return None
        cause = find_cause(
            traffic.break_down(base, measure, without_release(where), MAX_CAUSE_EVENTS),
            traffic.break_down(head, measure, where, MAX_CAUSE_EVENTS),
        )
        return Detection(make_finding(shift, cause, own.sample_rate < 1, head.start_ms), head.start_ms, base)


def _onset_ms(own: Observations, where: Where) -> int | None:
    """A release's own trouble begins no earlier than the release."""
    earliest_ms = int(own.times_ms.min()) + _MIN_BASE_MS
    if where == without_release(where):
        return find_onset_ms(own, earliest_ms)
    released = own.inside(where)
    if not released.any():
        return None
    first_ms = max(earliest_ms, int(own.times_ms[released].min()))
    return find_onset_ms(own.only(released | (own.times_ms < first_ms)), first_ms)


def _sharpened(rough: Found, baseline: Baseline, since: Expectation, sharper: list[Found]) -> Found:
    """Of the sharper findings, the one that is most nearly about the same page views."""
    views = since.observations.views
    mine = views.inside(rough.shift.where)

    def overlap(found: Found) -> float:
        theirs = views.inside(found.shift.where)
        return float((mine & theirs).sum() / (mine | theirs).sum())

    best = max((found for found in sharper if overlap(found) > 0), key=overlap, default=rough)
    # Where too few others have come since to show that they are hit too, the minutes before have the say.
    wider = best.shift.where.items() < rough.shift.where.items()
    if wider and measure_shift(baseline, since, best.shift.where, ~mine) is None:
        return Found(measure_shift(baseline, since, rough.shift.where) or rough.shift, best.margin)
    return best
