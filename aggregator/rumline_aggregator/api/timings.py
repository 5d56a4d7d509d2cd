"""/api/summary and /api/series"""

from dataclasses import replace

from rumline_aggregator.api.answers.timings import GroupAnswer, SeriesAnswer, SummaryAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, Summary
from rumline_aggregator.query.visitor_counts import count_visitors
from rumline_aggregator.web.parameters import (
    GroupingParameters,
    Network,
    Span,
    Threshold,
    Whole,
    count_field,
    stepped,
)


class SummaryParameters(GroupingParameters):
    t: Threshold = None
    network: Network = "exclude"


class SeriesParameters(SummaryParameters):
    limit: Whole = count_field(20, 100)
    step: Span = None


def summary(context: Context, given: SummaryParameters) -> SummaryAnswer:
    found = _timings(context, given, given.grouped_query(context.clock()))
    visitors = count_visitors(context.engine(), found.query)
    groups = [GroupAnswer.of(group, visitors.get(tuple(group.key.values()))) for group in found.groups]
    return SummaryAnswer.of(found, groups=groups)


def series(context: Context, given: SeriesParameters) -> SeriesAnswer:
    query = given.grouped_query(context.clock())
    found = _timings(context, given, stepped(query, given.step or query.default_step_ms))
    return SeriesAnswer.of(found, points=[GroupAnswer.of(group) for group in found.groups])


def _timings(context: Context, given: SummaryParameters, query: Query) -> Summary[Group]:
    engine = context.engine()
    found = engine.timings(query, t_ms=given.t)
    if given.network == "exclude":
        return found
    whole = engine.timings(replace(query, whole_wait=True), t_ms=given.t)
    front_end = {tuple(group.key.items()): group for group in found.groups}
    groups = [
        replace(group, stages=staged.stages, network=staged.network)
        if (staged := front_end.get(tuple(group.key.items())))
        else group
        for group in whole.groups
    ]
    return replace(whole, groups=groups)
