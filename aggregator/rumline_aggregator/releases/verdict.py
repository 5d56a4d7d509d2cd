"""From two releases' samples to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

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
from rumline_aggregator.releases.figures import Figures, PageName, by_name
from rumline_aggregator.releases.shared_time import thinning
from rumline_core.model.datasets import TIMINGS

# Rare names never have the events to settle, so a pass cannot wait for all of them.
SETTLED_SHARE = 0.8
COMPARABLE_SHARE = 0.5
CULPRIT_SHARE = 0.1  # of its name's rise


@dataclass(frozen=True)
class Criteria:
    tolerance: float = DEFAULT_TOLERANCE
    checks: Sequence[Check] = CHECKS
    canary: bool = False  # the verdict is to keep its error rate however often it is asked for


@dataclass(frozen=True)
class Judgement:
    criteria: Criteria
    overall: Checked
    names: dict[PageName, Checked]  # the busiest, worst first
    more_names: bool  # whether there are others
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
        # A canary, or a sample, has too few visitors for its names to pass one by one.
        sampled = all(side.sampled for side in self.overall.figures.read)
        settled = self.criteria.canary or sampled or self.settled_share >= SETTLED_SHARE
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


def judge(
    base: Sample, head: Sample, criteria: Criteria, max_names: int, *, together: bool = False
) -> Judgement:
    """`together` says that the samples are of one range of time, in which both releases were live."""
    tolerance, checks, sequential = criteria.tolerance, criteria.checks, criteria.canary
    thin = thinning(base, head) if together else None
    overall = Figures(base, head, thin, sequential=sequential)
    all_names = by_name(base, head)
    listed = {page: Figures(b, h, thin, sequential=sequential) for page, b, h in islice(all_names, max_names)}
    subjects = 1 + sum(bool(figures.base.rows and figures.head.rows) for figures in listed.values())
    names = {page: run_checks(figures, checks, tolerance, subjects) for page, figures in listed.items()}
    searched = [check.measure for check in checks if not check.quantile]
    findings = Difference(overall.base, overall.head, searched).findings(
        tolerance, MIN_EVENTS, sequential=sequential
    )
    return Judgement(
        criteria,
        run_checks(overall, checks, tolerance, subjects),
        dict(sorted(names.items(), key=lambda item: _badness(item[1]), reverse=True)),
        next(all_names, None) is not None,
        # Every finding came with the head, which goes without saying.
        [replace(finding, release=None) for finding in findings],
    )


def _on_time(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.check.measure is TIME for outcome in outcomes)


def _badness(checked: Checked) -> tuple[bool, bool, float]:
    """By the rise that is certain, so that a noisy rare name does not come first."""
    times = checked.figures.matched(TIME)
    low = times.mean().low if times else None
    return bool(checked.failed), bool(checked.failed or checked.suspect), -math.inf if low is None else low
