"""Traffic that stops, for everyone or for one audience.

Visitors are missing if they are under a quarter of those who came just before, and of those who come at this
time on other days. An audience that falls asleep does so gradually, or every day, and is no incident.
"""

import math
import statistics
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.labels import Labels, Where
from rumline_aggregator.analysis.measures import ERRORS, LCP, TRAFFIC, Measure
from rumline_aggregator.analysis.observations import Observations, changes
from rumline_aggregator.analysis.search import search
from rumline_aggregator.analysis.strata import Z_95, Floats, Integers, sums_by
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_aggregator.incidents.history import DAILY_LAGS, WEEKLY_LAGS
from rumline_aggregator.incidents.horizons import Horizon
from rumline_aggregator.incidents.model import Impact
from rumline_aggregator.incidents.recovery import LASTING_MS, REVIEW_MS
from rumline_core.clock import DAY_MS, MINUTE_MS, SECOND_MS
from rumline_core.model.dimensions import TAG_PREFIX

# An app that sends nothing for this long has been switched off.
SWITCHED_OFF_MS = 7 * DAY_MS

# Every event has a value for errors. An app that sends only vitals is counted by its LCP.
_COUNTED = (ERRORS, LCP)
# Releases and versions of browsers come and go, and so does the interest in a page.
_DIMENSIONS = ("country", "os", "browser", "device")
_LEFT_SHARE = 0.25
_BACK_SHARE = 0.5
_MIN_EVIDENCE = 25  # a log likelihood ratio: by chance, under once in 10^11 times
_SHORTER_HEAD = 0.4
_MIN_DURATION_MS = 90 * SECOND_MS  # beacons are some seconds on their way
_CANDIDATES = 3
_MIN_RETURNED = 5
_NIGHT_FACTOR = 4
_SILENT_CHANGE = -0.95
_MAX_EVENTS = 30_000
_COUNTED_EVENTS = 4000  # enough to know a number of visitors within some percent


class MissingVisitors:
    """On one horizon. It holds how many visitors each audience of the base had in a head's time."""

    @classmethod
    def of(
        cls, horizon: Horizon, bases: Mapping[Measure, Observations], span: TimeRange
    ) -> "MissingVisitors | None":
        base = next((bases[measure] for measure in _COUNTED if measure in bases), None)
        return cls(horizon, base, span) if base and not horizon.gap_ms else None

    def __init__(self, horizon: Horizon, base: Observations, span: TimeRange) -> None:
        self._horizon, self._measure, self._labels = horizon, base.measure, base.audience_labels
        self._design_effect, self._base_start_ms = base.design_effect, int(base.times_ms.min())
        self._dimensions = [
            d for d in self._labels.dimensions if d in _DIMENSIONS or d.startswith(TAG_PREFIX)
        ]
        self._codes = self._codes_of(self._labels)
        self._expected = {
            length_ms: _visitors_by_audience(base, span.end_ms, length_ms)
            / math.ceil((span.end_ms - self._base_start_ms) / length_ms)
            for length_ms in (round(_SHORTER_HEAD * horizon.head_ms), horizon.head_ms)
        }

    def detect(
        self,
        traffic: Traffic,
        heads: Mapping[Measure, Observations],
        known: Collection[Impact],
        up_since_ms: int,
        now_ms: int,
    ) -> Iterator[Impact]:
        outages = [impact for impact in known if impact.measure == TRAFFIC.name]
        for length_ms, expected in self._expected.items():
            start_ms = now_ms - length_ms
            # Those who are known to be missing are not expected.
            for impact in outages:
                if impact.resolution is None or impact.hit_until_ms > (
                    start_ms if impact.resolution == "recovered" else self._base_start_ms
                ):
                    expected = expected * ~self._labels.matching(impact.where)
            if start_ms < up_since_ms or expected.sum() < _MIN_EVIDENCE:
                continue
            for where in self._candidates(heads.get(self._measure), expected, length_ms, now_ms):
                audience = _Audience(traffic, self._measure, where, outages)
                if found := self._confirm(
                    audience, TimeRange(now_ms - 4 * length_ms, now_ms + 1), up_since_ms
                ):
                    yield found
                    return

    def _candidates(
        self, head: Observations | None, expected: Floats, length_ms: int, now_ms: int
    ) -> list[Where]:
        codes, sums = self._codes, np.array([np.zeros(len(expected)), expected])
        rate = head.sample_rate if head else 1
        if head and (head := head.between(now_ms - length_ms, math.inf)):
            seen = _visitors_by_audience(head, now_ms + 1, length_ms + 1)
            codes = np.vstack([codes, self._codes_of(head.audience_labels)])
            sums = np.hstack([sums, [seen, np.zeros(len(seen))]])
        found = search(
            codes,
            sums * rate / self._design_effect,
            lambda counts: _evidence(counts[0], counts[1]),
            usable=np.append(self._labels.filled, False),
            width=_CANDIDATES,
            min_score=_MIN_EVIDENCE / 4,
        )
        fallen = (1 - sums[0].sum() / sums[1].sum()) * sums[1].sum() * rate / self._design_effect
        candidates: list[Where] = []
        for segment in found.segments:
            (seen, usual), where = segment.sums, dict(self._labels.pairs[code] for code in segment.codes)
            # The visitors of a tag's value that was retired are still there, under another.
            retired = any(name.startswith(TAG_PREFIX) for name in where) and fallen < (usual - seen) / 2
            overlaps = any(c.items() <= where.items() or where.items() <= c.items() for c in candidates)
            if _are_missing(seen, usual) and not retired and not overlaps:
                candidates.append(where)
        return candidates[:_CANDIDATES]

    def _codes_of(self, labels: Labels) -> Integers:
        """As the base numbers them, with one further code for all that it lacks."""
        lacking, order = len(self._labels.pairs), np.argsort(self._labels.keys)
        codes = np.full((len(labels.codes), len(self._dimensions)), lacking)
        if lacking:
            places = order[np.minimum(self._labels.keys[order].searchsorted(labels.keys), lacking - 1)]
            places = np.where(self._labels.keys[places] == labels.keys, places, lacking)
            for column, dimension in enumerate(self._dimensions):
                if dimension in labels.dimensions:
                    codes[:, column] = places[labels.codes[:, labels.dimensions.index(dimension)]]
        return codes

    def _confirm(self, audience: "_Audience", span: TimeRange, up_since_ms: int) -> Impact | None:
        if not (events := audience.read(span)):
            return None
        last_seen_ms = np.maximum.reduceat(events.times_ms, np.flatnonzero(changes(events.visitors)))
        # Backwards in time, the visitors begin to arrive.
        onset_ms = 1 - _arrivals_rise_ms(-last_seen_ms, TimeRange(-span.end_ms, -span.start_ms))
        head = TimeRange(max(onset_ms, up_since_ms), span.end_ms)
        if head.length_ms < _MIN_DURATION_MS:
            return None
        # The fall must be steep. This costs no further reading, and rules out most nights.
        step_ms = min(head.length_ms, span.length_ms // 16)
        last, first = (
            events.between(ms, ms + step_ms).visitor_shares.sum() for ms in (onset_ms - step_ms, onset_ms)
        )
        if first > _BACK_SHARE * last:
            return None
        before = TimeRange(onset_ms - head.length_ms, onset_ms)
        audience = audience.with_all_who_are_missing(before, head)

        def are_missing(seen: float, usual: float) -> bool:
            """Only the visitors who were read are evidence."""
            scale = audience.sample_rate / self._design_effect
            return _are_missing(seen * scale, usual * scale)

        # A surge that has just ended is in the later half of the time before.
        earlier_half = TimeRange(before.start_ms, before.start_ms + before.length_ms // 2)
        seen = audience.visitors(head)
        usual = min(audience.visitors(before), 2 * audience.visitors(earlier_half))
        if not are_missing(seen, usual):
            return None
        if (earlier := audience.usual_visitors(before, head)) == math.inf:
            # On an app's first day, the earlier base has to tell whether a surge has just ended.
            starts_ms = self._base_start_ms, (self._base_start_ms + before.start_ms) // 2
            spans = (TimeRange(start_ms, start_ms + head.length_ms) for start_ms in starts_ms)
            earlier = min((audience.visitors(s) for s in spans if not audience.was_out(s)), default=math.inf)
        usual = min(usual, earlier)
        if not are_missing(seen, usual):
            return None
        finding = _finding(audience.where, seen, usual, head, audience.sample_rate)
        return Impact.of(finding, before, head.start_ms, span.end_ms - 1, finding.visitors)


def follow_missing(
    traffic: Traffic, impact: Impact, known: Collection[Impact], quiet_ms: int, now_ms: int
) -> Impact:
    """The impact as it stands now. It is over once half of the usual visitors are back."""
    measure = next(
        (m for m in _COUNTED if traffic.read(impact.base, [m], impact.where, _COUNTED_EVENTS)), ERRORS
    )
    audience = _Audience(traffic, measure, impact.where, [i for i in known if i.measure == TRAFFIC.name])
    span = TimeRange(max(impact.started_ms, impact.hit_until_ms - REVIEW_MS), now_ms + 1)
    end_ms = span.end_ms
    if events := audience.read(span):
        first_seen_ms = np.minimum.reduceat(events.times_ms, np.flatnonzero(changes(events.visitors)))
        end_ms = _arrivals_rise_ms(first_seen_ms, span)
        since = TimeRange(end_ms, span.end_ms)
        few = (seen := audience.visitors(since)) < _MIN_RETURNED
        # The impact's base is a time in which dozens came, but at night they take longer.
        if since.length_ms < max(quiet_ms, few * _NIGHT_FACTOR * impact.base.length_ms):
            return impact
        before = TimeRange(impact.started_ms - since.length_ms, impact.started_ms)
        if not few and seen >= _BACK_SHARE * min(
            audience.visitors(before), audience.usual_visitors(before, since)
        ):
            return _reviewed(audience, replace(impact, hit_until_ms=end_ms, resolution="recovered"))
        end_ms = span.end_ms - quiet_ms
    if end_ms - impact.hit_until_ms < REVIEW_MS:
        return impact
    impact = _reviewed(audience, replace(impact, hit_until_ms=end_ms))
    # While a whole app is silent, nothing says that it is well.
    silent = not impact.where and impact.finding.change < _SILENT_CHANGE
    if now_ms - impact.found_ms < (SWITCHED_OFF_MS if silent else LASTING_MS):
        return impact
    return replace(impact, resolution="no-traffic" if silent else "lasting")


class _Audience:
    """Counts its visitors. Only ranges of one length can be compared, since a visitor counts once in each."""

    def __init__(self, traffic: Traffic, measure: Measure, where: Where, outages: Collection[Impact]) -> None:
        self._traffic, self._measure, self.where = traffic, measure, where
        self.sample_rate = 1.0  # the least of its counts so far
        # What lasted longer may have been the night.
        self._outages = [i for i in outages if i.ended_ms and i.ended_ms - i.started_ms < LASTING_MS]

    def read(self, span: TimeRange, max_events: int = _MAX_EVENTS) -> Observations | None:
        return self._traffic.read(span, [self._measure], self.where, max_events).get(self._measure)

    def visitors(self, span: TimeRange) -> float:
        events = self.read(span, _COUNTED_EVENTS)
        if not events:
            return 0
        self.sample_rate = min(self.sample_rate, events.sample_rate)
        return (int(events.visitor_numbers[-1]) + 1) / events.sample_rate

    def with_all_who_are_missing(self, before: TimeRange, head: TimeRange) -> "_Audience":
        """A label stays only if those who lack it are still coming."""
        for dropped in self.where:
            where = {dimension: value for dimension, value in self.where.items() if dimension != dropped}
            wider = _Audience(self._traffic, self._measure, where, self._outages)
            usual, seen = (wider.visitors(span) - self.visitors(span) for span in (before, head))
            if seen <= _LEFT_SHARE * usual:
                return wider.with_all_who_are_missing(before, head)
        return self

    def usual_visitors(self, before: TimeRange, head: TimeRange) -> float:
        """At this time on other days, or on this day of other weeks. Infinite if none of them tells."""

        def median(lags: Iterable[int]) -> float:
            counts = [
                self.visitors(head.moved(-lag_ms))
                for lag_ms in (lag * DAY_MS for lag in lags)
                if self._traffic.count(before.moved(-lag_ms)) and not self.was_out(head.moved(-lag_ms))
            ]
            return statistics.median_high(counts) if counts else math.inf

        return min(median(DAILY_LAGS), median(WEEKLY_LAGS))

    def was_out(self, span: TimeRange) -> bool:
        return any(i.started_ms < span.end_ms and span.start_ms < i.hit_until_ms for i in self._outages)


def _reviewed(audience: _Audience, impact: Impact) -> Impact:
    head = TimeRange(impact.started_ms, impact.hit_until_ms)
    before = TimeRange(head.start_ms - head.length_ms, head.start_ms)
    usual = audience.usual_visitors(before, head)
    usual = audience.visitors(before) if usual == math.inf else usual
    if (seen := audience.visitors(head)) >= usual:
        return impact
    finding = _finding(impact.where, seen, usual, head, audience.sample_rate)
    return replace(impact, finding=finding, visitors=finding.visitors, peak=min(impact.peak, finding.change))


def _finding(where: Where, seen: float, usual: float, head: TimeRange, sample_rate: float) -> Finding:
    """Its `visitors` are those who are missing."""
    minutes, margin = head.length_ms / MINUTE_MS, Z_95 / 2 / math.sqrt(sample_rate)
    low, high = (max(0, math.sqrt(seen + (sign > 0)) + sign * margin) ** 2 / usual - 1 for sign in (-1, 1))
    return Finding(
        measure=TRAFFIC.name,
        where=dict(where),
        stage=None,
        target=None,
        change=seen / usual - 1,
        low=low,
        high=high,
        events=0,
        visitors=round(usual - seen),
        base=usual / minutes,
        head=seen / minutes,
        since_ms=head.start_ms,
        sampled=sample_rate < 1,
    )


def _visitors_by_audience(events: Observations, end_ms: int, length_ms: int) -> Floats:
    """Summed over the stretches of that length before `end_ms`, in each of which a visitor counts once."""
    stretches = (end_ms - 1 - events.times_ms) // length_ms
    _, firsts = np.unique(events.visitor_numbers * (stretches.max() + 1) + stretches, return_index=True)
    weights = np.full(len(firsts), 1 / events.sample_rate)
    return sums_by(events.audiences[firsts], weights, len(events.audience_labels.codes))


def _evidence(seen: Floats, usual: Floats) -> Floats:
    """The Poisson log likelihood ratio of a fall; 0 where there is none."""
    fewer = np.clip(seen, 1e-9, usual + 1e-9)
    return np.asarray(usual - fewer + fewer * np.log(fewer / (usual + 1e-9)))


def _are_missing(seen: float, usual: float) -> bool:
    return seen < _LEFT_SHARE * usual and bool(_evidence(np.array(seen), np.array(usual)) >= _MIN_EVIDENCE)


def _arrivals_rise_ms(times_ms: Integers, span: TimeRange) -> int:
    """The arrival from which on they most clearly come faster than before it."""
    times_ms = np.sort(times_ms)
    before = np.arange(len(times_ms))
    after = len(times_ms) - before
    rates = [
        np.maximum(count, 1e-9) / np.maximum(length_ms, SECOND_MS)
        for count, length_ms in ((before, times_ms - span.start_ms), (after, span.end_ms - times_ms))
    ]
    likelihoods = before * np.log(rates[0]) + after * np.log(rates[1])
    return int(times_ms[np.where(rates[1] > rates[0], likelihoods, -np.inf).argmax()])
