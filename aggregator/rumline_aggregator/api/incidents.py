"""/api/incidents"""

from typing import Literal

from pydantic import Field

from rumline_aggregator.answers import Answer
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.answer import IncidentAnswer
from rumline_aggregator.incidents.storage import MAX_INCIDENTS, read_incidents
from rumline_aggregator.web.parameters import QueryParameters, Whole, count_field


class IncidentParameters(QueryParameters):
    app: str = ""
    status: Literal["open", "resolved"] | None = Field(None, description="open or resolved")
    limit: Whole = count_field(100, MAX_INCIDENTS)


class IncidentsAnswer(Answer):
    incidents: list[IncidentAnswer]


def incidents(context: Context, given: IncidentParameters) -> IncidentsAnswer:
    start_ms, end_ms = given.range_ms(context.clock()) if given.has_range else (0, None)
    found = read_incidents(context.store, given.app or None, start_ms, end_ms)
    wanted = [i for i in found if given.status in (None, i.status) and i.may_hit(given.filters)]
    return IncidentsAnswer(incidents=[IncidentAnswer.of(i, context.admin_url) for i in wanted[: given.limit]])
