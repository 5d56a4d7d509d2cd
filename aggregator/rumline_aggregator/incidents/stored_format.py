"""An incident as the JSON that the store holds. The names here are a stored format, and never change."""

import json
from dataclasses import replace
from typing import Any

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Target, TimeRange
from rumline_aggregator.incidents.model import Entry, Impact, Incident

Json = dict[str, Any]


def encode(incident: Incident) -> str:
    return json.dumps(
        {
            "id": incident.id,
            "app": incident.app,
            "impacts": [
                {
                    "finding": _encode_finding(impact.finding),
                    "base_ms": impact.base,
                    "started_ms": impact.started_ms,
                    "found_ms": impact.found_ms,
                    "hit_until_ms": impact.hit_until_ms,
                    "visitors": impact.visitors,
                    "peak": impact.peak,
                    "peak_low": impact.peak_low,
                    "resolution": impact.resolution,
                }
                for impact in incident.impacts
            ],
            "timeline": [
                {
                    "kind": entry.kind,
                    "at_ms": entry.at_ms,
                    "noticed_ms": entry.noticed_ms,
                    "findings": [_encode_finding(finding) for finding in entry.findings],
                    "visitors": entry.visitors,
                }
                for entry in incident.timeline
            ],
            "resolved_ms": incident.resolved_ms,
            "resolution": incident.resolution,
            "again": incident.again,
        },
        ensure_ascii=False,  # a deletion looks for names in this text
    )


def decode(text: str) -> Incident:
    stored = json.loads(text)
    if "impacts" not in stored:
        return _decode_first_format(stored)
    return Incident(
        id=stored["id"],
        app=stored["app"],
        impacts=tuple(
            Impact(
                finding=_decode_finding(impact["finding"]),
                base=TimeRange(*impact["base_ms"]),
                started_ms=impact["started_ms"],
                found_ms=impact["found_ms"],
                hit_until_ms=impact["hit_until_ms"],
                visitors=impact["visitors"],
                peak=impact["peak"],
                peak_low=impact["peak_low"],
                resolution=impact["resolution"],
            )
            for impact in stored["impacts"]
        ),
        timeline=tuple(
            Entry(
                kind=entry["kind"],
                at_ms=entry["at_ms"],
                noticed_ms=entry["noticed_ms"],
                findings=tuple(map(_decode_finding, entry["findings"])),
                visitors=entry["visitors"],
            )
            for entry in stored["timeline"]
        ),
        resolved_ms=stored["resolved_ms"],
        resolution=stored["resolution"],
        again=stored["again"],
    )


def _decode_first_format(stored: Json) -> Incident:
    """It has one start for all findings, counts visits, and knows no end but when it was closed."""
    findings = [_decode_finding({"visitors": finding["visits"], **finding}) for finding in stored["findings"]]
    base = TimeRange(stored["base_start_ms"], stored["base_end_ms"])
    incident = Incident.of(
        stored["id"], stored["app"], findings, base, stored["started_ms"], stored["opened_ms"]
    )
    if (resolved_ms := stored["resolved_ms"]) is None:
        return incident
    impacts = (
        replace(i, hit_until_ms=resolved_ms, resolution=stored["resolution"]) for i in incident.impacts
    )
    return replace(
        incident,
        impacts=tuple(impacts),
        timeline=(
            *incident.timeline,
            Entry("ended", resolved_ms, resolved_ms, tuple(findings), incident.visitors),
        ),
        resolved_ms=resolved_ms,
        resolution=stored["resolution"],
    )


def _encode_finding(finding: Finding) -> Json:
    return {
        "measure": finding.measure,
        "where": finding.where,
        "stage": finding.stage,
        "target": finding.target and {"type": finding.target.type, "target": finding.target.target},
        "change": finding.change,
        "low": finding.low,
        "high": finding.high,
        "events": finding.events,
        "visitors": finding.visitors,
        "visits": finding.visits,
        "base": finding.base,
        "head": finding.head,
        "release": finding.release,
        "since_ms": finding.since_ms,
        "sampled": finding.sampled,
    }


def _decode_finding(stored: Json) -> Finding:
    return Finding(
        measure=stored["measure"],
        where=stored["where"],
        stage=stored["stage"],
        target=stored["target"] and Target(stored["target"]["type"], stored["target"]["target"]),
        change=stored["change"],
        low=stored["low"],
        high=stored["high"],
        events=stored["events"],
        visitors=stored["visitors"],
        visits=stored["visits"],
        base=stored["base"],
        head=stored["head"],
        release=stored["release"],
        since_ms=stored["since_ms"],
        sampled=stored["sampled"],
    )
