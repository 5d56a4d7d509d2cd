"""The view of what to fix first, and of what users waited for."""

from dataclasses import replace

from pydantic import Field

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.attribution import read_targets
from rumline_aggregator.query.opportunities import DEFAULT_SPEEDUP, read_opportunities
from rumline_aggregator.query.targets import NETWORK_STAGE, TargetGrouping
from rumline_aggregator.query.vital_opportunities import VitalOpportunities, read_vital_opportunities
from rumline_aggregator.web.parameters import parse_grouping
from rumline_aggregator.web.target_parameters import Speedup, TargetParameters
from rumline_core.model.datasets import TIMINGS, WEB_VITALS

_LISTED = 5
_MAX_ROWS = 500  # of the table, which `by` makes long


class OpportunityParameters(TargetParameters, PageParameters):
    group: TargetGrouping = Field("mixed", description="target, host or mixed")
    speedup: Speedup = DEFAULT_SPEEDUP
    by: str = ""


def read_view(page: PageRequest) -> Values:
    given, engine = OpportunityParameters.of(page.given), page.engine
    by, selection = parse_grouping(given.by, TIMINGS, "stage"), given.selection()
    grouped = page.query.by(*(name for name in by if name != "stage"))
    waited = read_targets(engine, grouped, selection, by_stage="stage" in by)
    # A sender may name targets and not say in which stage they lie.
    if in_any_stage := given.stage not in ("", NETWORK_STAGE) and not waited.groups:
        selection = replace(selection, stage="")
        waited = read_targets(engine, grouped, selection, by_stage="stage" in by)
    gains = read_opportunities(engine, page.query, selection, given.speedup, limit=_LISTED)
    narrowed = given.stage or given.party or given.type or given.target or given.host
    return {
        "given": given,
        "in_any_stage": in_any_stage,
        "gains": gains,
        "vitals": None if narrowed else vitals_to_fix(page, _LISTED),
        "waited": waited,
        "targets": waited.groups[:_MAX_ROWS],
        "by": grouped.group_by,
        "notes": list(dict.fromkeys([*gains.summary.notes, *waited.notes])),
    }


def vitals_to_fix(page: PageRequest, limit: int) -> VitalOpportunities | None:
    """None under a filter that vitals do not have."""
    if not all(map(WEB_VITALS.has, page.filters)):
        return None
    return read_vital_opportunities(page.engine, replace(page.query, dataset=WEB_VITALS), limit)


OPPORTUNITIES = View(
    "attribution",
    "Opportunities",
    "opportunities.html",
    read_view,
    OpportunityParameters,
    aliases=("opportunities",),
)
