"""From two releases' samples to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rumline_aggregator.analysis.difference import DEFAULT_TOLERANCE, Difference
from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.answers.comparison import Culprit
from rumline_aggregator.releases.checks import (
    CHECKS,
    EVENT_CHECKS,
    MIN_EVENTS,
    Check,
    Checked,
    Outcome,
    Verdict,
    run_checks,
)
from rumline_aggregator.releases.figures import Figures, PageName
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS
from rumline_core.text import quoted

# Rare names never have the events to settle, so a pass cannot wait for all of them.
SETTLED_SHARE = 0.8
COMPARABLE_SHARE = 0.5
CULPRIT_SHARE = 0.1  # of its name's rise


@dataclass(frozen=True)
class Criteria:
    tolerance: float = DEFAULT_TOLERANCE
    checks: Sequence[Check] = CHECKS
    canary: bool = False  # the verdict is to keep its error rate however often it is asked for
    # Whether a pass needs most names to pass. A canary, or a sample, has too few visitors for that.
    settle_names: bool = True


@dataclass(frozen=True)
class Judgement:
    criteria: Criteria
    overall: Checked
    names: dict[PageName, Checked]  # the busiest, worst first
    name_count: int  # of all names
    segments: Sequence[Finding]  # each of which fails the release

    @property
    def rests_on_events(self) -> bool:
        """Rather than on the network wait or the vitals alone."""
        sides = self.overall.figures.base, self.overall.figures.head
        checked = any(check in EVENT_CHECKS for check in self.criteria.checks)
        return checked and all(TIMINGS in side.rows for side in sides)

    @property
    def comparable_share(self) -> float:
        """Of the head's events, those in a stratum that the base has too."""
        figures = self.overall.figures
        return figures.comparable_events / max(1, len(figures.head.rows.get(TIMINGS, ())))

    @property
    def settled_share(self) -> float:
        """Of the comparable events, those of names that pass."""
        passed = (name.figures.comparable_events for name in self.names.values() if name.verdict == "pass")
        return sum(passed) / max(1, self.overall.figures.comparable_events)

    @property
    def verdict(self) -> Verdict:
        subjects = [self.overall, *self.names.values()]
        if self.segments or any(checked.failed for checked in subjects):
            return "fail"
        settled = not self.criteria.settle_names or self.settled_share >= SETTLED_SHARE
        covered = not self.rests_on_events or (settled and self.comparable_share >= COMPARABLE_SHARE)
        clear = self.overall.within and not any(checked.suspect for checked in subjects)
        return "pass" if covered and clear else "inconclusive"

    def culprits(self) -> list[Culprit]:
        """The stages of names that fail on time, then of suspect ones, each by the time they add."""
        ranked: list[tuple[int, Culprit]] = []
        for (name, kind), checked in self.names.items():
            if (rank := self._blame(checked)) is None:
                continue
            rises_ms = {stage: ms for stage, ms in checked.figures.stage_rises_ms().items() if ms > 0}
            for place, (stage, ms) in enumerate(rises_ms.items()):
                if place == 0 or ms >= CULPRIT_SHARE * sum(rises_ms.values()):
                    target = None if place else checked.figures.target()
                    culprit = {"kind": kind, "name": name, "stage": stage, "change_ms": ms, "target": target}
                    ranked.append((rank, Culprit.model_validate(culprit)))
        return [culprit for _, culprit in sorted(ranked, key=lambda pair: (pair[0], -pair[1].change_ms))]

    def _blame(self, checked: Checked) -> int | None:
        for rank, outcomes in enumerate((checked.failed, checked.suspect)):
            if _on_time(outcomes):
                return rank
        # A rise that is spread thinly over many names can be clear only in their sum.
        times = checked.figures.matched(TIME)
        slower = times and times.mean().change > math.log1p(self.criteria.tolerance)
        return 2 if slower and _on_time(self.overall.failed) else None


def judge(base: Sample, head: Sample, criteria: Criteria, max_names: int) -> Judgement:
    tolerance, checks = criteria.tolerance, criteria.checks
    overall = Figures(base, head, sequential=criteria.canary)
    by_name, name_count = overall.by_name(max_names)
    subjects = 1 + sum(bool(figures.base.rows and figures.head.rows) for figures in by_name.values())
    names = {name: run_checks(figures, checks, tolerance, subjects) for name, figures in by_name.items()}
    difference = Difference(
        base, head, dict.fromkeys(check.measure for check in checks if not check.quantile)
    )
    findings = difference.findings(tolerance, MIN_EVENTS, sequential=criteria.canary)
    return Judgement(
        criteria,
        run_checks(overall, checks, tolerance, subjects),
        dict(sorted(names.items(), key=lambda item: _badness(item[1]), reverse=True)),
        name_count,
        # Every finding came with the head, which goes without saying.
        [replace(finding, release=None) for finding in findings],
    )


def parse_tolerance(text: str | None) -> float:
    """A bare 8 is refused: read as 800% it would pass anything."""
    if not text:
        return DEFAULT_TOLERANCE
    try:
        tolerance = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        tolerance = math.nan
    if not (0 < tolerance <= 10 if text.endswith("%") else 0 < tolerance < 1):
        raise InputError(
            f"tolerance must be a share such as 0.08 or a percentage such as 8%, not {quoted(text)}"
        )
    return round(tolerance, 10)


def _on_time(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.check.measure is TIME for outcome in outcomes)


def _badness(checked: Checked) -> tuple[bool, bool, float]:
    """By the rise that is certain, so that a noisy rare name does not come first."""
    times = checked.figures.matched(TIME)
    low = times.mean().low if times else None
    return bool(checked.failed), bool(checked.suspect), -math.inf if low is None else low
