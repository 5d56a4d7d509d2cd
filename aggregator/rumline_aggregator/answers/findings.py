"""Findings, and the answer of /api/explain."""

from typing import Annotated, Literal

from rumline_aggregator.answers import Answer, Time, rounded, spelt

Ratio = Annotated[float, rounded(4)]
FindingType = Literal["worse", "mix", "new"]


class BlamedTargetAnswer(Answer):
    type: str
    target: str


class TrafficShare(Answer):
    """An audience's or a page's share of the events, and how its APDEX stands to that of the rest."""

    base: Ratio
    head: Ratio
    apdex: Ratio
    others_apdex: Ratio


class FindingAnswer(Answer):
    type: FindingType
    measure: str
    where: dict[str, str]
    stage: str | None
    target: BlamedTargetAnswer | None
    change: Ratio
    low: Ratio
    high: Ratio
    base: Ratio
    head: Ratio
    share: TrafficShare | None = None
    events: int
    visits: int
    visitors: int
    sampled: bool
    release: str | None
    text: str


class NameChange(Answer):
    kind: str
    name: str
    change: Ratio  # of the typical time; 2.0 is 200% more
    low: Ratio
    high: Ratio


class ExplanationAnswer(Answer):
    app: str
    filters: dict[str, tuple[str, ...]]
    start_ms: Time = spelt("from")
    end_ms: Time = spelt("to")
    base_start_ms: Time = spelt("base_from")
    base_end_ms: Time = spelt("base_to")
    findings: list[FindingAnswer]
    names: list[NameChange]
    compared: bool
    sampled: bool
    notes: list[str]
