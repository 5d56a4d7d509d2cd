"""The answers of /api/vitals and /api/vitals/opportunities."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, AliasPath, Field

from rumline_aggregator.answers import Answer, Milliseconds, Share, rounded
from rumline_aggregator.api.answers import RangeAnswer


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
        validation_alias=AliasChoices("unit", AliasPath("vital", "unit"))
    )
    rating: str
    small_sample: bool
    counts: Mapping[str, int]
    shares: Mapping[str, Annotated[float, rounded(6)]]
    thresholds: ThresholdsAnswer = Field(validation_alias=AliasChoices("thresholds", "vital"))
    intervals: VitalIntervalsAnswer | None = None


class VitalGroupAnswer(Answer):
    key: Mapping[str, str]
    vitals: Mapping[str, VitalAnswer]


class VitalsAnswer(RangeAnswer):
    vitals: Mapping[str, VitalAnswer]
    groups: Sequence[VitalGroupAnswer] | None = None


class DeviceVerdictAnswer(Answer):
    device: str
    passed: bool | None = Field(description="Null if nothing fails, but LCP or CLS has no samples.")
    vitals: Mapping[str, VitalAnswer]


class ElementAnswer(Answer):
    type: str
    target: str
    third_party: bool
    count: int = Field(description="The samples that are not good and name it.")


class VitalOpportunityAnswer(Answer):
    device: str
    name: str
    metric: str
    figures: VitalAnswer = Field(description="Of this page on this device.")
    not_good: int
    fails_device: bool = Field(description="The device fails its verdict on this metric.")
    good_share: Share = Field(description="Of the device's samples, on all pages. A pass needs 0.75.")
    good_share_after: Share = Field(description="The same, if this page's samples were all good.")
    targets: Sequence[ElementAnswer]
    phase: str | None = Field(description="The longest in the samples that are not good.")
    phase_ms: Milliseconds | None
    advice: str | None
    text: str


class VitalOpportunitiesAnswer(RangeAnswer):
    verdicts: Sequence[DeviceVerdictAnswer]
    opportunities: Sequence[VitalOpportunityAnswer]
    more: int = Field(description="How many were left out by the limit.")
