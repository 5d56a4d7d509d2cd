"""The answers of /api/attribution and /api/opportunities."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from rumline_aggregator.answers import Answer, Milliseconds, Share, Time, rounded
from rumline_aggregator.api.answers import RangeAnswer

Score = Annotated[float, rounded(6)]


class TargetAnswer(Answer):
    time: Time | None = None
    key: Mapping[str, str] = {}
    type: str
    target: str
    third_party: bool
    stage: str | None = Field(description="Where most of its time lay.")
    count: int = Field(description="The events that name it.")
    small_sample: bool
    # CLS has the second pair.
    mean_ms: Milliseconds | None = None
    total_ms: Milliseconds | None = None
    mean: Score | None = None
    total: Score | None = None
    phases_ms: Mapping[str, Milliseconds] = Field({}, description="A vital's or a document's mean phases.")
    server_timing_ms: Mapping[str, Milliseconds] = Field({}, description="A document's mean durations.")
    intervals: Mapping[str, tuple[int, int] | tuple[Score, Score] | None] | None = None


class AttributionAnswer(RangeAnswer):
    targets: Sequence[TargetAnswer]
    phases_ms: Mapping[str, Milliseconds] | None = None


class OpportunityAnswer(Answer):
    type: str
    target: str
    third_party: bool
    apdex_gain: Share
    low: Share = Field(description="With `high`, the gain's 95% interval over visitors.")
    high: Share
    saved_ms: Milliseconds = Field(description="The mean over the events that name it.")
    events: int = Field(description="That name it.")
    visitors: int = Field(description="Of those events.")
    helped_visitors: int = Field(description="Those who would wait less.")
    names: Sequence[str] = Field(description="The pages that would gain most.")
    upper_bound: bool = Field(description="Some events gave no saves_ms, so the gain may be less.")
    overlapped: bool = Field(
        description="Other waits ran beside a host's. If they are its own, it gains more."
    )
    small_sample: bool
    text: str


class OpportunitiesAnswer(RangeAnswer):
    speedup: float
    apdex: Share | None = Field(description="The score to which the gains add.")
    opportunities: Sequence[OpportunityAnswer]
    more: int = Field(description="How many were left out by the limit.")
