"""From a history and a ledger to ranked findings and a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rumline_core.errors import NotMeasuredError
from rumline_gate.changes.grouping import Finding, group
from rumline_gate.changes.history import History, Series
from rumline_gate.changes.ledger import Entry
from rumline_gate.changes.tracking import Tracked, track
from rumline_gate.stats.changes.detector import Change, find_changes
from rumline_gate.stats.changes.splits import MIN_SIDE


@dataclass(frozen=True)
class Policy:
    min_distance: int = MIN_SIDE
    keep_trifles: bool = False
    fail_on_provisional: bool = False
    min_magnitude: float = 0.0
    """A smaller regression is reported, and does not fail."""

    def is_due(self, change: Change) -> bool:
        return change.status == "confirmed" or (self.fail_on_provisional and self.is_serious(change))

    def is_serious(self, change: Change) -> bool:
        return change.is_regression and (abs(change.magnitude) >= self.min_magnitude or not change.relative)


@dataclass(frozen=True)
class Analysis:
    history: History
    policy: Policy
    changes: Sequence[Tracked]
    findings: Sequence[Finding]
    """Ranked: confirmed before provisional, then by confidence to two places, then by magnitude."""
    absent: Sequence[Entry]
    """What the ledger knows of series or commits that today's data lacks."""

    def is_new(self, tracked: Tracked) -> bool:
        return self.policy.is_due(tracked.change) and not tracked.entry.announced

    def is_serious(self, tracked: Tracked) -> bool:
        return self.policy.is_serious(tracked.change) and not tracked.is_fixed

    def is_new_regression(self, finding: Finding) -> bool:
        """A commit fails one run, though its series may be confirmed on different days."""
        announced = any(
            each.entry.announced and self.policy.is_serious(each.change) for each in finding.members
        )
        return not announced and any(self.is_serious(each) and self.is_new(each) for each in finding.members)

    @property
    def verdict(self) -> Literal["pass", "fail", "inconclusive"]:
        if any(map(self.is_new_regression, self.findings)):
            return "fail"
        return "inconclusive" if len(self.too_short) == len(self.history.series) else "pass"

    @property
    def too_short(self) -> list[Series]:
        return [series for series in self.history.series if series.too_short]

    def ledger_entries(self) -> list[Entry]:
        """The ledger once this result has been delivered."""
        told = [
            each.entry.model_copy(
                update={"announced": each.entry.announced or self.is_new(each), "finding": finding.id}
            )
            for finding in self.findings
            for each in finding.members
        ]
        return [*self.absent, *told]


def analyse(history: History, entries: Sequence[Entry] = (), policy: Policy | None = None) -> Analysis:
    policy = policy or Policy()
    measured = [series for series in history.series if len(series.values)]
    if not measured:
        raise NotMeasuredError("no run has a value, so there is no series to look at")
    known = defaultdict(list)
    for entry in entries:
        known[entry.series].append(entry)
    changes, absent = {}, []
    for series in measured:
        found = (
            []
            if series.too_short
            else find_changes(
                series.values,
                higher_is_better=series.higher_is_better,
                min_distance=policy.min_distance,
                keep_trifles=policy.keep_trifles,
            )
        )
        changes[series], gone = track(series, history.axis, found, known.pop(series.name, []))
        absent += gone
    absent += [entry for others in known.values() for entry in others]
    findings = sorted(
        group(changes),
        key=lambda each: (each.status != "confirmed", -round(each.confidence, 2), -abs(each.lead.magnitude)),
    )
    return Analysis(history, policy, [each for own in changes.values() for each in own], findings, absent)
