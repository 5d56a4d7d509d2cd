"""The answers of /api/slow and /api/event."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from rumline_aggregator.answers import Answer, Milliseconds, Time
from rumline_aggregator.api.answers import RangeAnswer


class EventTargetAnswer(Answer):
    type: str
    target: str
    ms: int
    stage: Annotated[str | None, AfterValidator(lambda stage: stage or None)]
    third_party: bool
    saves_ms: int | None = Field(description="What the event would gain if this took no time.")


class DocumentAnswer(Answer):
    target: str
    ms: int
    server_timing: Mapping[str, int]


class CauseAnswer(Answer):
    name: str
    stage: str | None
    count: int


class EventAnswer(Answer):
    """Every other dimension of the event is a field too."""

    model_config = ConfigDict(extra="allow")

    id: str
    time: Time
    kind: str
    name: str
    outcome: str
    total_ms: int
    stages: Mapping[str, int]
    network: Mapping[str, int]
    tags: Mapping[str, str]
    trace: str | None
    trace_url: str | None
    attribution: Sequence[EventTargetAnswer]
    document: DocumentAnswer | None = None
    usual_stages: Mapping[str, int]
    cause: str | None = Field(description="A stage or a network phase. Null if none was unusually long.")
    cause_ms: int | None
    usual_ms: Milliseconds | None


class SlowGroupAnswer(Answer):
    key: Mapping[str, str]
    count: int
    count_interval: tuple[int, int] | None = None


class SlowAnswer(RangeAnswer):
    slow_ms: int
    count: int
    count_interval: tuple[int, int] | None = None
    examined: int = Field(description="The latest events, of which the causes are counted.")
    causes: Sequence[CauseAnswer]
    events: Sequence[EventAnswer]
    groups: Sequence[SlowGroupAnswer] | None = None
