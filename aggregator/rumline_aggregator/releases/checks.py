"""What is checked of a release, for the whole app and for each name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rumline_aggregator.analysis.measures import ABANDONED, CLS, ERRORS, INP, LCP, NETWORK, TIME, Measure
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import TAIL_PROBABILITY, Change, Matched
from rumline_aggregator.releases.figures import Figures

MIN_EVENTS = 30  # a side, for a pass or a fail

Verdict = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Check:
    name: str
    measure: Measure
    chance: float  # of a false fail at a rise of exactly the tolerance. The app and its names share it
    quantile: float | None = None  # without one, the mean is checked

    def change(self, matched: Matched, tail: float = TAIL_PROBABILITY) -> Change:
        """Of logarithms, or of shares."""
        if self.quantile:
            return matched.quantile(self.quantile, tail)
        return matched.share(tail) if self.measure.binary else matched.mean(tail)

    def allowed(self, base: float, tolerance: float) -> float:
        """The least rise, on the scale of `change`."""
        typical = self.measure.typical(base)
        rise = self.measure.least_rise(typical, tolerance)
        return rise if self.measure.binary else math.log1p(rise / typical)


TYPICAL = Check("typical", TIME, 0.008)
EVENT_CHECKS = (
    TYPICAL,
    Check("p95", TIME, 0.008, quantile=0.95),
    Check(ERRORS.name, ERRORS, 0.004),
    Check(ABANDONED.name, ABANDONED, 0.001),
)
MEASURE_CHECKS = tuple(Check(measure.name, measure, 0.001) for measure in (NETWORK, LCP, INP, CLS))
CHECKS = (*EVENT_CHECKS, *MEASURE_CHECKS)


@dataclass(frozen=True)
class Outcome:
    check: Check
    change: Change  # with its 95% interval
    failed: bool  # it clearly rose by more than is allowed
    suspect: bool  # it clearly rose, and perhaps by more than is allowed
    within: bool  # it is shown to be within what is allowed

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.failed else "pass" if self.within else "inconclusive"


@dataclass(frozen=True)
class Checked:
    """What the checks say of one name, or of all."""

    figures: Figures
    outcomes: Sequence[Outcome]  # of the checks that had something to compare

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.failed]

    @property
    def suspect(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.suspect]

    @property
    def within(self) -> bool:
        """The typical time decides. Where that is not checked, all the rest must be within."""
        deciding = [outcome for outcome in self.outcomes if outcome.check is TYPICAL] or self.outcomes
        return bool(deciding) and all(outcome.within for outcome in deciding)

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.failed else "pass" if self.within and not self.suspect else "inconclusive"


def run_checks(figures: Figures, checks: Sequence[Check], tolerance: float, subjects: int) -> Checked:
    """Each check's chance of a false fail is divided among the `subjects` (Bonferroni's correction).

    A pass needs no correction: the more names there are, the harder it is to get.
    """
    outcomes = []
    for check in checks:
        if (matched := figures.matched(check.measure)) is None:
            continue
        plain = check.change(matched)
        allowed = check.allowed(plain.base, tolerance)
        sides = matched.base, matched.head
        enough = all(s.compared_events >= MIN_EVENTS and s.compared_visitors >= MIN_VISITORS for s in sides)
        below = plain.high is not None and plain.high <= allowed
        # The corrected interval is the wider one, so it can only show a rise if the plain one does.
        certain_rise = ((plain.low or 0) > 0 and check.change(matched, check.chance / subjects).low) or 0
        failed = enough and certain_rise > allowed
        outcomes.append(
            Outcome(check, plain, failed, certain_rise > 0 and not (failed or below), below and enough)
        )
    return Checked(figures, outcomes)
