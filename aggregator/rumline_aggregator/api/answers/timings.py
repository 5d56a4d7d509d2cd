"""The answers of /api/summary and /api/series."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, PlainSerializer

from rumline_aggregator.answers import Answer, Milliseconds, Share, Time, spelt
from rumline_aggregator.api.answers import RangeAnswer
from rumline_aggregator.query.query import TIME
from rumline_aggregator.query.results import PERCENTILES, Group

_WHOLE_IF_POSSIBLE = PlainSerializer(lambda ms: int(ms) if ms.is_integer() else ms, int | float)


class ApdexAnswer(Answer):
    score: Share | None
    t_ms: Annotated[float, _WHOLE_IF_POSSIBLE] | None = Field(description="Null if events have different T.")
    satisfied: int
    tolerating: int
    frustrated: int
    rating: str | None
    small_sample: bool = Field(description="Fewer than 100 events were read.")


class BandAnswer(Answer):
    upto_ms: int | None
    count: int


class StageAnswer(Answer):
    mean_ms: Milliseconds
    events: int | None = spelt("count", default=None)
    percentiles_ms: Mapping[int, int] | None = None
    within: str | None = Field(None, description="The stage whose time already holds this one's.")


class IntervalsAnswer(Answer):
    """At 95%, of a group that was read from a sample."""

    count: tuple[int, int]
    apdex: tuple[Share, Share]
    slow: tuple[int, int]
    mean_ms: tuple[Milliseconds, Milliseconds] | None
    percentiles_ms: Mapping[int, tuple[int, int] | None]


class GroupAnswer(Answer):
    time: Time | None = None
    key: Mapping[str, str]
    count: int = Field(description="The events that APDEX counts.")
    visitors: int | None = Field(
        description="Null where raw events are too many or have expired, and in a series."
    )
    apdex: ApdexAnswer
    outcomes: Mapping[str, int]
    slow: int
    mean_ms: Milliseconds | None
    percentiles_ms: Mapping[int, int | None]
    bands: Sequence[BandAnswer]
    stages: Mapping[str, StageAnswer]
    network: Mapping[str, StageAnswer]
    intervals: IntervalsAnswer | None = None

    @classmethod
    def of(cls, group: Group, visitors: int | None = None) -> Self:
        fields = {
            "time": group.key.get(TIME),
            "key": {name: value for name, value in group.key.items() if name != TIME},
            "visitors": visitors,
            "count": group.apdex.count,
            "percentiles_ms": {rank: group.percentiles_ms.get(rank) for rank in PERCENTILES},
            "bands": [BandAnswer(upto_ms=upto_ms, count=count) for upto_ms, count in group.bands],
        }
        return cls.model_validate(vars(group) | fields)


class SummaryAnswer(RangeAnswer):
    groups: Sequence[GroupAnswer]


class SeriesAnswer(RangeAnswer):
    step_ms: int
    points: Sequence[GroupAnswer]
