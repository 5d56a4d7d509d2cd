"""From two releases' samples to a verdict."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rumline_aggregator.compare.figures import Figures
from rumline_aggregator.compare.samples import NameSamples
from rumline_core.stats.strata import TAIL, Change, Matched

Verdict = Literal["pass", "fail", "inconclusive"]

DEFAULT_TOLERANCE = 0.08
LEAST_EVENTS = 30  # a side, for a pass or a fail
# Rises smaller than these never fail: 2 ms to 3 ms is 50%, and with enough events any rise is certain.
LEAST_RISE_MS = 5
LEAST_ERROR_RISE = 0.001
# Rare names never have the events to settle, so a pass cannot wait for all of them.
SETTLED_SHARE = 0.8
COMPARABLE_SHARE = 0.5
CULPRIT_SHARE = 0.1  # of its name's rise

CHECKS = ("typical", "p95", "errors")


@dataclass(frozen=True)
class Finding:
    """What the checks say of one name, or of all."""

    figures: Figures
    failed: tuple[str, ...]  # checks that clearly rose by more than the tolerance
    suspect: tuple[str, ...]  # checks that clearly rose, and perhaps by more than the tolerance
    within: bool  # the typical time is shown to be within the tolerance

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.failed else "pass" if self.within and not self.suspect else "inconclusive"


@dataclass(frozen=True)
class Culprit:
    kind: str
    name: str
    stage: str
    change_ms: float


@dataclass(frozen=True)
class Judgement:
    overall: Finding
    names: list[tuple[NameSamples, Finding]]  # worst first
    tolerance: float
    comparable_share: float  # of the head's events, those in a stratum that the base has too
    settled_share: float  # of the comparable events, those of names that pass

    @property
    def verdict(self) -> Verdict:
        findings = [self.overall, *(finding for _, finding in self.names)]
        if any(finding.failed for finding in findings):
            return "fail"
        covered = self.comparable_share >= COMPARABLE_SHARE and self.settled_share >= SETTLED_SHARE
        clear = self.overall.within and not any(finding.suspect for finding in findings)
        return "pass" if covered and clear else "inconclusive"

    def culprits(self) -> list[Culprit]:
        """The stages of names that fail on time, then of suspect ones, each by the time they add."""
        ranked: list[tuple[int, Culprit]] = []
        for samples, finding in self.names:
            if (rank := self._blame(finding)) is None:
                continue
            stages = finding.figures.stages_ms()
            rise_ms = sum(max(0, change.change) for change in stages.values())
            for place, (stage, change) in enumerate(stages.items()):
                if change.change > 0 and (place == 0 or change.change >= CULPRIT_SHARE * rise_ms):
                    ranked.append((rank, Culprit(samples.kind, samples.name, stage, change.change)))
        return [culprit for _, culprit in sorted(ranked, key=lambda pair: (pair[0], -pair[1].change_ms))]

    def _blame(self, finding: Finding) -> int | None:
        for rank, checks in enumerate((finding.failed, finding.suspect)):
            if _on_time(checks):
                return rank
        # A rise that is spread thinly over many names can be clear only in their sum.
        logs = finding.figures.log_totals
        spread = _on_time(self.overall.failed) and logs and logs.mean().change > math.log1p(self.tolerance)
        return 2 if spread else None


def judge(names: Sequence[NameSamples], head_events: int, tolerance: float = DEFAULT_TOLERANCE) -> Judgement:
    """`head_events` also counts the events of names that are not among `names`, which must not be empty."""
    figures = [Figures([name]) for name in names]
    # Bonferroni's correction: one chance in 40 of a false alarm is shared by all checks of all names.
    tail = TAIL / (len(CHECKS) * (1 + sum(own.errors is not None for own in figures)))
    found = [(name, _check(own, tolerance, tail)) for name, own in zip(names, figures, strict=True)]
    comparable = settled = 0.0
    for name, finding in found:
        if matched := finding.figures.errors:
            events = name.head.events * len(matched.head.values) / len(name.head.strata)
            comparable += events
            settled += events * (finding.verdict == "pass")
    return Judgement(
        _check(Figures(names), tolerance, tail),
        sorted(found, key=lambda pair: _badness(pair[1]), reverse=True),
        tolerance,
        min(1.0, comparable / max(1, head_events)),
        settled / comparable if comparable else 0.0,
    )


def _check(figures: Figures, tolerance: float, corrected_tail: float) -> Finding:
    failed, suspect, within = [], [], False
    for check, (matched, measure, allowed) in _checks(figures, tolerance).items():
        if matched is None:
            continue
        # A pass needs no correction: the more names there are, the harder it is to get.
        plain, corrected = measure(matched, TAIL), measure(matched, corrected_tail)
        limit, enough = allowed(plain.base), matched.least >= LEAST_EVENTS
        below = plain.high is not None and plain.high <= limit
        if check == "typical":
            within = below and enough
        if corrected.low is not None and corrected.low > limit and enough:
            failed.append(check)
        elif corrected.low is not None and corrected.low > 0 and not below:
            suspect.append(check)
    return Finding(figures, tuple(failed), tuple(suspect), within)


def _checks(
    figures: Figures, tolerance: float
) -> Mapping[str, tuple[Matched | None, Callable[[Matched, float], Change], Callable[[float], float]]]:
    """Each check's values, its measure at a tail probability, and the rise allowed from a base figure."""
    return {
        "typical": (
            figures.log_totals,
            Matched.mean,
            lambda log_ms: math.log1p(max(tolerance, LEAST_RISE_MS / math.exp(log_ms))),
        ),
        "p95": (
            figures.totals_ms,
            lambda totals, tail: totals.quantile(0.95, tail),
            lambda ms: max(tolerance * ms, LEAST_RISE_MS),
        ),
        "errors": (figures.errors, Matched.share, lambda share: max(tolerance * share, LEAST_ERROR_RISE)),
    }


def _on_time(checks: Sequence[str]) -> bool:
    return any(check != "errors" for check in checks)


def _badness(finding: Finding) -> tuple[bool, bool, float]:
    """By the rise that is certain, so that a noisy rare name does not come first."""
    logs = finding.figures.log_totals
    low = logs.mean().low if logs else None
    return bool(finding.failed), bool(finding.suspect), -math.inf if low is None else low
