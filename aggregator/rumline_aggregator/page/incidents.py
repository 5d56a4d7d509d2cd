"""The views of all incidents, and of one with its timeline, its events and its messages."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import MAX_INCIDENTS, find_incident, scan_incidents
from rumline_aggregator.notifications.answers import MessageAnswer
from rumline_aggregator.notifications.deliveries import read_deliveries
from rumline_aggregator.notifications.destinations import Destinations
from rumline_aggregator.notifications.handling import read_handling
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.page.address import PagedParameters, UnfilteredParameters, pairs
from rumline_aggregator.page.incident_chart import read_chart
from rumline_aggregator.page.rendering import undated
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.slow import ExplainedEvent, latest_events, read_event_list
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.vitals import VITALS
from rumline_core.store import QueryLimitError

_PAGE_SIZE = 25
_EVENTS = 10
_RECENT_EVENTS = 500
# By measure: which events show it, in SQL and in words.
_OUTCOMES = {
    "errors": ("outcome IN ('error', 'timeout')", "the latest that failed"),
    "abandoned": ("outcome = 'aborted'", "the latest that were given up"),
}


class _Events(NamedTuple):
    listed: list[ExplainedEvent]
    caption: str


class IncidentParameters(UnfilteredParameters):
    incident: str = ""


def read_all(page: PageRequest) -> Values:
    store, app, number = page.context.store, page.text("app") or None, PagedParameters.of(page.given).page
    wanted = (incident for incident in scan_incidents(store, app) if incident.may_hit(page.filters))
    found = list(islice(wanted, MAX_INCIDENTS))
    ended = [incident for incident in found if incident.status != "open"]
    offset, mutes = (number - 1) * _PAGE_SIZE, read_mutes(store, page.now_ms, app)
    destinations = Destinations(page.context.settings)
    return {
        "open": read_handling(store, [incident for incident in found if incident.status == "open"], mutes),
        "history": read_handling(store, ended[offset : offset + _PAGE_SIZE], ()),
        "mutes": mutes,
        "mute_scope": pairs({"app": page.app, **page.filters}),
        "number": number,
        "offset": offset,
        "has_next": len(ended) > offset + _PAGE_SIZE,
        "is_cut": next(wanted, None) is not None,
        "has_destinations": bool(destinations.of(page.app) if page.app else destinations),
    }


def read_one(page: PageRequest) -> Values:
    store = page.context.store
    if (incident := find_incident(store, page.text("incident"))) is None:
        return {"handling": None}
    [handling] = read_handling(store, [incident], read_mutes(store, page.now_ms))
    messages: dict[str, list[MessageAnswer]] = {}  # by their text
    for message in map(MessageAnswer.of, read_deliveries(store, [incident.id])):
        messages.setdefault(message.text, []).append(message)
    values = {
        "handling": handling,
        "timeline": [
            (entry, incident.entry_sentence(replace(entry, findings=tuple(map(undated, entry.findings)))))
            for entry in incident.timeline
        ],
        "messages": messages,
    }
    try:
        return values | {"chart": read_chart(page, incident), "events": _events(page, incident)}
    except QueryLimitError:  # which must not keep anybody from acknowledging it
        return values | {"chart": None, "events": None}


def _events(page: PageRequest, incident: Incident) -> _Events:
    finding, end_ms = incident.finding, incident.ended_ms or incident.resolved_ms or page.now_ms
    filters = {dimension: (value,) for dimension, value in finding.where.items()}
    query = Query(TIMINGS, (incident.app,), incident.started_ms, end_ms + 1, filters)
    if finding.measure in _OUTCOMES:
        condition, caption = _OUTCOMES[finding.measure]
        return _Events(latest_events(page.engine, query, condition, _EVENTS), caption)
    if (stage := finding.stage) and finding.measure not in VITALS:
        # The longest waits would be timeouts and stray events, whose time is in some other stage.
        def stage_ms(event: ExplainedEvent) -> int:
            return (event.network if finding.measure == "network" else event.stages).get(stage, 0)

        recent = latest_events(page.engine, query, "outcome = 'ok'", _RECENT_EVENTS)
        if longest := sorted(filter(stage_ms, recent), key=stage_ms, reverse=True)[:_EVENTS]:
            return _Events(longest, f"of the latest {len(recent)}, those that spent longest in {stage}")
    longest = read_event_list(page.engine, query, "longest", "slowest", _EVENTS).events
    return _Events(longest, "the longest waits of those who were hit")


def _in_its_app(page: PageRequest) -> PageRequest:
    incident = find_incident(page.context.store, page.text("incident"))
    return replace(page, given={**page.given, "app": (incident.app,)}) if incident else page


INCIDENTS = View(
    "incidents",
    "Incidents",
    "incidents.html",
    read_all,
    PagedParameters,
    None,
    for_all_apps=True,
    shows_present=True,
)
INCIDENT = View(
    "incident",
    "Incident",
    "incident.html",
    read_one,
    IncidentParameters,
    None,
    parent=INCIDENTS,
    complete=_in_its_app,
    for_all_apps=True,
    shows_present=True,
)
