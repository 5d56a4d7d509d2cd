"""One cause is one incident, which lasts for as long as any of its audiences is hit."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.measures import MEASURES, TRAFFIC
from rumline_aggregator.analysis.traffic import Traffic
from rumline_aggregator.incidents.detector import Detector
from rumline_aggregator.incidents.exclusions import RemainingTraffic
from rumline_aggregator.incidents.history import WEEKLY_LAGS
from rumline_aggregator.incidents.horizons import HORIZONS, Horizon
from rumline_aggregator.incidents.missing import follow_missing
from rumline_aggregator.incidents.model import Entry, EntryKind, Impact, Incident, Resolution, visitors_of
from rumline_aggregator.incidents.recovery import Recovery
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS

# How long after its end an incident still bears on a baseline.
MEMORY_MS = (max(WEEKLY_LAGS) + 1) * DAY_MS
MAX_OPEN_IMPACTS = 12  # of one incident

_QUIET_MS = 2 * MINUTE_MS
_QUIETS_A_BASE = 32  # what took hours or days to show is not over after two good minutes
# Trouble that came back this soon must be gone for longer, or it would open and close all day.
_RELAPSE_MS = HOUR_MS
_RELAPSE_QUIET_MS = 15 * MINUTE_MS
_AGAIN_MS = 7 * DAY_MS
_WORSE_FACTOR = 2
# Onsets are estimates. These far apart, they are the same moment, or may be.
_AT_ONCE_MS = 3 * MINUTE_MS
_NEAR_MS = 15 * MINUTE_MS
# An incident ends as the worst of its impacts did.
_RESOLUTIONS: tuple[Resolution, ...] = ("lasting", "no-traffic", "recovered")


class AppWatch:
    """It has no clock and no store of its own."""

    def __init__(self, app: str, up_since_ms: int = 0, horizons: Sequence[Horizon] = HORIZONS) -> None:
        """Before `up_since_ms` Rumline may have been away, so visitors who are missing then prove nothing."""
        self.app = app
        self._up_since_ms = up_since_ms
        self._detectors = [Detector(horizon) for horizon in horizons]
        self._recoveries: dict[tuple[str, int], Recovery] = {}

    def step(self, traffic: Traffic, known: Sequence[Incident], now_ms: int) -> list[Incident]:
        """`known` has the open incidents and those of the last `MEMORY_MS`. Gives the new and changed."""
        before = {incident.id: incident for incident in known}
        incidents = dict(before)
        open_ids = [incident.id for incident in known if incident.status == "open"]
        self._recoveries = {key: recovery for key, recovery in self._recoveries.items() if key[0] in open_ids}
        for key in open_ids:
            incidents[key] = self._followed(traffic, incidents[key], _impacts(incidents.values()), now_ms)
        for detector in self._detectors:
            for impact in detector.detect(traffic, _impacts(incidents.values()), self._up_since_ms, now_ms):
                same = next((i for i in incidents.values() if _same_cause(i, impact)), None)
                incident = _joined(same, impact) if same else self._opened(impact, incidents.values())
                incidents[incident.id] = incident
        return [incident for key, incident in incidents.items() if incident != before.get(key)]

    def _opened(self, impact: Impact, others: Collection[Incident]) -> Incident:
        key = repr((self.app, impact.found_ms, impact.measure, sorted(impact.where.items())))
        repeated = [
            other
            for other in others
            if other.ended_ms and impact.started_ms - other.ended_ms < _AGAIN_MS
            if any(map(impact.repeats, other.impacts))
        ]
        return Incident(
            hashlib.sha256(key.encode()).hexdigest()[:12],
            self.app,
            (impact,),
            (Entry("opened", impact.started_ms, impact.found_ms, (impact.finding,), impact.visitors),),
            again=max(repeated, key=lambda other: other.started_ms).id if repeated else None,
        )

    def _followed(self, traffic: Traffic, incident: Incident, known: list[Impact], now_ms: int) -> Incident:
        impacts, worsened = list(incident.impacts), []
        for place, impact in enumerate(incident.impacts):
            if impact.resolution is not None:
                continue
            others = [other for other in known if other is not impact]
            quiet_ms = _quiet_ms(impact, others)
            if impact.measure == TRAFFIC.name:
                impacts[place] = follow_missing(traffic, impact, others, quiet_ms, now_ms)
                continue
            recovery = self._recoveries.setdefault((incident.id, place), Recovery(impact))
            followed = recovery.follow(_apart_from(traffic, impact, others), impact, quiet_ms, now_ms)
            # Those who cannot reach the site at all have not stopped being hit.
            if followed.resolution != "no-traffic" or not any(_silences(other, impact) for other in others):
                impacts[place] = followed
            if recovery.latest and _is_worse(recovery.latest, incident.timeline):
                worsened.append(recovery.latest)
        incident = replace(incident, impacts=tuple(impacts))
        if not incident.open_impacts:
            return _closed(incident, now_ms)
        if worsened:
            incident = _noted(incident, "worsened", worsened[0].since_ms or now_ms, now_ms, worsened)
        if ended_ms := _narrowed_ms(incident):
            incident = _noted(incident, "narrowed", ended_ms, now_ms, incident.findings)
        return incident


def _impacts(incidents: Collection[Incident]) -> list[Impact]:
    return [impact for incident in incidents for impact in incident.impacts]


def _apart_from(traffic: Traffic, impact: Impact, others: Collection[Impact]) -> RemainingTraffic:
    """Wider trouble at the same time is not left out, since that would leave nothing."""
    return RemainingTraffic(
        traffic,
        [
            other
            for other in others
            if other.resolution != "lasting"
            and (not other.contains(impact) or (other.resolution and other.hit_until_ms <= impact.started_ms))
        ],
    )


def _silences(other: Impact, impact: Impact) -> bool:
    return other.measure == TRAFFIC.name and other.resolution is None and other.contains(impact)


def _quiet_ms(impact: Impact, others: Collection[Impact]) -> int:
    """For how long the trouble must be gone."""
    ends_ms = [other.ended_ms for other in others if other.ended_ms and impact.repeats(other)]
    relapse = any(0 <= impact.started_ms - ended_ms < _RELAPSE_MS for ended_ms in ends_ms)
    return max(_RELAPSE_QUIET_MS if relapse else _QUIET_MS, impact.base.length_ms // _QUIETS_A_BASE)


def _is_worse(latest: Finding, timeline: Sequence[Entry]) -> bool:
    """Than the timeline has said of this measure. Shares go by their size, and times by their rise."""

    def size(finding: Finding) -> float:
        return finding.head if MEASURES[finding.measure].binary else 1 + finding.change

    told = [size(f) for entry in timeline for f in entry.findings if f.measure == latest.measure]
    return bool(told) and size(latest) * (1 + latest.low) / (1 + latest.change) >= _WORSE_FACTOR * max(told)


def _narrowed_ms(incident: Incident) -> int | None:
    """When an audience recovered while others were clearly still hit, unless the timeline has that."""
    noted_ms = max((entry.at_ms for entry in incident.timeline if entry.kind == "narrowed"), default=0)
    still_hit = incident.open_impacts
    apart = [impact for impact in incident.impacts if not any(other.contains(impact) for other in still_hit)]
    ended_ms = max((impact.ended_ms or 0 for impact in apart), default=0)
    return ended_ms if noted_ms < ended_ms < max(i.hit_until_ms for i in still_hit) - _AT_ONCE_MS else None


def _closed(incident: Incident, now_ms: int) -> Incident:
    resolutions = {impact.resolution for impact in incident.impacts}
    closed = replace(
        incident, resolved_ms=now_ms, resolution=next(r for r in _RESOLUTIONS if r in resolutions)
    )
    return _noted(closed, "ended", closed.ended_ms or now_ms, now_ms, closed.findings)


def _noted(
    incident: Incident, kind: EntryKind, at_ms: int, now_ms: int, findings: Sequence[Finding]
) -> Incident:
    entry = Entry(kind, at_ms, now_ms, tuple(findings), visitors_of(incident.impacts))
    return replace(incident, timeline=(*incident.timeline, entry))


def _same_cause(incident: Incident, new: Impact) -> bool:
    def same(known: Impact) -> bool:
        first, second, apart_ms = known.finding, new.finding, abs(new.started_ms - known.started_ms)
        overlap = known.contains(new) or new.contains(known)
        if new.measure != known.measure:
            return overlap and apart_ms <= (_NEAR_MS if known.contains(new) else _AT_ONCE_MS)
        if first.target and second.target:
            return first.target == second.target or known.repeats(new)
        if first.stage and second.stage and first.stage != second.stage:
            return known.repeats(new)
        return overlap or (apart_ms <= _NEAR_MS and first.stage == second.stage)

    return any(map(same, incident.open_impacts))


def _joined(incident: Incident, new: Impact) -> Incident:
    around = [impact for impact in incident.open_impacts if impact.contains(new)]
    if (
        any(impact.measure == new.measure for impact in around)
        or len(incident.open_impacts) >= MAX_OPEN_IMPACTS
    ):
        return incident
    joined, last = replace(incident, impacts=(*incident.impacts, new)), incident.timeline[-1]
    if last.noticed_ms == new.found_ms and last.kind in ("opened", "spread"):
        # What one search finds is told as one. Nobody has seen this entry yet.
        earlier = replace(joined, timeline=incident.timeline[:-1])
        return _noted(
            earlier, last.kind, min(last.at_ms, new.started_ms), new.found_ms, [*last.findings, new.finding]
        )
    if around and new.measure != TRAFFIC.name:
        return joined
    return _noted(joined, "worsened" if around else "spread", new.started_ms, new.found_ms, [new.finding])
