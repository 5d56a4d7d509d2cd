"""From a history and a ledger to ranked findings and a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rumline_core.errors import NotMeasuredError
from rumline_core.verdicts import Verdict
from rumline_gate.changes.grouping import ChangeGroup, group
from rumline_gate.changes.history import History, Series
from rumline_gate.changes.ledger import LedgerEntry
from rumline_gate.changes.tracking import Tracked, track
from rumline_gate.stats.changes.detector import find_changes
from rumline_gate.stats.changes.splits import MIN_SIDE
from rumline_gate.tables.names import may_be_better_higher


@dataclass(frozen=True)
class Policy:
    min_distance: int = MIN_SIDE
    keep_trifles: bool = False
    fail_on_provisional: bool = False
    min_magnitude: float = 0.0
    """A smaller regression is reported, and does not fail."""

    def is_due(self, tracked: Tracked) -> bool:
        confirmed = tracked.change.status == "confirmed"
        return confirmed or (self.fail_on_provisional and self.is_serious(tracked))

    def is_serious(self, tracked: Tracked) -> bool:
        standing = tracked.standing
        return (
            tracked.change.is_regression
            and not standing.is_gone
            and standing.share_left >= self.min_magnitude
        )


@dataclass(frozen=True)
class Analysis:
    history: History
    policy: Policy
    changes: Sequence[Tracked]
    findings: Sequence[ChangeGroup]
    """Ranked: confirmed before provisional, then by confidence to two places, then by magnitude."""
    absent: Sequence[LedgerEntry]
    """What the ledger knows of series or commits that today's data lacks."""

    def is_new(self, tracked: Tracked) -> bool:
        return self.policy.is_due(tracked) and not tracked.entry.announced

    def is_new_regression(self, finding: ChangeGroup) -> bool:
        """A commit fails one run, though its series may be confirmed on different days."""
        announced = any(
            each.entry.announced
            and each.change.is_regression
            and (self.policy.is_serious(each) or abs(each.change.magnitude) >= self.policy.min_magnitude)
            for each in finding.members
        )
        return not announced and any(
            self.policy.is_serious(each) and self.is_new(each) for each in finding.members
        )

    @property
    def verdict(self) -> Verdict:
        if any(map(self.is_new_regression, self.findings)):
            return "fail"
        unjudged = len(self.too_short) == len(self.history.series)
        return "inconclusive" if unjudged or self.silent or self.doubtful_falls else "pass"

    @property
    def silent(self) -> list[Series]:
        """A regression that makes a benchmark time out leaves no values, and so no change."""
        return [series for series in self.history.series if series.empty_at_end >= MIN_SIDE]

    @property
    def doubtful_falls(self) -> list[Series]:
        """Series that fell, in which lower is only assumed to be better, against what the name suggests."""
        fallen = (
            each.series
            for each in self.changes
            if each.change.status == "confirmed"
            and each.change.moves_level
            and each.change.direction == "better"
            and not each.standing.is_gone
            and each.standing.share_left >= self.policy.min_magnitude
        )
        return [
            series
            for series in dict.fromkeys(fallen)
            if not series.direction_known and may_be_better_higher(series.name)
        ]

    @property
    def too_short(self) -> list[Series]:
        return [series for series in self.history.series if series.too_short]

    def ledger_entries(self) -> list[LedgerEntry]:
        """The ledger once this result has been delivered."""
        # What a provisional change takes back may yet turn out to be a regression that must fail a run.
        in_doubt = {each.series for each in self.changes if each.change.status == "provisional"}

        def is_told(each: Tracked) -> bool:
            excused = each.change.is_regression and not self.policy.is_serious(each)
            waits = excused and each.series in in_doubt and not each.standing.is_gone_for_good
            return each.entry.announced or (self.is_new(each) and not waits)

        told = [
            each.entry.model_copy(update={"announced": is_told(each), "finding": finding.id})
            for finding in self.findings
            for each in finding.members
        ]
        return [*self.absent, *told]


def analyse(history: History, entries: Sequence[LedgerEntry] = (), policy: Policy | None = None) -> Analysis:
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
        key=lambda each: (
            each.status != "confirmed",
            -round(each.confidence, 2),
            -abs(each.main_change.magnitude),
        ),
    )
    return Analysis(
        history, policy, [each for tracked in changes.values() for each in tracked], findings, absent
    )
