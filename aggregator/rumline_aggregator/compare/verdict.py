"""From two releases' samples to a verdict."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rumline_aggregator.analysis.strata import TAIL, Change, Matched
from rumline_aggregator.compare.figures import Figures
from rumline_aggregator.compare.findings import Finding
from rumline_aggregator.compare.measure_checks import CHECKED_MEASURES, MIN_EVENTS, MeasureCheck
from rumline_aggregator.compare.samples import NameSamples

Verdict = Literal["pass", "fail", "inconclusive"]

DEFAULT_TOLERANCE = 0.08
# Rises smaller than these never fail: 2 ms to 3 ms is 50%, and with enough events any rise is certain.
MIN_RISE_MS = 5
MIN_ERROR_RISE = 0.001
# Rare names never have the events to settle, so a pass cannot wait for all of them.
SETTLED_SHARE = 0.8
COMPARABLE_SHARE = 0.5
CULPRIT_SHARE = 0.1  # of its name's rise

TIMING_CHECKS = ("typical", "p95", "errors")
CHECKS = (*TIMING_CHECKS, *(measure.name for measure in CHECKED_MEASURES))


@dataclass(frozen=True)
class Checked:
    """What the checks say of one name, or of all."""

    figures: Figures
    failed: tuple[str, ...]  # checks that clearly rose by more than the tolerance
    suspect: tuple[str, ...]  # checks that clearly rose, and perhaps by more than the tolerance
    within: bool  # the typical time is shown to be within the tolerance; if that is not checked, the rest is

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
    overall: Checked
    names: list[tuple[NameSamples, Checked]]  # worst first
    tolerance: float
    comparable_share: float  # of the head's events, those in a stratum that the base has too
    settled_share: float  # of the comparable events, those of names that pass
    checks: Collection[str] = CHECKS
    measures: Sequence[MeasureCheck] = ()
    segments: Sequence[Finding] = ()  # each of which fails the release

    @property
    def has_timings(self) -> bool:
        """Whether the verdict rests on timed events, rather than on the network wait or vitals alone."""
        return bool(self.names) and any(check in TIMING_CHECKS for check in self.checks)

    def including(self, measures: Sequence[MeasureCheck], segments: Sequence[Finding]) -> "Judgement":
        overall = replace(
            self.overall,
            failed=(*self.overall.failed, *(own.measure.name for own in measures if own.failed)),
            suspect=(*self.overall.suspect, *(own.measure.name for own in measures if own.suspect)),
        )
        if not self.has_timings:
            overall = replace(overall, within=bool(measures) and all(own.within for own in measures))
        names = [(name, _with_segments(name, checked, segments)) for name, checked in self.names]
        names.sort(key=lambda pair: not pair[1].failed)
        return replace(self, overall=overall, names=names, measures=measures, segments=segments)

    @property
    def verdict(self) -> Verdict:
        results = [self.overall, *(checked for _, checked in self.names)]
        if self.segments or any(checked.failed for checked in results):
            return "fail"
        covered = self.comparable_share >= COMPARABLE_SHARE and self.settled_share >= SETTLED_SHARE
        clear = self.overall.within and not any(checked.suspect for checked in results)
        return "pass" if (covered or not self.has_timings) and clear else "inconclusive"

    def culprits(self) -> list[Culprit]:
        """The stages of names that fail on time, then of suspect ones, each by the time they add."""
        ranked: list[tuple[int, Culprit]] = []
        for samples, checked in self.names:
            if (rank := self._blame(checked)) is None:
                continue
            stages = checked.figures.stages_ms()
            rise_ms = sum(max(0, change.change) for change in stages.values())
            for place, (stage, change) in enumerate(stages.items()):
                if change.change > 0 and (place == 0 or change.change >= CULPRIT_SHARE * rise_ms):
                    ranked.append((rank, Culprit(samples.kind, samples.name, stage, change.change)))
        return [culprit for _, culprit in sorted(ranked, key=lambda pair: (pair[0], -pair[1].change_ms))]

    def _blame(self, checked: Checked) -> int | None:
        for rank, checks in enumerate((checked.failed, checked.suspect)):
            if _on_time(checks):
                return rank
        # A rise that is spread thinly over many names can be clear only in their sum.
        logs = checked.figures.log_totals
        spread = _on_time(self.overall.failed) and logs and logs.mean().change > math.log1p(self.tolerance)
        return 2 if spread else None


def judge(
    names: Sequence[NameSamples],
    head_events: int,
    tolerance: float = DEFAULT_TOLERANCE,
    checks: Collection[str] = CHECKS,
) -> Judgement:
    """By the checks of timed events. `head_events` also counts those of names that are not among `names`."""
    figures = [Figures([name]) for name in names]
    # Bonferroni's correction: one chance in 40 of a false alarm is shared by all checks of all names.
    tail = TAIL / (len(TIMING_CHECKS) * (1 + sum(own.errors is not None for own in figures)))
    found = [(name, _check(own, tolerance, tail, checks)) for name, own in zip(names, figures, strict=True)]
    comparable = settled = 0.0
    for name, checked in found:
        if matched := checked.figures.errors:
            events = name.head.events * len(matched.head.values) / len(name.head.strata)
            comparable += events
            settled += events * (checked.verdict == "pass")
    return Judgement(
        _check(Figures(names), tolerance, tail, checks),
        sorted(found, key=lambda pair: _badness(pair[1]), reverse=True),
        tolerance,
        min(1.0, comparable / max(1, head_events)),
        settled / comparable if comparable else 0.0,
        checks,
    )


def _check(figures: Figures, tolerance: float, corrected_tail: float, checks: Collection[str]) -> Checked:
    failed, suspect, within = [], [], {}
    for check, (matched, measure, allowed) in _checks(figures, tolerance).items():
        if matched is None or check not in checks:
            continue
        # A pass needs no correction: the more names there are, the harder it is to get.
        plain, corrected = measure(matched, TAIL), measure(matched, corrected_tail)
        limit, enough = allowed(plain.base), matched.fewest >= MIN_EVENTS
        below = plain.high is not None and plain.high <= limit
        within[check] = below and enough
        if corrected.low is not None and corrected.low > limit and enough:
            failed.append(check)
        elif corrected.low is not None and corrected.low > 0 and not below:
            suspect.append(check)
    settled = within.get("typical", False) if "typical" in checks else bool(within) and all(within.values())
    return Checked(figures, tuple(failed), tuple(suspect), settled)


def _with_segments(name: NameSamples, checked: Checked, segments: Sequence[Finding]) -> Checked:
    """A name's network wait and vitals are judged as segments."""
    page = {"name": name.name, "kind": name.kind}
    own = [
        found.measure for found in segments if "name" in found.where and found.where.items() <= page.items()
    ]
    more = [measure.name for measure in CHECKED_MEASURES if measure.name in own]
    return replace(checked, failed=(*checked.failed, *more))


def _checks(
    figures: Figures, tolerance: float
) -> Mapping[str, tuple[Matched | None, Callable[[Matched, float], Change], Callable[[float], float]]]:
    """Each check's values, its measure at a tail probability, and the rise allowed from a base figure."""
    return {
        "typical": (
            figures.log_totals,
            Matched.mean,
            lambda log_ms: math.log1p(max(tolerance, MIN_RISE_MS / math.exp(log_ms))),
        ),
        "p95": (
            figures.totals_ms,
            lambda totals, tail: totals.quantile(0.95, tail),
            lambda ms: max(tolerance * ms, MIN_RISE_MS),
        ),
        "errors": (figures.errors, Matched.share, lambda share: max(tolerance * share, MIN_ERROR_RISE)),
    }


def _on_time(checks: Sequence[str]) -> bool:
    return "typical" in checks or "p95" in checks


def _badness(checked: Checked) -> tuple[bool, bool, float]:
    """By the rise that is certain, so that a noisy rare name does not come first."""
    logs = checked.figures.log_totals
    low = logs.mean().low if logs else None
    return bool(checked.failed), bool(checked.suspect), -math.inf if low is None else low
