"""/api/incidents, /api/incident and /api/acknowledgements"""

from itertools import islice
from typing import Literal

from pydantic import Field

from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import MAX_INCIDENTS, scan_incidents
from rumline_aggregator.notifications.answers import (
    HandledIncident,
    IncidentDetail,
    IncidentsAnswer,
    MessageAnswer,
)
from rumline_aggregator.notifications.deliveries import read_deliveries
from rumline_aggregator.notifications.handling import read_handling
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.web.on_call import AcknowledgeParameters, acknowledge_incident, known_incident
from rumline_aggregator.web.parameters import Parameters, QueryParameters, Whole, count_field


class IncidentsParameters(QueryParameters):
    app: str = ""
    status: Literal["open", "resolved"] | None = Field(None, description="open or resolved")
    limit: Whole = count_field(100, MAX_INCIDENTS)


class IncidentParameters(Parameters):
    id: str


def incidents(context: Context, given: IncidentsParameters) -> IncidentsAnswer:
    start_ms, end_ms = given.range_ms(context.clock()) if given.has_range else (0, None)
    wanted = (
        incident
        for incident in scan_incidents(
            context.store, given.app or None, start_ms, end_ms, given.status == "open"
        )
        if given.status in (None, incident.status) and incident.may_hit(given.filters)
    )
    found = list(islice(wanted, given.limit + 1))
    return IncidentsAnswer(incidents=_answers(context, found[: given.limit]), more=len(found) > given.limit)


def incident(context: Context, given: IncidentParameters) -> IncidentDetail:
    [answer] = _answers(context, [known_incident(context, given.id)])
    messages = [MessageAnswer.of(delivery) for delivery in read_deliveries(context.store, [given.id])]
    return IncidentDetail(**dict(answer), messages=messages)


def acknowledge(context: Context, given: AcknowledgeParameters) -> HandledIncident:
    return _answers(context, [acknowledge_incident(context, given)])[0]


def _answers(context: Context, found: list[Incident]) -> list[HandledIncident]:
    mutes = read_mutes(context.store, context.clock())
    return [handling.answer(context.admin_url) for handling in read_handling(context.store, found, mutes)]
