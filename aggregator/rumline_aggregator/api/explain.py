"""/api/explain"""

from pydantic import Field

from rumline_aggregator.answers.findings import ExplanationAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query import explain as explaining
from rumline_aggregator.web.parameters import QueryParameters, Time
from rumline_core.errors import InputError


class ExplainParameters(QueryParameters):
    base_from: Time = Field(None)
    base_to: Time = Field(None)


def explain(context: Context, given: ExplainParameters) -> ExplanationAnswer:
    query = given.query(context.clock())
    base = explaining.default_base(query.start_ms, query.end_ms, given.base_to)
    if given.base_from is not None:
        if given.base_from >= base.end_ms:
            raise InputError(f"base_from must be before {'from' if given.base_to is None else 'base_to'}")
        base = base._replace(start_ms=given.base_from)
    is_chosen = (given.base_from, given.base_to) != (None, None)
    found = explaining.explain(context.engine(), query, base if is_chosen else None)
    findings = [finding.answer() for finding in found.findings]
    return ExplanationAnswer.model_validate(
        vars(query) | vars(found) | {"app": given.app, "findings": findings}
    )
