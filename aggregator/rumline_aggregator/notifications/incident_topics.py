"""What is told about an incident: that it has opened, spread or worsened, and how it has ended."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Entry, Incident
from rumline_aggregator.incidents.storage import read_incidents
from rumline_aggregator.notifications.deliveries import RETRY_MS
from rumline_aggregator.notifications.handling import Handling, read_handling
from rumline_aggregator.notifications.message import Message, Step
from rumline_aggregator.notifications.mutes import Mute
from rumline_aggregator.notifications.quoting import Quote
from rumline_aggregator.notifications.topic import Topic
from rumline_core.reports.model import Report, Text, Tone
from rumline_core.reports.numbers import counted

_UPDATE_TITLES = {"spread": "Incident spreading", "worsened": "Incident worsening"}
_CLOSING_TITLES = {
    "recovered": "Resolved",
    "lasting": "Closed without recovery",
    "no-traffic": "Closed for lack of traffic",
}


def incident_topics(context: Context, mutes: Sequence[Mute], now_ms: int) -> list[Topic]:
    incidents = read_incidents(context.store, start_ms=now_ms - RETRY_MS)
    return [
        incident_topic(handling, context.admin_url, context.settings.zone)
        for handling in read_handling(
            context.store, sorted(incidents, key=lambda each: each.opened_ms), mutes
        )
    ]


def incident_topic(handling: Handling, admin_url: str, zone: tzinfo) -> Topic:
    incident = handling.incident
    updates = [entry for entry in incident.timeline if entry.kind in _UPDATE_TITLES]
    # One that was over before it could be announced is still announced as open, and then closed.
    timeline = tuple(entry for entry in incident.timeline if entry.kind != "ended")
    while_open = replace(incident, timeline=timeline, resolved_ms=None, resolution=None)

    def message(step: Step, status: str, event: str, title: str, tone: Tone = "bad") -> Message:
        told = incident if step == "close" else while_open

        def write(quote: Quote) -> Report:
            findings = _news_first(updates[-1], told) if step == "update" else told.findings
            first, *others = (finding.sentence(quote, zone) for finding in findings)
            if event == "spread" and not findings[0].where:
                first = f"It now hits everyone. {first}"
            hit = counted(told.visitors, "visitor")
            if step == "close":
                headline, lines = f"{told.ending} It hit {hit}.", [f"It was: {first}", *others]
            else:
                again = ["This has happened before, within a week."] if told.again else []
                headline, lines = f"{first} It has hit {hit} so far.", [*others, *again]
            return Report(f"{title} in {quote(told.app)}", Text(headline), list(map(Text, lines)))

        def fields() -> dict[str, object]:
            return {**replace(handling, incident=told).answer(admin_url).as_json(), "event": event}

        return Message("incident", told.app, told.id, step, status, tone, told.url(admin_url), write, fields)

    topic = Topic(
        message("open", "open", "opened", "Incident"), len(updates), muted=handling.mute is not None
    )
    if updates:
        kind = updates[-1].kind
        topic = replace(topic, update=message("update", f"update-{len(updates)}", kind, _UPDATE_TITLES[kind]))
    if handling.acknowledgement:
        topic = replace(
            topic, acknowledgement=message("acknowledge", "acknowledged", "acknowledged", "Acknowledged")
        )
    if incident.resolution:
        tone: Tone = "good" if incident.resolution == "recovered" else "warning"
        closing = message("close", "resolved", "ended", _CLOSING_TITLES[incident.resolution], tone)
        topic = replace(topic, closing=closing)
    return topic


def _news_first(entry: Entry, incident: Incident) -> list[Finding]:
    news = [(finding.measure, finding.where) for finding in entry.findings]
    others = [finding for finding in incident.findings if (finding.measure, finding.where) not in news]
    return [*entry.findings, *others]
