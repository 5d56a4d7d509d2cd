"""Changes of several series that one commit explains, as one finding."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumline_gate.changes.history import Series
from rumline_gate.changes.tracking import Tracked
from rumline_gate.stats.changes.detector import Change, Status, confidence_of, describe_split, find_changes
from rumline_gate.stats.changes.pooling import (
    Profile,
    common_signal,
    locate,
    profile,
    shift_evidence,
    shift_ratios,
)
from rumline_gate.stats.changes.splits import MIN_SIDE, THRESHOLD

_CONTEXT_POINTS = 200
_SLACK_POINTS = 20
_MAX_LOSS = 7.0  # log-likelihood that a series may give up to agree with the others on one commit
_SUPPORT = 5.0  # evidence at a commit chosen beforehand; chance gives it to one series in 600
_SCREEN = 0.7 * _SUPPORT  # the first look ranks other points and has no discount, so its bar is lower

Changes = Mapping[Series, Sequence[Tracked]]
Moving = Mapping[int, Sequence[Series]]  # by slot


@dataclass(frozen=True)
class Support:
    """A series that moved at a finding's commit, too faintly to be a change by itself."""

    series: Series
    change: Change


@dataclass(frozen=True)
class ChangeGroup:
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
    def main_change(self) -> Change:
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


def group(changes: Changes) -> list[ChangeGroup]:
    tracked = sorted(
        (each for of_series in changes.values() for each in of_series),
        key=lambda each: (each.change.kind == "drift", -each.change.evidence),
    )
    profiles = {each: _change_profile(each, changes) for each in tracked}
    lows, highs = np.array([*map(_reach, tracked)], dtype=np.int64).reshape(-1, 2).T
    position = {each: at for at, each in enumerate(tracked)}
    waiting = np.ones(len(tracked), dtype=bool)
    moving = _moving_series(changes)
    findings = []
    for at, seed in enumerate(tracked):
        if not waiting[at]:
            continue
        waiting[at] = False
        near = [tracked[to] for to in np.flatnonzero(waiting & (lows <= highs[at]) & (highs >= lows[at]))]
        if seed.change.kind == "drift":
            finding = _group_drifts(seed, near)
        else:
            slots = np.arange(lows[at], highs[at] + 1)
            members = _agreeing(seed, near, profiles, slots)
            finding = _located(members, [profiles[each] for each in members], slots, changes, moving)
        findings.append(finding)
        waiting[[position[each] for each in finding.members]] = False
    findings += _faint_findings(changes, findings, moving)
    return sorted(findings, key=lambda finding: finding.slot)


def _moving_series(changes: Changes) -> Moving:
    """A rough first look, in one pass, so that a finding need not ask every series for its support."""
    moving = defaultdict(list)
    for series, tracked in changes.items():
        if len(changes) < 2 or len(series.values) < 2 * MIN_SIDE:
            continue
        cuts = sorted({point for each in tracked for point in (each.change.index, each.change.end)})
        ratios = np.concatenate(
            [shift_ratios(part, _CONTEXT_POINTS) for part in np.split(series.values, cuts)]
        )
        for point in np.flatnonzero(ratios >= _SCREEN).tolist():
            for slot in range(series.slots[point - 1] + 1, series.slots[point] + 1):
                moving[slot].append(series)
    return moving


def _reach(tracked: Tracked) -> tuple[int, int]:
    slots, change = tracked.series.slots, tracked.change
    last = min(change.latest + _SLACK_POINTS, len(slots) - 1)
    return int(slots[max(change.earliest - _SLACK_POINTS, 0)]), int(slots[last])


def _stretch(series: Series, changes: Changes, point: int, ignored: Tracked | None = None) -> slice:
    """The points around this one, short of the series' other changes."""
    tracked = changes[series]
    after = bisect_right(tracked, point, key=lambda each: each.change.index)
    others = [each.change for each in tracked[max(0, after - 2) : after + 2] if each is not ignored]
    low = max(
        [0, point - _CONTEXT_POINTS, *(min(other.end, point) for other in others if other.index <= point)]
    )
    high = min([point + _CONTEXT_POINTS, *(other.index for other in others if other.index > point)])
    return slice(low, high)


def _profile(series: Series, changes: Changes, point: int) -> Profile:
    stretch = _stretch(series, changes, point)
    return profile(series.values[stretch], series.slots[stretch])


def _change_profile(tracked: Tracked, changes: Changes) -> Profile:
    """Of the places near the change. Further off, the stretch may hold another that was not reported."""
    series, change = tracked.series, tracked.change
    stretch = _stretch(series, changes, change.index, tracked)
    found = profile(series.values[stretch], series.slots[stretch])
    points = np.arange(len(found.ratios)) + stretch.start
    if change.kind == "drift" or min(change.index - points[0], points[-1] - change.index) < MIN_SIDE:
        # A profile cannot see the start of a slope, nor a change this close to another.
        return Profile(found.slots, np.where(points == change.index, change.evidence, 0.0))
    near = (points >= change.earliest - _SLACK_POINTS) & (points <= change.latest + _SLACK_POINTS)
    return Profile(found.slots, np.where(near, found.ratios, 0.0))


def _agreeing(
    seed: Tracked, near: Sequence[Tracked], profiles: Mapping[Tracked, Profile], slots: np.ndarray
) -> list[Tracked]:
    members, summed = {seed.series: seed}, profiles[seed].at(slots)
    # Those at the very same commit first. Twice, since one may agree only with all the others together.
    near = sorted(near, key=lambda each: each.slot != seed.slot)
    for each in (*near, *near):
        if each.series in members:
            continue
        ratios = profiles[each].at(slots)
        loss = summed.max() + profiles[each].ratios.max() - (summed + ratios).max()
        same_commit = any(each.slot == member.slot for member in members.values())
        if same_commit or (loss <= _MAX_LOSS and ratios.max() > _SUPPORT):
            members[each.series] = each
            summed = summed + ratios
    return list(members.values())


def _located(
    members: Sequence[Tracked],
    profiles: Sequence[Profile],
    slots: np.ndarray,
    changes: Changes,
    moving: Moving,
) -> ChangeGroup:
    summed = np.sum([each.at(slots) for each in profiles], axis=0)
    if summed.max() < _SUPPORT:  # only the ledger remembers it
        slot = members[0].slot
        return ChangeGroup(members, [], slot, slot, slot)
    slot = int(slots[locate(summed)[1]])
    joined = {member.series for member in members}
    others = [series for series in moving.get(slot, ()) if series not in joined]
    supports = list(_supports(others, changes, slot))
    for support in supports:
        summed += _profile(support.series, changes, support.change.index).at(slots)
    first, slot, last = (int(slots[at]) for at in locate(summed))
    if len(members) == 1 and not supports and first <= members[0].slot <= last:
        slot = members[0].slot  # one series must not name two commits
    return ChangeGroup(members, supports, slot, first, last)


def _supports(candidates: Sequence[Series], changes: Changes, slot: int) -> Iterator[Support]:
    for series in candidates:
        point = int(np.searchsorted(series.slots, slot))
        stretch = _stretch(series, changes, point)
        values, split = series.values[stretch], point - stretch.start
        evidence = shift_evidence(values, split)
        if evidence < _SUPPORT:
            continue
        ratios = profile(values, series.slots[stretch]).ratios
        if ratios.max() - ratios[split] <= _MAX_LOSS:
            change = describe_split(
                series.values, stretch, point, evidence, higher_is_better=series.higher_is_better
            )
            yield Support(series, change)


def _group_drifts(seed: Tracked, near: Sequence[Tracked]) -> ChangeGroup:
    def span(each: Tracked) -> tuple[int, int]:
        return each.slot, int(each.series.slots[each.change.end])

    members, (low, high) = [seed], span(seed)
    for each in near:
        first, last = span(each)
        overlaps = (
            first == low or min(high, last) - max(low, first) >= (max(high, last) - min(low, first)) / 2
        )
        if each.change.kind == "drift" and overlaps and all(each.series is not one.series for one in members):
            members.append(each)
    spans = [span(member) for member in members]
    return ChangeGroup(members, [], low, min(spans)[0], max(last for _, last in spans))


def _faint_findings(changes: Changes, findings: Sequence[ChangeGroup], moving: Moving) -> list[ChangeGroup]:
    """Shifts that no series shows by itself, and several show together."""
    if len(changes) < 2:
        return []
    stretches: list[tuple[np.ndarray, np.ndarray]] = []
    supported = defaultdict(set)
    for support in (each for finding in findings for each in finding.supports):
        supported[support.series].add(support.change.index)
    for series, tracked in changes.items():
        cuts = supported[series] | {
            point for each in tracked for point in (each.change.index, each.change.end)
        }
        worse = -series.values if series.higher_is_better else series.values
        stretches += zip(np.split(worse, sorted(cuts)), np.split(series.slots, sorted(cuts)), strict=True)
    size = 1 + max(int(series.slots[-1]) for series in changes)
    faint = []
    for shift in find_changes(common_signal([each for each in stretches if len(each[0]) > 1], size)):
        slots = np.arange(max(0, shift.earliest - _SLACK_POINTS), min(size, shift.latest + _SLACK_POINTS))
        if any(slots[0] <= each.last_suspect and each.first_suspect <= slots[-1] for each in findings):
            continue
        supports = list(_supports(moving.get(shift.index, ()), changes, shift.index))
        if len(supports) > 1 and sum(each.change.evidence for each in supports) >= THRESHOLD:
            summed = np.sum(
                [_profile(each.series, changes, each.change.index).at(slots) for each in supports], 0
            )
            first, slot, last = (int(slots[at]) for at in locate(summed))
            faint.append(ChangeGroup([], supports, slot, first, last))
    return faint
