"""The answers of /api/ci/results."""

from collections.abc import Sequence

from rumline_aggregator.answers import Answer, Time
from rumline_core.ci_results import FigureKind, Tool
from rumline_core.verdicts import Verdict


class FigureAnswer(Answer):
    kind: FigureKind
    subject: str
    value: float
    low: float | None
    high: float | None


class RegressionAnswer(Answer):
    series: str
    commit: str | None
    change: float | None


class ResultAnswer(Answer):
    """A result as it was pushed, with its id and the time when it arrived."""

    id: str
    time: Time
    format: int
    tool: Tool
    app: str
    suite: str
    headline: str
    verdict: Verdict | None
    figures: Sequence[FigureAnswer]
    open_regressions: int | None
    regressions: Sequence[RegressionAnswer]
    commit: str | None
    branch: str | None
    link: str | None
    pull_request: bool
    fingerprint: str | None


class ResultsAnswer(Answer):
    results: Sequence[ResultAnswer]
    more: bool


class PushAnswer(Answer):
    id: str
    new: bool
