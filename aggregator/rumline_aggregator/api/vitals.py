"""/api/vitals and /api/vitals/opportunities"""

from rumline_aggregator.api.answers.vitals import VitalOpportunitiesAnswer, VitalsAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.vital_opportunities import read_vital_opportunities
from rumline_aggregator.web.parameters import GroupingParameters, QueryParameters, Whole, count_field
from rumline_core.model.datasets import WEB_VITALS


class VitalParameters(GroupingParameters):
    dataset = WEB_VITALS


class VitalOpportunityParameters(QueryParameters):
    dataset = WEB_VITALS

    limit: Whole = count_field(20, 100)


def vitals(context: Context, given: VitalParameters) -> VitalsAnswer:
    query = given.grouped_query(context.clock())
    found = context.engine().vitals(query, [(), query.group_by])
    overall = found.by()[0].vitals if found.groups else {}
    return VitalsAnswer.of(found, vitals=overall, groups=found.by(*query.group_by) if given.by else None)


def opportunities(context: Context, given: VitalOpportunityParameters) -> VitalOpportunitiesAnswer:
    found = read_vital_opportunities(context.engine(), given.query(context.clock()), given.limit)
    return VitalOpportunitiesAnswer.of(
        found.summary, verdicts=found.verdicts, opportunities=found.summary.groups, more=found.more
    )
