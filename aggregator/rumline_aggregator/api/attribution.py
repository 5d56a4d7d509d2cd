"""/api/attribution"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from rumline_aggregator.api.answers import Answer, Milliseconds, RangeAnswer, rounded
from rumline_aggregator.context import Context
from rumline_aggregator.query.attribution import MAX_TARGETS, TargetFigures, read_phases, read_targets
from rumline_aggregator.query.query import MAX_GROUPS
from rumline_aggregator.web.parameters import Flag, QueryParameters, Whole, count_field, parse_grouping
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.vitals import VITALS, Vital
from rumline_core.text import quoted

Score = Annotated[float, rounded(6)]


class AttributionParameters(QueryParameters):
    metric: str | None = None
    stage: str | None = None
    party: Literal["first", "third"] | None = Field(None, description="first or third")
    by: str = ""
    limit: Whole = count_field(MAX_TARGETS, MAX_GROUPS)
    exact: Flag = False

    @property
    def vital(self) -> Vital | None:
        if self.metric and self.metric.upper() not in VITALS:
            raise InputError(f"metric must be one of {', '.join(VITALS)}, not {quoted(self.metric)}")
        return VITALS[self.metric.upper()] if self.metric else None


class TargetAnswer(Answer):
    key: Mapping[str, str] = {}
    type: str
    target: str
    third_party: bool
    stage: str | None
    count: int
    # CLS has the second pair.
    mean_ms: Milliseconds | None = None
    total_ms: Milliseconds | None = None
    mean: Score | None = None
    total: Score | None = None
    phases_ms: Mapping[str, Milliseconds] = {}
    intervals: Mapping[str, tuple[int, int] | tuple[Score, Score] | None] | None = None


class AttributionAnswer(RangeAnswer):
    targets: Sequence[TargetAnswer]
    phases_ms: Mapping[str, Milliseconds] | None = None


def attribution(context: Context, given: AttributionParameters) -> AttributionAnswer:
    vital, engine = given.vital, context.engine()
    dataset = WEB_VITALS if vital else TIMINGS
    by = parse_grouping(given.by, dataset, "stage")
    query = replace(given.query(context.clock()), dataset=dataset, exact=given.exact)
    found = read_targets(
        engine,
        query.by(*(name for name in by if name != "stage")),
        vital,
        by_stage="stage" in by,
        stages=[given.stage] if given.stage else [],
        third_party=None if given.party is None else given.party == "third",
        limit=given.limit,
    )
    phases_ms = None
    if vital:
        phases_ms = next((group.phases_ms for group in read_phases(engine, query, vital).groups), {})
    unit = "" if vital and not vital.unit else "_ms"
    return AttributionAnswer.of(
        found, targets=[_target(one, unit) for one in found.groups], phases_ms=phases_ms
    )


def _target(figures: TargetFigures, unit: str) -> TargetAnswer:
    fields = vars(figures) | {"mean": None} | {f"mean{unit}": figures.mean, f"total{unit}": figures.total}
    if figures.count_interval:
        fields["intervals"] = {"count": figures.count_interval, f"mean{unit}": figures.mean_interval}
    return TargetAnswer.model_validate(fields)
