"""/api/incidents"""

from typing import Any, Literal

from pydantic import Field

from rumline_aggregator.context import Context
from rumline_aggregator.incidents.storage import MAX_INCIDENTS, read_incidents
from rumline_aggregator.web.parameters import QueryParameters, Whole, count_field


class IncidentParameters(QueryParameters):
    app: str = ""
    status: Literal["open", "resolved"] | None = Field(None, description="open or resolved")
    limit: Whole = count_field(100, MAX_INCIDENTS)


def incidents(context: Context, given: IncidentParameters) -> dict[str, Any]:
    start_ms, end_ms = given.range_ms(context.clock()) if given.has_range else (0, None)
    found = read_incidents(context.store, given.app or None, start_ms, end_ms)
    wanted = [own for own in found if given.status in (None, own.status) and own.may_hit(given.filters)]
    return {"incidents": [own.document(context.admin_url) for own in wanted[: given.limit]]}
