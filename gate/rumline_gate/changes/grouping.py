"""Changes of several series that one commit explains, as one finding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumline_core.stats.changes.detector import Change, Status, confidence_of, describe_split, find_changes
from rumline_core.stats.changes.pooling import Profile, common_signal, locate, profile, shift_evidence
from rumline_core.stats.changes.splits import THRESHOLD
from rumline_gate.changes.history import Series
from rumline_gate.changes.tracking import Tracked

_CONTEXT_POINTS = 200
_SLACK_POINTS = 20
_MOST_LOST = 7.0  # log-likelihood that a series may give up to agree with the others on one commit
_SUPPORT = 5.0  # evidence at a commit chosen beforehand; chance gives it to one series in 600

Changes = Mapping[Series, Sequence[Tracked]]


@dataclass(frozen=True)
class Support:
    """A series that moved at a finding's commit, too faintly to be a change by itself."""

    series: Series
    change: Change


@dataclass(frozen=True)
class Finding:
    members: Sequence[Tracked]
    supports: Sequence[Support]
    slot: int
    first_suspect: int
    last_suspect: int

    @property
    def id(self) -> str | None:
        """The id of one of its changes. With a ledger, series that join it later do not alter it."""
        known = (member.id for member in self.members if member.entry.finding == member.id)
        return next(known, self.members[0].id if self.members else None)

    @property
    def changes(self) -> list[Change]:
        return [member.change for member in self.members] or [support.change for support in self.supports]

    @property
    def lead(self) -> Change:
        """The change that speaks for the finding: a regression if there is one, and then the largest."""
        return max(self.changes, key=lambda change: (change.is_regression, abs(change.magnitude)))

    @property
    def status(self) -> Status:
        confirmed = any(member.change.status == "confirmed" for member in self.members)
        return "confirmed" if confirmed else "provisional"

    @property
    def confidence(self) -> float:
        # Series of one build share their noise, so their evidence is not added for this.
        return confidence_of(max(change.evidence for change in self.changes))


def group(changes: Changes) -> list[Finding]:
    waiting = sorted(
        (each for own in changes.values() for each in own), key=lambda each: -each.change.evidence
    )
    profiles = {each: _profile(each.series, changes, each.change.index, each) for each in waiting}
    reaches = {each: _reach(each) for each in waiting}
    findings = []
    while waiting:
        seed = waiting[0]
        low, high = reaches[seed]
        near = [each for each in waiting[1:] if reaches[each][0] <= high and reaches[each][1] >= low]
        if seed.change.kind == "drift":
            finding = _group_drifts(seed, near)
        else:
            slots = np.arange(low, high + 1)
            members = _agreeing(seed, near, profiles, slots)
            finding = _located(members, [profiles[each] for each in members], slots, changes)
        findings.append(finding)
        waiting = [each for each in waiting if each not in finding.members]
    findings += _faint_findings(changes, findings)
    return sorted(findings, key=lambda finding: finding.slot)


def _reach(tracked: Tracked) -> tuple[int, int]:
    slots, change = tracked.series.slots, tracked.change
    last = min(change.latest + _SLACK_POINTS, len(slots) - 1)
    return int(slots[max(change.earliest - _SLACK_POINTS, 0)]), int(slots[last])


def _stretch(series: Series, changes: Changes, point: int, own: Tracked | None = None) -> slice:
    """The points around this one, short of the series' other changes."""
    others = [each.change for each in changes[series] if each is not own]
    low = max(
        [0, point - _CONTEXT_POINTS, *(min(other.end, point) for other in others if other.index <= point)]
    )
    high = min([point + _CONTEXT_POINTS, *(other.index for other in others if other.index > point)])
    return slice(low, high)


def _profile(series: Series, changes: Changes, point: int, own: Tracked | None = None) -> Profile:
    stretch = _stretch(series, changes, point, own)
    return profile(series.values[stretch], series.slots[stretch])


def _agreeing(
    seed: Tracked, near: Sequence[Tracked], profiles: Mapping[Tracked, Profile], slots: np.ndarray
) -> list[Tracked]:
    members, summed = [seed], profiles[seed].at(slots)
    # Twice, since one that is far from the seed may still agree with all the others together.
    for each in (*near, *near):
        if each.change.kind == "drift" or any(each.series is member.series for member in members):
            continue
        own = profiles[each].at(slots)
        apart = summed.max() + profiles[each].ratios.max()
        if apart - (summed + own).max() <= _MOST_LOST and own.max() > _SUPPORT:
            members.append(each)
            summed = summed + own
    return members


def _located(
    members: Sequence[Tracked], profiles: Sequence[Profile], slots: np.ndarray, changes: Changes
) -> Finding:
    summed = np.sum([each.at(slots) for each in profiles], axis=0)
    if summed.max() < _SUPPORT:  # only the ledger remembers it
        slot = members[0].slot
        return Finding(members, [], slot, slot, slot)
    slot = int(slots[locate(summed)[1]])
    others = [series for series in changes if all(series is not member.series for member in members)]
    supports = list(_supports(others, changes, slot))
    for support in supports:
        summed += _profile(support.series, changes, support.change.index).at(slots)
    first, slot, last = (int(slots[at]) for at in locate(summed))
    if len(members) == 1 and not supports and first <= members[0].slot <= last:
        slot = members[0].slot  # one series must not name two commits
    return Finding(members, supports, slot, first, last)


def _supports(candidates: Sequence[Series], changes: Changes, slot: int) -> Iterator[Support]:
    for series in candidates:
        point = int(np.searchsorted(series.slots, slot))
        stretch = _stretch(series, changes, point)
        values, split = series.values[stretch], point - stretch.start
        evidence = shift_evidence(values, split)
        if evidence < _SUPPORT:
            continue
        own = profile(values, series.slots[stretch]).ratios
        if own.max() - own[split] <= _MOST_LOST:
            change = describe_split(
                series.values, stretch, point, evidence, higher_is_better=series.higher_is_better
            )
            yield Support(series, change)


def _group_drifts(seed: Tracked, near: Sequence[Tracked]) -> Finding:
    def span(each: Tracked) -> tuple[int, int]:
        return each.slot, int(each.series.slots[each.change.end])

    members, (low, high) = [seed], span(seed)
    for each in near:
        first, last = span(each)
        overlaps = min(high, last) - max(low, first) >= (max(high, last) - min(low, first)) / 2
        if each.change.kind == "drift" and overlaps and all(each.series is not one.series for one in members):
            members.append(each)
    spans = [span(member) for member in members]
    return Finding(members, [], low, min(spans)[0], max(last for _, last in spans))


def _faint_findings(changes: Changes, findings: Sequence[Finding]) -> list[Finding]:
    """Shifts that no series shows by itself, and several show together."""
    if len(changes) < 2:
        return []
    stretches: list[tuple[np.ndarray, np.ndarray]] = []
    for series in changes:
        cuts = {each.change.index for each in changes[series]} | {each.change.end for each in changes[series]}
        cuts |= {
            each.change.index for finding in findings for each in finding.supports if each.series is series
        }
        worse = -series.values if series.higher_is_better else series.values
        stretches += zip(np.split(worse, sorted(cuts)), np.split(series.slots, sorted(cuts)), strict=True)
    size = 1 + max(int(series.slots[-1]) for series in changes)
    faint = []
    for shift in find_changes(common_signal([each for each in stretches if len(each[0])], size)):
        slots = np.arange(max(0, shift.earliest - _SLACK_POINTS), min(size, shift.latest + _SLACK_POINTS))
        if any(slots[0] <= each.last_suspect and each.first_suspect <= slots[-1] for each in findings):
            continue
        supports = list(_supports(list(changes), changes, shift.index))
        if len(supports) > 1 and sum(each.change.evidence for each in supports) >= THRESHOLD:
            summed = np.sum(
                [_profile(each.series, changes, each.change.index).at(slots) for each in supports], 0
            )
            first, slot, last = (int(slots[at]) for at in locate(summed))
            faint.append(Finding([], supports, slot, first, last))
    return faint
