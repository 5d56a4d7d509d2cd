"""The answer of /api/compare and /api/canary."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field

from rumline_aggregator.answers import Answer, Time, rounded, spelt
from rumline_aggregator.answers.findings import BlamedTargetAnswer, FindingAnswer, Ratio
from rumline_core.verdicts import Verdict

Milliseconds = Annotated[float, rounded(1)]


class Counts(Answer):
    base: int
    head: int


class ChangeAnswer(Answer):
    """The change is the head less the base. Its bounds are None where there are too few visitors."""

    base: Ratio
    head: Ratio
    change: Ratio
    low: Ratio | None
    high: Ratio | None


class BandChange(ChangeAnswer):
    upto_ms: int | None


class MeasureChange(ChangeAnswer):
    """Here the change is relative: 0.08 is 8% more."""

    verdict: Verdict
    compared: Counts


class TypicalChange(Answer):
    base_ms: Milliseconds
    head_ms: Milliseconds
    change: Ratio  # 0.08 is 8% slower
    low: Ratio | None
    high: Ratio | None


class StageChange(Answer):
    stage: str
    base_ms: Milliseconds
    head_ms: Milliseconds
    change_ms: Milliseconds
    explains: Ratio | None  # its share of the change in the mean; None where there is no clear change


class ComparedFigures(Answer):
    """Of a name, or of all. Both sides have the same mix of traffic. None where nothing can be compared."""

    verdict: Verdict
    failed: tuple[str, ...]
    suspect: tuple[str, ...]
    compared: Counts  # events
    visitors: Counts  # who sent those
    typical: TypicalChange | None
    apdex: ChangeAnswer | None
    errors: ChangeAnswer | None
    abandoned: ChangeAnswer | None
    percentiles_ms: dict[str, ChangeAnswer | None]
    bands: list[BandChange]
    stages: list[StageChange]
    measures: dict[str, MeasureChange]  # the network wait and the vitals


class ReleaseFigures(Answer):
    """Of a name in one release, at its own mix of traffic."""

    typical_ms: Milliseconds | None
    p95_ms: Milliseconds | None
    apdex: Ratio | None
    errors: Ratio | None
    vitals: dict[str, Ratio] = Field({})  # the p75 of each


class FiguresByRelease(Answer):
    base: ReleaseFigures | None
    head: ReleaseFigures | None


class ComparedName(ComparedFigures):
    name: str
    kind: str
    events: Counts
    own: FiguresByRelease

    @property
    def is_new(self) -> bool:
        return self.own.base is None


class Culprit(Answer):
    kind: str
    name: str
    stage: str
    change_ms: Milliseconds
    target: BlamedTargetAnswer | None = None


class ComparedRelease(Answer):
    release: str
    start_ms: Time | None = spelt("from")
    end_ms: Time | None = spelt("to")
    events: int | None
    visitors: int | None  # among the events that were read


class Comparison(Answer):
    verdict: Verdict
    reason: str
    culprits: list[Culprit]
    segments: list[FindingAnswer]
    measures: dict[str, MeasureChange]
    app: str
    filters: dict[str, tuple[str, ...]]
    base: ComparedRelease
    head: ComparedRelease
    shared_time: bool  # they were live together, and are compared on that time alone
    tolerance: float
    checks: list[str]
    sampled: bool
    notes: list[str]
    comparable_share: Ratio | None
    settled_share: Ratio | None
    overall: ComparedFigures | None
    names: list[ComparedName]

    @classmethod
    def unmeasured(
        cls,
        app: str,
        filters: Mapping[str, Sequence[str]],
        base: str,
        head: str,
        tolerance: float,
        checks: list[str],
    ) -> Self:
        """Every field is there whatever happens, and nothing but a judgement replaces this verdict."""
        unread = dict.fromkeys(("from", "to", "events", "visitors"))
        return cls.model_validate(
            {"verdict": "not-measured", "reason": "", "app": app, "filters": filters, "measures": {}}
            | {"base": {"release": base, **unread}, "head": {"release": head, **unread}}
            | {"tolerance": tolerance, "checks": checks, "sampled": False, "shared_time": False}
            | dict.fromkeys(("culprits", "segments", "notes", "names"), ())
            | dict.fromkeys(("comparable_share", "settled_share", "overall"))
        )

    @property
    def new_names(self) -> list[ComparedName]:
        return sorted((name for name in self.names if name.is_new), key=lambda name: -name.events.head)

    @property
    def audience_findings(self) -> list[FindingAnswer]:
        return [finding for finding in self.segments if adds_to_names(finding.measure, finding.where)]


def adds_to_names(measure: str, where: dict[str, str]) -> bool:
    """Whether a finding says more than the figures of the names and of the whole app do."""
    return measure not in ("time", "errors") or not where.keys() <= {"name", "kind"}
