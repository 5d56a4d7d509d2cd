"""The difference of two scores, and the verdict on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rumline_core.text import quoted
from rumline_core.verdicts import Verdict
from rumline_gate.lighthouse.estimate import Estimate, Figure, estimate
from rumline_gate.lighthouse.likeness import (
    machine_explanation,
    other_explanation,
    pooling_doubts,
    require_one_scoring,
)
from rumline_gate.lighthouse.pages import by_page
from rumline_gate.lighthouse.reader import Run

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "not-measured", "inconclusive", "pass")
# The slowest runs are those that time out. The estimate ignores about a fifth of slow runs anyway.
_MAX_EXTRA_FAILED_SHARE = 0.2


@dataclass(frozen=True)
class LabelledRuns:
    label: str
    runs: Sequence[Run]
    failed_share: float = 0.0
    """Of the runs that were tried, of any page."""


@dataclass(frozen=True)
class Rule:
    """`questions` counts the times that a verdict may be asked for; they share the chance of an error.

    Any of the `pages` can fail the whole, so they share the chance of a false fail too. A pass needs
    them all, and so needs no such allowance.
    """

    tolerance_points: float
    confidence: float
    questions: int = 1
    pages: int = 1

    @property
    def level(self) -> float:
        return 1 - (1 - self.confidence) / self.questions

    @property
    def level_to_fail(self) -> float:
        return 1 - (1 - self.level) / self.pages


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
    page: str = ""


def compare_pages(base: LabelledRuns, head: LabelledRuns, rule: Rule) -> tuple[list[Comparison], list[str]]:
    """Each page of the base by itself, and warnings."""
    require_one_scoring([*base.runs, *head.runs])
    pages = by_page(base.runs, head.runs)
    # One page a side is what the user asked to compare, whatever their addresses.
    if not base.runs or not head.runs or len(by_page(base.runs)) == len(by_page(head.runs)) == 1:
        pages = {" or ".join(by_page(head.runs or base.runs)): [list(base.runs), list(head.runs)]}
    rule = replace(rule, pages=max(1, sum(map(all, pages.values()))))
    comparisons, warnings = [], list(pooling_doubts(runs for sides in pages.values() for runs in sides))
    for page, (before, after) in pages.items():
        if base.runs and not before:
            warnings.append(f"{quoted(page, 200)} has no run in {base.label}, so it is not compared")
        elif head.runs and not after:
            reason = f"{head.label} has no usable run of this page"
            comparisons.append(Comparison(base.label, head.label, rule, "not-measured", reason, page=page))
        else:
            found = replace(compare(replace(base, runs=before), replace(head, runs=after), rule), page=page)
            comparisons.append(_withheld(found, machine_explanation(found.verdict, before, after)))
    return comparisons, warnings


def compare(base: LabelledRuns, head: LabelledRuns, rule: Rule) -> Comparison:
    require_one_scoring([*base.runs, *head.runs])
    for side in (base, head):
        if not side.runs:
            return Comparison(
                base.label, head.label, rule, "not-measured", f"every run of {side.label} failed"
            )
    before, after = estimate(base.runs, rule.level), estimate(head.runs, rule.level)
    if before.intervals and after.intervals:
        difference = Figure.of(after.intervals.score - before.intervals.score)
        if rule.pages > 1:
            wide = compare(base, head, Rule(rule.tolerance_points, rule.level_to_fail)).difference
            difference = replace(difference, high=wide.high if wide else None)
        points = after.intervals.points - before.intervals.points
        shares = {metric: Figure.of(points, at) for at, metric in enumerate(before.metrics)}
    else:
        difference = Figure(after.score.value - before.score.value)
        shares = {
            metric: Figure(after.metrics[metric].points.value - found.points.value)
            for metric, found in before.metrics.items()
        }
    verdict, reason = _judge(difference, rule.tolerance_points)
    found = Comparison(base.label, head.label, rule, verdict, reason, before, after, difference, shares)
    if verdict == "pass" and head.failed_share - base.failed_share > _MAX_EXTRA_FAILED_SHARE:
        return _withheld(found, f"{head.failed_share:.0%} of the head's runs failed, and may be its slowest")
    return _withheld(found, other_explanation(verdict, base.runs, head.runs))


def _withheld(comparison: Comparison, explanation: str | None) -> Comparison:
    if not explanation or comparison.verdict not in ("pass", "fail"):
        return comparison
    return replace(comparison, verdict="inconclusive", reason=f"{comparison.reason}, but {explanation}")


def worst_first(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return sorted(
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
