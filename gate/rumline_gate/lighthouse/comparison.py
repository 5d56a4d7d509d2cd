"""The difference of two scores, and the verdict on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rumline_core.verdicts import Verdict
from rumline_gate.lighthouse.estimate import Estimate, Figure, estimate
from rumline_gate.lighthouse.likeness import require_one_scoring
from rumline_gate.lighthouse.reader import Run

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "not-measured", "inconclusive", "pass")


@dataclass(frozen=True)
class Side:
    label: str
    runs: Sequence[Run]


@dataclass(frozen=True)
class Rule:
    """`questions` counts the times that a verdict may be asked for; they share the chance of an error."""

    tolerance_points: float
    confidence: float
    questions: int = 1

    @property
    def level(self) -> float:
        return 1 - (1 - self.confidence) / self.questions


@dataclass(frozen=True)
class Comparison:
    """Differences are head minus base, in points, so a negative one is a loss."""

    base_label: str
    head_label: str
    rule: Rule
    verdict: Verdict
    reason: str
    base: Estimate | None = None
    head: Estimate | None = None
    difference: Figure | None = None
    shares: Mapping[str, Figure] = field(default_factory=dict)


def compare(base: Side, head: Side, rule: Rule) -> Comparison:
    require_one_scoring([*base.runs, *head.runs])
    for side in (base, head):
        if not side.runs:
            return Comparison(
                base.label, head.label, rule, "not-measured", f"every run of {side.label} failed"
            )
    before, after = estimate(base.runs, rule.level), estimate(head.runs, rule.level)
    if before.intervals and after.intervals:
        difference = Figure.of(after.intervals.score - before.intervals.score)
        points = after.intervals.points - before.intervals.points
        shares = {metric: Figure.of(points, at) for at, metric in enumerate(before.metrics)}
    else:
        difference = Figure(after.score.value - before.score.value)
        shares = {
            metric: Figure(after.metrics[metric].points.value - found.points.value)
            for metric, found in before.metrics.items()
        }
    verdict, reason = _judge(difference, rule.tolerance_points)
    return Comparison(base.label, head.label, rule, verdict, reason, before, after, difference, shares)


def worst(comparisons: Iterable[Comparison]) -> Comparison:
    return min(
        comparisons, key=lambda c: (_WORST_FIRST.index(c.verdict), c.difference.value if c.difference else 0)
    )


def _judge(difference: Figure, tolerance_points: float) -> tuple[Verdict, str]:
    tolerance = f"{tolerance_points:g} point{'' if tolerance_points == 1 else 's'}"
    if difference.low is None or difference.high is None:
        return "inconclusive", "one run says nothing of the noise; give each side five or more"
    if difference.high < -tolerance_points:
        return "fail", f"the score fell by more than {tolerance}"
    if difference.low >= -tolerance_points:
        return "pass", "the score rose" if difference.low > 0 else f"any loss is within {tolerance}"
    return "inconclusive", f"these runs neither show nor rule out a loss of more than {tolerance}"
