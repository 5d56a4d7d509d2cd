"""/api/attribution and /api/opportunities"""

from dataclasses import replace

from rumline_aggregator.api.answers.attribution import AttributionAnswer, OpportunitiesAnswer, TargetAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.attribution import MAX_TARGETS, TargetFigures, read_phases, read_targets
from rumline_aggregator.query.opportunities import DEFAULT_SPEEDUP, read_opportunities
from rumline_aggregator.query.query import MAX_GROUPS, TIME
from rumline_aggregator.web.parameters import (
    Flag,
    QueryParameters,
    Span,
    Threshold,
    Whole,
    count_field,
    parse_grouping,
    stepped,
)
from rumline_aggregator.web.target_parameters import Speedup, TargetParameters
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.vitals import VITALS, Vital
from rumline_core.text import quoted


class AttributionParameters(TargetParameters, QueryParameters):
    metric: str | None = None
    by: str = ""
    step: Span = None
    limit: Whole = count_field(MAX_TARGETS, MAX_GROUPS)
    exact: Flag = False

    @property
    def vital(self) -> Vital | None:
        if self.metric and self.metric.upper() not in VITALS:
            raise InputError(f"metric must be one of {', '.join(VITALS)}, not {quoted(self.metric)}")
        if self.metric and self.network == "include":
            raise InputError("network=include is for timings; a vital has the network in its phase ttfb")
        return VITALS[self.metric.upper()] if self.metric else None


class OpportunityParameters(TargetParameters, QueryParameters):
    speedup: Speedup = DEFAULT_SPEEDUP
    t: Threshold = None
    limit: Whole = count_field(MAX_TARGETS, MAX_GROUPS)
    exact: Flag = False


def attribution(context: Context, given: AttributionParameters) -> AttributionAnswer:
    vital, engine = given.vital, context.engine()
    dataset = WEB_VITALS if vital else TIMINGS
    by = parse_grouping(given.by, dataset, "stage")
    query = replace(given.query(context.clock()), dataset=dataset, exact=given.exact)
    grouped = query.by(*(name for name in by if name != "stage"))
    if given.step:
        grouped = stepped(grouped, given.step)
    found = read_targets(engine, grouped, given.selection(), vital, by_stage="stage" in by, limit=given.limit)
    phases_ms = None
    if vital:
        phases_ms = next((group.phases_ms for group in read_phases(engine, query, vital).groups), {})
    unit = "" if vital and not vital.unit else "_ms"
    return AttributionAnswer.of(
        found, targets=[_target(one, unit) for one in found.groups], phases_ms=phases_ms
    )


def opportunities(context: Context, given: OpportunityParameters) -> OpportunitiesAnswer:
    query = replace(given.query(context.clock()), exact=given.exact)
    found = read_opportunities(
        context.engine(), query, given.selection(), given.speedup, t_ms=given.t, limit=given.limit
    )
    return OpportunitiesAnswer.of(
        found.summary,
        speedup=found.speedup,
        apdex=found.apdex,
        opportunities=found.summary.groups,
        more=found.more,
    )


def _target(figures: TargetFigures, unit: str) -> TargetAnswer:
    fields = vars(figures) | {"mean": None} | {f"mean{unit}": figures.mean, f"total{unit}": figures.total}
    fields["small_sample"] = figures.small_sample
    fields["time"] = figures.key.get(TIME)
    fields["key"] = {name: value for name, value in figures.key.items() if name != TIME}
    if figures.count_interval:
        fields["intervals"] = {"count": figures.count_interval, f"mean{unit}": figures.mean_interval}
    return TargetAnswer.model_validate(fields)
