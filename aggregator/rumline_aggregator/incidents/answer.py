"""An incident as the API and webhooks spell it."""

from typing import Self

from rumline_aggregator.answers import Answer, Share, Time
from rumline_aggregator.answers.findings import FindingAnswer
from rumline_aggregator.incidents.model import EntryKind, Incident, Resolution, Status


class EntryAnswer(Answer):
    kind: EntryKind
    at: Time
    noticed: Time
    visitors: int
    findings: list[FindingAnswer]
    text: str


class IncidentAnswer(FindingAnswer):
    """Its widest finding, with the incident's own `visitors` and `text`."""

    id: str
    app: str
    url: str
    status: Status
    resolution: Resolution | None
    started: Time
    opened: Time
    ended: Time | None
    resolved: Time | None
    peak: Share
    again: str | None
    related: list[FindingAnswer]
    timeline: list[EntryAnswer]

    @classmethod
    def of(cls, incident: Incident, admin_url: str, **more: object) -> Self:
        """`more` has the fields that a subclass adds."""
        first, *related = (finding.answer() for finding in incident.findings)
        timeline = [
            EntryAnswer(
                kind=entry.kind,
                at=entry.at_ms,
                noticed=entry.noticed_ms,
                visitors=entry.visitors,
                findings=[finding.answer() for finding in entry.findings],
                text=incident.entry_sentence(entry),
            )
            for entry in incident.timeline
        ]
        return cls.model_validate(
            {
                **dict(first),
                "id": incident.id,
                "app": incident.app,
                "url": incident.url(admin_url),
                "status": incident.status,
                "resolution": incident.resolution,
                "started": incident.started_ms,
                "opened": incident.opened_ms,
                "ended": incident.ended_ms,
                "resolved": incident.resolved_ms,
                "peak": incident.peak,
                "again": incident.again,
                "visitors": incident.visitors,
                "text": incident.text,
                "related": related,
                "timeline": timeline,
                **more,
            }
        )
