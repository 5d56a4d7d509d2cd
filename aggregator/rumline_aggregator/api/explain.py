"""/api/explain"""

from dataclasses import asdict
from typing import Any

from pydantic import Field

from rumline_aggregator.compare import explain as explaining
from rumline_aggregator.context import Context
from rumline_aggregator.web.parameters import QueryParameters, Time
from rumline_core.clock import format_time
from rumline_core.errors import InputError

_DIGITS = 4


class ExplainParameters(QueryParameters):
    base_from: Time = Field(None)
    base_to: Time = Field(None)


def explain(context: Context, given: ExplainParameters) -> dict[str, Any]:
    query = given.query(context.clock())
    base = explaining.default_base(query.start_ms, query.end_ms, given.base_to)
    if given.base_from is not None:
        if given.base_from >= base.end_ms:
            raise InputError(f"base_from must be before {'from' if given.base_to is None else 'base_to'}")
        base = base._replace(start_ms=given.base_from)
    found = explaining.explain(context.engine(), query, base)
    return {
        "app": given.app,
        "from": format_time(query.start_ms),
        "to": format_time(query.end_ms),
        "base_from": format_time(base.start_ms),
        "base_to": format_time(base.end_ms),
        "findings": [finding.document() for finding in found.findings],
        "names": [
            asdict(own) | {field: round(getattr(own, field), _DIGITS) for field in ("change", "low", "high")}
            for own in found.names
        ],
        "compared": found.compared,
        "sampled": found.sampled,
        "notes": found.notes,
    }
