"""From detections to incidents: one cause is one incident, opened once and resolved once."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Traffic
from rumline_aggregator.incidents.detector import LONG, SHORT, Detection, Detector
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.recovery import Recovery
from rumline_core.clock import MINUTE_MS

# How long after its end an incident still bears on a baseline.
MEMORY_MS = 2 * (LONG.base_ms + LONG.head_ms)
MAX_FINDINGS = 8

# Onsets are estimates. These far apart, they are the same moment, or may be.
_AT_ONCE_MS = 3 * MINUTE_MS
_NEAR_MS = 15 * MINUTE_MS


class AppWatch:
    """It has no clock and no store of its own."""

    def __init__(self, app: str) -> None:
        self._app = app
        self._detectors = [Detector(SHORT), Detector(LONG)]
        self._recoveries: dict[str, Recovery] = {}

    def step(self, traffic: Traffic, known: Sequence[Incident], now_ms: int) -> list[Incident]:
        """`known` has the open incidents and those of the last `MEMORY_MS`. Gives the new and changed."""
        incidents = {own.id: own for own in known}
        self._recoveries = {
            own.id: self._recoveries.get(own.id) or Recovery() for own in known if own.status == "open"
        }
        for key, recovery in self._recoveries.items():
            others = [own for own in incidents.values() if own.id != key]
            incidents[key] = recovery.follow(traffic, incidents[key], others, now_ms)
        for detector in self._detectors:
            for detection in detector.detect(traffic, list(incidents.values()), now_ms):
                same = (
                    own for own in incidents.values() if own.status == "open" and _same_cause(own, detection)
                )
                earlier = next(same, None)
                incident = _joined(earlier, detection) if earlier else self._opened(detection, now_ms)
                incidents[incident.id] = incident
        return [own for own in incidents.values() if own not in known]

    def _opened(self, detection: Detection, now_ms: int) -> Incident:
        finding = detection.finding
        key = repr((self._app, now_ms, finding.measure, sorted(finding.where.items())))
        return Incident(
            hashlib.sha256(key.encode()).hexdigest()[:12],
            self._app,
            (finding,),
            *detection.base,
            detection.started_ms,
            now_ms,
        )


def _same_cause(incident: Incident, detection: Detection) -> bool:
    new, apart_ms = detection.finding, abs(detection.started_ms - incident.started_ms)
    for known in incident.findings:
        within, around = _within(new, known), _within(known, new)
        if new.measure != known.measure:
            same = (within and apart_ms <= _NEAR_MS) or (around and apart_ms <= _AT_ONCE_MS)
        elif new.target and known.target:
            same = new.target == known.target
        else:
            unknown_stage = None in (new.stage, known.stage) and (within or around)
            same = apart_ms <= _NEAR_MS and (new.stage == known.stage or unknown_stage)
        if same or (new.measure == known.measure and within):
            return True
    return False


def _joined(incident: Incident, detection: Detection) -> Incident:
    """A wider finding takes the place of those that it contains."""
    new = detection.finding
    if any(new.measure == own.measure and _within(new, own) for own in incident.findings):
        return incident
    findings = [new if new.measure == own.measure and _within(own, new) else own for own in incident.findings]
    distinct = [own for place, own in enumerate([*findings, new]) if own not in findings[:place]]
    return replace(incident, findings=tuple(distinct[:MAX_FINDINGS]))


def _within(narrow: Finding, wide: Finding) -> bool:
    return wide.where.items() <= narrow.where.items()
