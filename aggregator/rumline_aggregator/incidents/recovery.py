"""Following an open incident until it is over."""

from dataclasses import replace
from enum import Enum, auto

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.findings import Finding, make_finding
from rumline_aggregator.analysis.labels import without_release
from rumline_aggregator.analysis.measures import MEASURES
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.shifts import MIN_VISITORS, Shift
from rumline_aggregator.analysis.timing import start_of_latest_ms
from rumline_aggregator.analysis.traffic import TimeRange, Traffic
from rumline_aggregator.incidents.detector import SHORT
from rumline_aggregator.incidents.exclusions import RemainingTraffic, exclusions_of
from rumline_aggregator.incidents.history import Rhythms, read_segment, segment_shift
from rumline_aggregator.incidents.model import Incident, Resolution
from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.model.dimensions import RELEASE

LASTING_MS = 6 * HOUR_MS

_QUIET_MS = 2 * MINUTE_MS  # for which trouble must be gone
# What is read: the second only if the first has too few visits to decide.
_WINDOWS_MS = (5 * MINUTE_MS, HOUR_MS)
# Trouble that came back this soon must be gone for longer, or it would open and resolve all day.
_RELAPSE_MS = HOUR_MS
_RELAPSE_QUIET_MS = 15 * MINUTE_MS
_DECIDING_Z = 2.5
# Near enough to the baseline, in spreads: a little under what would open an incident.
_NORMAL_SPREADS = 5
_REVIEW_MS = 5 * MINUTE_MS  # between updates of an open incident's figures
# Once the effect is under this share of what it was, the rest may be the daily or weekly rhythm.
_FALLEN_SHARE = 0.6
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
        self._baselines: dict[tuple[str, frozenset[tuple[str, str]]], Baseline] = {}
        self._reviewed_ms = 0
        self._rhythms = Rhythms()
        self._silent_looks = 0

    def follow(self, traffic: Traffic, incident: Incident, others: list[Incident], now_ms: int) -> Incident:
        """The incident as it stands now."""
        finding = incident.finding
        traffic = _apart_from(traffic, incident, others)
        quiet_ms = _RELAPSE_QUIET_MS if _is_relapse(incident, others) else _QUIET_MS
        state = self._latest_state(traffic, incident, quiet_ms, now_ms)
        self._silent_looks = self._silent_looks + 1 if state is _State.SILENT else 0

        def still_hit(other: Finding) -> bool:
            events = _read(traffic, other, _since(incident, now_ms - quiet_ms, now_ms))
            return _state(other, self._shift(traffic, incident, other, events), 0) is _State.ONGOING

        resolution: Resolution | None = None
        if state is _State.OVER and not any(map(still_hit, incident.findings[1:])):
            resolution = "recovered"
        elif self._silent_looks >= _SILENT_LOOKS:
            resolution = "no-traffic"
        elif state is not _State.SILENT and now_ms - incident.started_ms >= LASTING_MS:
            resolution = "lasting"
        if resolution:
            return replace(incident, resolved_ms=now_ms, resolution=resolution)
        if state is _State.ONGOING and not 0 <= now_ms - self._reviewed_ms < _REVIEW_MS:
            self._reviewed_ms = now_ms
            events = _read(traffic, finding, _since(incident, 0, now_ms))
            if events and (so_far := self._shift(traffic, incident, finding, events)):
                updated = make_finding(so_far, finding.cause, events.sample_rate < 1, finding.since_ms)
                return replace(incident, findings=(updated, *incident.findings[1:]))
        return incident

    def _latest_state(self, traffic: Traffic, incident: Incident, quiet_ms: int, now_ms: int) -> _State:
        """By the quiet time, and as many visits before it as it takes to decide."""
        finding, state = incident.finding, _State.SILENT
        for window_ms in _WINDOWS_MS:
            events = _read(traffic, finding, _since(incident, now_ms - max(window_ms, quiet_ms), now_ms))
            if events is None:
                if RELEASE.name in finding.where:  # it was rolled back
                    break
                continue
            visits = MIN_VISITORS
            while True:
                latest = events.times_ms >= min(now_ms - quiet_ms, start_of_latest_ms(events, visits))
                shift = self._shift(traffic, incident, finding, events.only(latest))
                state = _state(finding, shift, 0)
                if (
                    shift
                    and state is _State.ONGOING
                    and shift.effect < _FALLEN_SHARE * _effect(finding, shift)
                ):
                    recent = _since(incident, now_ms - window_ms, now_ms)
                    usual = self._rhythms.effect(
                        traffic, MEASURES[finding.measure], finding.where, incident.base, recent
                    )
                    state = _state(finding, shift, usual)
                if state in (_State.OVER, _State.ONGOING):
                    return state
                if latest.all():
                    break
                visits = 2 * max(visits, round(events.visitor_shares[latest].sum()))
        return state

    def _shift(
        self, traffic: Traffic, incident: Incident, finding: Finding, events: Observations | None
    ) -> Shift | None:
        key = finding.measure, frozenset(finding.where.items())
        if key not in self._baselines:
            base = read_segment(
                traffic, incident.base, MEASURES[finding.measure], without_release(finding.where)
            )
            if base is None:
                return None
            self._baselines[key] = Baseline(base)
        return segment_shift(self._baselines[key], events, finding.where)


def _since(incident: Incident, start_ms: int, now_ms: int) -> TimeRange:
    return TimeRange(max(incident.started_ms, start_ms), now_ms + 1)


def _read(traffic: Traffic, finding: Finding, span: TimeRange) -> Observations | None:
    return read_segment(traffic, span, MEASURES[finding.measure], finding.where)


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


def _is_relapse(incident: Incident, others: list[Incident]) -> bool:
    return any(
        own.resolved_ms is not None
        and own.resolution == "recovered"
        and incident.started_ms - own.resolved_ms < _RELAPSE_MS
        and (own.finding.measure, own.finding.where) == (incident.finding.measure, incident.finding.where)
        for own in others
    )


def _effect(finding: Finding, like: Shift) -> float:
    return like.measure.effect(finding.base, finding.head)


def _state(finding: Finding, shift: Shift | None, allowed: float) -> _State:
    if shift is None:
        return _State.SILENT
    half = _effect(finding, shift) / 2
    normal = _NORMAL_SPREADS * SHORT.spread(shift.measure.binary)
    if shift.effect - allowed < normal and shift.z(allowed + half) < -_DECIDING_Z:
        return _State.OVER
    return _State.ONGOING if shift.z(allowed + min(half, normal)) > _DECIDING_Z else _State.UNDECIDED
