"""Following an audience that is hit until it is over, and keeping its figures true meanwhile."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.findings import Finding, make_finding
from rumline_aggregator.analysis.labels import RELEASE, without_release
from rumline_aggregator.analysis.measures import MEASURES
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import CLEAR_Z, Shift, segment_shift
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.exclusions import RemainingTraffic
from rumline_aggregator.incidents.history import History
from rumline_aggregator.incidents.horizons import MINUTES
from rumline_aggregator.incidents.model import Impact
from rumline_aggregator.incidents.timing import End, find_end
from rumline_core.clock import HOUR_MS, MINUTE_MS

LASTING_MS = 6 * HOUR_MS
REVIEW_MS = 5 * MINUTE_MS  # between updates of the figures

# After a pause, the time since is read in stretches that grow, so that an early end is dated sharply.
_FIRST_STRETCH_MS = 30 * MINUTE_MS
_STRETCH_GROWTH = 4
_PAUSES_A_STRETCH = 20
_ROLLED_BACK_MS = 5 * MINUTE_MS  # without events, after which a release is gone
# One search could be under a wrong clock, or into a backlog of the spool.
_SILENT_SEARCHES = 10


class Recovery:
    """Of one impact. What it remembers can be read again, so a restart loses nothing."""

    def __init__(self, impact: Impact) -> None:
        self._measure = MEASURES[impact.measure]
        self._effect = self._measure.effect(impact.finding.base, impact.finding.head)  # the latest known
        self._baseline: Baseline | None = None
        self._history = History()
        self._reviewed_ms = impact.hit_until_ms
        self._followed_ms = 0
        self._silent_searches = 0
        self.latest: Finding | None = None  # of the last minutes, if `follow` has just measured them

    def follow(self, traffic: RemainingTraffic, impact: Impact, quiet_ms: int, now_ms: int) -> Impact:
        """The impact as it stands now. It is over once it has been gone for `quiet_ms`."""
        self.latest = None
        # The longer it has been undecided, the more there is to read, and the less one search adds.
        pause_ms = min(REVIEW_MS, (now_ms - impact.hit_until_ms - _FIRST_STRETCH_MS) // _PAUSES_A_STRETCH)
        if 0 <= now_ms - self._followed_ms < pause_ms and not self._silent_searches:
            return impact
        self._followed_ms = now_ms
        if self._baseline is None:
            base = traffic.read(impact.base, self._measure, without_release(impact.where))
            self._baseline = Baseline(base) if base else None
        events = end = None
        for stretch in _stretches(max(impact.started_ms, impact.hit_until_ms - REVIEW_MS), now_ms + 1):
            if self._baseline and (events := traffic.read(stretch, self._measure, impact.where)):
                end = find_end(self._baseline, events, impact.where, self._effect)
                if stretch.end_ms - end.time_ms >= quiet_ms and self._is_over(traffic, impact, end, stretch):
                    ended = replace(impact, hit_until_ms=end.time_ms, resolution="recovered")
                    return self._reviewed(traffic, ended, events)
        last_ms = int(events.times_ms.max()) if events else impact.hit_until_ms
        self._silent_searches = self._silent_searches + 1 if now_ms - last_ms > _patience_ms(impact) else 0
        if self._silent_searches >= _SILENT_SEARCHES:
            return replace(impact, resolution="no-traffic")
        if not events or not end or self._silent_searches or 0 <= now_ms - self._reviewed_ms < REVIEW_MS:
            return impact
        self._reviewed_ms = now_ms
        return self._going_on(traffic, impact, events, end, now_ms)

    def _going_on(
        self, traffic: RemainingTraffic, impact: Impact, events: Observations, end: End, now_ms: int
    ) -> Impact:
        # It may have eased to under half of what it was, and still be far from normal.
        eased = end.after and end.after.z(end.after.least_effect(MINUTES.tolerance)) > CLEAR_Z
        if latest := end.after if eased else self._shift(impact, events.between(0, end.time_ms)):
            self._effect = max(latest.effect, latest.least_effect(MINUTES.tolerance))
            since_ms = int(events.times_ms.min())
            self.latest = make_finding(latest, impact.finding.cause, events.sample_rate < 1, since_ms)
        hit_until_ms = int(events.times_ms.max()) + 1 if eased else max(impact.hit_until_ms, end.time_ms)
        impact = self._reviewed(traffic, replace(impact, hit_until_ms=hit_until_ms), events)
        # Where the latest visitors seem well again but are too few to be sure, it is given twice the time.
        limit_ms = LASTING_MS * (2 if end.after and now_ms - hit_until_ms > REVIEW_MS else 1)
        return impact if now_ms - impact.found_ms < limit_ms else replace(impact, resolution="lasting")

    def _is_over(self, traffic: RemainingTraffic, impact: Impact, end: End, stretch: TimeRange) -> bool:
        """What is left of the effect may be what the time of day brings."""
        if not (end.clear and end.after):
            return False
        excess = end.after.effect - end.after.least_effect(MINUTES.tolerance)
        since = TimeRange(end.time_ms, stretch.end_ms)
        return excess < 0 or excess < self._history.seasonal_effect(
            traffic, self._measure, impact.where, impact.base, since
        )

    def _reviewed(self, traffic: RemainingTraffic, impact: Impact, latest: Observations) -> Impact:
        """With the figures of its whole time so far, and with its peak if the latest events hold that."""
        events = traffic.read(TimeRange(impact.started_ms, impact.hit_until_ms), self._measure, impact.where)
        if not events or not (shift := self._shift(impact, events)):
            return impact
        finding = make_finding(shift, impact.finding.cause, events.sample_rate < 1, impact.started_ms)
        candidates = [(impact.peak_low, impact.peak), _as_peak(finding)]
        first_ms = int(latest.times_ms.min())
        for count in (1, 2, 4, 8):
            for start_ms, end_ms in pairwise(np.linspace(first_ms, impact.hit_until_ms, count + 1)):
                if end_ms - start_ms >= MINUTE_MS and (
                    part := self._shift(impact, latest.between(start_ms, end_ms))
                ):
                    candidates.append(_as_peak(make_finding(part, finding.cause, finding.sampled)))
        peak_low, peak = max(candidates)
        return replace(
            impact,
            finding=finding,
            visitors=round(shift.visitors * shift.hit_share / events.sample_rate),
            peak=max(peak, finding.change),
            peak_low=peak_low,
        )

    def _shift(self, impact: Impact, events: Observations) -> Shift | None:
        return segment_shift(self._baseline, events, impact.where) if self._baseline else None


def _stretches(start_ms: int, end_ms: int) -> Iterator[TimeRange]:
    length_ms = _FIRST_STRETCH_MS
    while start_ms + length_ms < end_ms:
        yield TimeRange(start_ms, start_ms + length_ms)
        length_ms *= _STRETCH_GROWTH
    yield TimeRange(start_ms, end_ms)


def _patience_ms(impact: Impact) -> int:
    """A quiet app's baseline is long, and so is the time that its next visitors may take."""
    return _ROLLED_BACK_MS if RELEASE in impact.where else max(HOUR_MS, impact.base.length_ms // 4)


def _as_peak(finding: Finding) -> tuple[float, float]:
    """A lower bound and the change. The worst of many stretches is lucky, so its interval is doubled."""
    return (1 + finding.low) ** 2 / (1 + finding.change) - 1, finding.change
