"""Following an open incident until it is over."""

from dataclasses import replace
from enum import Enum, auto

from rumline_aggregator.compare.findings import Finding, make_finding
from rumline_aggregator.compare.measures import MEASURES
from rumline_aggregator.compare.traffic import Span, Traffic
from rumline_aggregator.incidents.detector import SHORT
from rumline_aggregator.incidents.exclusions import RemainingTraffic, exclusions_of
from rumline_aggregator.incidents.history import read_segment, rhythm, segment_shift
from rumline_aggregator.incidents.model import Incident, Resolution
from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.stats.segments.baseline import Baseline
from rumline_core.stats.segments.shifts import Shift, effect_between, without_release

LASTING_MS = 6 * HOUR_MS

# The shortest of these that has enough visits to decide, decides.
_WINDOWS_MS = (2 * MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS)
# Trouble that came back this soon must be gone for longer, or it would open and resolve all day.
_RELAPSE_MS = HOUR_MS
_RELAPSE_QUIET_MS = 15 * MINUTE_MS
_ROLLED_BACK_MS = 5 * MINUTE_MS
_DECIDING_Z = 2.5
# Near enough to the baseline, in spreads: a little under what would open an incident.
_NORMAL_SPREADS = 5
_REVIEW_MS = 5 * MINUTE_MS
# One look could be under a wrong clock, or into a backlog of the spool.
_SILENT_LOOKS = 10


class _State(Enum):
    OVER = auto()
    ONGOING = auto()
    UNDECIDED = auto()
    SILENT = auto()


class Recovery:
    """Of one incident. What it remembers can be read again, so a restart loses nothing."""

    def __init__(self) -> None:
        self._baselines: dict[tuple[str, frozenset[tuple[str, str]]], Baseline | None] = {}
        self._reviewed_ms = 0
        self._allowed = 0.0  # by the daily and weekly rhythm
        self._silent_looks = 0

    def follow(self, traffic: Traffic, incident: Incident, others: list[Incident], now_ms: int) -> Incident:
        """The incident as it stands now."""
        finding, measure = incident.finding, MEASURES[incident.finding.measure]
        traffic = _apart_from(traffic, incident, others)
        review = not 0 <= now_ms - self._reviewed_ms < _REVIEW_MS
        if review:
            recent = Span(max(incident.started_ms, now_ms - _REVIEW_MS), now_ms + 1)
            self._allowed = rhythm(traffic, measure, finding.where, incident.base, recent)
            self._reviewed_ms = now_ms

        def shift_of(own: Finding, start_ms: int) -> tuple[Shift | None, bool]:
            baseline = self._baseline(traffic, incident, own)
            span = Span(max(incident.started_ms, start_ms), now_ms + 1)
            head = read_segment(traffic, span, MEASURES[own.measure], own.where)
            if baseline is None or head is None:
                return None, False
            return segment_shift(baseline, head, own.where), head.sample_rate < 1

        state = _State.SILENT
        for window_ms in _windows_ms(incident, others):
            shift, _ = shift_of(finding, now_ms - window_ms)
            state = _state(finding, shift, self._allowed)
            rolled_back = (
                state is _State.SILENT and "release" in finding.where and window_ms >= _ROLLED_BACK_MS
            )
            if state in (_State.OVER, _State.ONGOING) or (rolled_back and _gone(traffic, finding, now_ms)):
                break
        self._silent_looks = self._silent_looks + 1 if state is _State.SILENT else 0

        resolution: Resolution | None = None
        if state is _State.OVER and not any(
            _state(own, shift_of(own, now_ms - window_ms)[0], 0) is _State.ONGOING
            for own in incident.findings[1:]
        ):
            resolution = "recovered"
        elif self._silent_looks >= _SILENT_LOOKS:
            resolution = "no-traffic"
        elif state is not _State.SILENT and now_ms - incident.started_ms >= LASTING_MS:
            resolution = "lasting"
        if resolution:
            return replace(incident, resolved_ms=now_ms, resolution=resolution)
        if review and state is _State.ONGOING:
            so_far, sampled = shift_of(finding, incident.started_ms)
            if so_far:
                updated = make_finding(measure, so_far, finding.cause, sampled, finding.since_ms)
                return replace(incident, findings=(updated, *incident.findings[1:]))
        return incident

    def _baseline(self, traffic: Traffic, incident: Incident, finding: Finding) -> Baseline | None:
        measure, key = MEASURES[finding.measure], (finding.measure, frozenset(finding.where.items()))
        if self._baselines.get(key) is None:
            base = read_segment(traffic, incident.base, measure, without_release(finding.where))
            self._baselines[key] = Baseline(base) if base else None
        return self._baselines[key]


def _apart_from(traffic: Traffic, incident: Incident, others: list[Incident]) -> Traffic:
    """A wider incident at the same time is not left out, since that would leave nothing."""
    where = incident.finding.where.items()
    excluded = exclusions_of(others)
    return RemainingTraffic(
        traffic,
        [
            own
            for own in excluded
            if own.end_ms <= incident.opened_ms or not own.finding.where.items() <= where
        ],
    )


def _windows_ms(incident: Incident, others: list[Incident]) -> list[int]:
    relapse = any(
        own.resolved_ms is not None
        and own.resolution == "recovered"
        and incident.started_ms - own.resolved_ms < _RELAPSE_MS
        and (own.finding.measure, own.finding.where) == (incident.finding.measure, incident.finding.where)
        for own in others
    )
    return [window_ms for window_ms in _WINDOWS_MS if window_ms >= relapse * _RELAPSE_QUIET_MS]


def _state(finding: Finding, shift: Shift | None, allowed: float) -> _State:
    if shift is None:
        return _State.SILENT
    half = effect_between(finding.base, finding.head, shift.binary) / 2
    normal = _NORMAL_SPREADS * SHORT.spread(shift.binary)
    if shift.effect - allowed < normal and shift.z(allowed + half) < -_DECIDING_Z:
        return _State.OVER
    return _State.ONGOING if shift.z(allowed + min(half, normal)) > _DECIDING_Z else _State.UNDECIDED


def _gone(traffic: Traffic, finding: Finding, now_ms: int) -> bool:
    span = Span(now_ms - _ROLLED_BACK_MS, now_ms + 1)
    return read_segment(traffic, span, MEASURES[finding.measure], finding.where) is None
