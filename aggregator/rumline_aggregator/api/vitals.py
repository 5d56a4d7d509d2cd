"""/api/vitals"""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, AliasPath, Field

from rumline_aggregator.api.answers import Answer, RangeAnswer, Share, rounded
from rumline_aggregator.context import Context
from rumline_aggregator.web.parameters import GroupingParameters
from rumline_core.model.datasets import WEB_VITALS


class VitalParameters(GroupingParameters):
    dataset = WEB_VITALS


class ThresholdsAnswer(Answer):
    good_upto: int | float
    poor_above: int | float


class VitalIntervalsAnswer(Answer):
    count: tuple[int, int]
    p75: tuple[float, float] | None
    shares: Mapping[str, tuple[Share, Share]]


class VitalAnswer(Answer):
    count: int
    p75: float
    unit: Annotated[str | None, AfterValidator(lambda unit: unit or None)] = Field(
        validation_alias=AliasPath("vital", "unit")
    )
    rating: str
    small_sample: bool
    counts: Mapping[str, int]
    shares: Mapping[str, Annotated[float, rounded(6)]]
    thresholds: ThresholdsAnswer = Field(validation_alias="vital")
    intervals: VitalIntervalsAnswer | None = None


class VitalGroupAnswer(Answer):
    key: Mapping[str, str]
    vitals: Mapping[str, VitalAnswer]


class VitalsAnswer(RangeAnswer):
    vitals: Mapping[str, VitalAnswer]
    groups: Sequence[VitalGroupAnswer] | None = None


def vitals(context: Context, given: VitalParameters) -> VitalsAnswer:
    query = given.grouped_query(context.clock())
    found = context.engine().vitals(query, [(), query.group_by])
    overall = found.by()[0].vitals if found.groups else {}
    return VitalsAnswer.of(found, vitals=overall, groups=found.by(*query.group_by) if given.by else None)
