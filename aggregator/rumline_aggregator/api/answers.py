"""Figures as the API spells them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import AliasPath, BaseModel, ConfigDict, Field, PlainSerializer

from rumline_aggregator.query.query import TIME
from rumline_aggregator.query.results import PERCENTILES, Group, Summary
from rumline_core.clock import format_time


def rounded(digits: int) -> PlainSerializer:
    return PlainSerializer(lambda number: round(number, digits))


Time = Annotated[int, PlainSerializer(format_time)]
Milliseconds = Annotated[float, rounded(3)]
Share = Annotated[float, rounded(4)]


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class RangeAnswer(Answer):
    app: str = Field(validation_alias=AliasPath("apps", 0))
    start_ms: Time = Field(serialization_alias="from")
    end_ms: Time = Field(serialization_alias="to")
    approximate: bool
    sampled: bool
    notes: Sequence[str]

    @classmethod
    def of(cls, summary: Summary[Any], **fields: object) -> Self:
        return cls.model_validate(vars(summary.query) | vars(summary) | fields)


class ApdexAnswer(Answer):
    score: Share | None
    t_ms: Annotated[float, PlainSerializer(lambda ms: int(ms) if ms.is_integer() else ms)] | None
    satisfied: int
    tolerating: int
    frustrated: int
    rating: str | None
    small_sample: bool


class BandAnswer(Answer):
    upto_ms: int | None
    count: int


class StageAnswer(Answer):
    mean_ms: Milliseconds
    events: int | None = Field(None, serialization_alias="count")
    percentiles_ms: Mapping[int, int] | None = None


class IntervalsAnswer(Answer):
    count: tuple[int, int]
    apdex: tuple[Share, Share]
    slow: tuple[int, int]
    mean_ms: tuple[Milliseconds, Milliseconds] | None
    percentiles_ms: Mapping[int, tuple[int, int] | None]


class GroupAnswer(Answer):
    time: Time | None = None
    key: Mapping[str, str]
    count: int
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
    def of(cls, group: Group) -> Self:
        spelt = {
            "time": group.key.get(TIME),
            "key": {name: value for name, value in group.key.items() if name != TIME},
            "count": group.apdex.count,
            "percentiles_ms": {rank: group.percentiles_ms.get(rank) for rank in PERCENTILES},
            "bands": [BandAnswer(upto_ms=upto_ms, count=count) for upto_ms, count in group.bands],
        }
        return cls.model_validate(vars(group) | spelt)
