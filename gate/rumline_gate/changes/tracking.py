"""Matching the changes found today with those that the ledger knows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.changes.axis import Axis
from rumline_gate.changes.history import Series
from rumline_gate.changes.ledger import Anchor, LedgerEntry
from rumline_gate.changes.standing import Standing, standings
from rumline_gate.stats.changes.detector import Change, confidence_of

_SAME_WITHIN_POINTS = 10
_FINGERPRINT_POINTS = 5


@dataclass(frozen=True, eq=False)
class Tracked:
    """A change with an id. Its positions count the series' points."""

    id: str
    series: Series
    change: Change
    entry: LedgerEntry
    """As the ledger had it, or a fresh one."""
    standing: Standing
    undone_by: str | None = None

    @property
    def is_open(self) -> bool:
        confirmed = self.change.status == "confirmed"
        return confirmed and self.change.is_regression and self.standing.is_open

    @property
    def slot(self) -> int:
        return int(self.series.slots[self.change.index])


def track(
    series: Series, axis: Axis, found: Sequence[Change], entries: Sequence[LedgerEntry]
) -> tuple[list[Tracked], list[LedgerEntry]]:
    """The series' changes in order, and the entries whose place is no longer in the data."""
    recalled = [(entry, _recall(entry, series, axis)) for entry in entries]
    absent = [entry for entry, change in recalled if change is None and _is_kept(entry)]
    known = [(entry, change) for entry, change in recalled if change is not None]

    pairs = sorted(
        (old.status != "confirmed", abs(old.index - new.index), at, to)
        for at, (_, old) in enumerate(known)
        for to, new in enumerate(found)
        if _is_same(old, new)
    )
    partner: dict[int, int] = {}
    for *_, at, to in pairs:
        if to not in partner and at not in partner.values():
            partner[to] = at

    # A confirmed change stays as it was announced, whether or not today's data would find it again.
    current = [(entry, old) for entry, old in known if old.status == "confirmed"]
    drifts = [change for _, change in current if change.kind == "drift"]
    ids = {entry.id for entry in entries}
    for to, change in enumerate(found):
        if to in partner:
            earlier = known[partner[to]][0]
            if earlier.status == "confirmed":
                continue
            entry = _entry(earlier.id, series, axis, change)
            entry = entry.model_copy(update={"announced": earlier.announced, "finding": earlier.finding})
        elif any(_is_part_of(drift, change) for drift in drifts):
            continue
        else:
            entry = _entry(_fresh_id(series, axis, change, ids), series, axis, change)
            ids.add(entry.id)
        current.append((entry, change))
    absent += [
        entry
        for at, (entry, old) in enumerate(known)
        if old.status == "provisional" and entry.announced and at not in partner.values()
    ]
    current.sort(key=lambda pair: pair[1].index)
    tracked = []
    for (entry, change), standing in zip(
        current, standings(series.values, [change for _, change in current]), strict=True
    ):
        undone_at = standing.undone_at if change.is_regression else None
        undone_by = None if undone_at is None else current[undone_at][0].id
        tracked.append(Tracked(entry.id, series, change, entry, standing, undone_by))
    return tracked, absent


def _is_kept(entry: LedgerEntry) -> bool:
    return entry.status == "confirmed" or entry.announced


def _is_same(old: Change, new: Change) -> bool:
    opposed = (old.after - old.before) * (new.after - new.before) < 0
    gap = max(old.earliest, new.earliest) - min(max(old.latest, old.end), max(new.latest, new.end))
    # A drift that goes on after it was confirmed is news, though it starts where the old one ends.
    if old.kind == new.kind == "drift" and gap >= 0:
        return not opposed and abs(old.index - new.index) <= _SAME_WITHIN_POINTS
    return gap <= _SAME_WITHIN_POINTS and (not opposed or "neither" in (old.direction, new.direction))


def _is_part_of(drift: Change, change: Change) -> bool:
    """A backfill can lengthen a staircase's steps until each is found by itself."""
    return drift.direction == change.direction and drift.index <= change.index and change.end <= drift.end


def _fresh_id(series: Series, axis: Axis, change: Change, taken: set[str]) -> str:
    """From the series and the place, so that it is also the same from run to run with no ledger."""
    anchor = _anchor(series, axis, change.index)
    text = f"{series.name}\0{anchor.commit or anchor.time_ms or anchor.index}"
    while (digest := hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]) in taken:
        text += "+"
    return digest


def _anchor(series: Series, axis: Axis, point: int) -> Anchor:
    slot = int(series.slots[point])
    return Anchor(
        index=int(series.indexes[point]),
        commit=axis.commit(slot),
        time_ms=axis.time_ms(slot),
        values=series.values[point : point + _FINGERPRINT_POINTS].tolist(),
    )


def _entry(entry_id: str, series: Series, axis: Axis, change: Change) -> LedgerEntry:
    return LedgerEntry(
        id=entry_id,
        series=series.name,
        status=change.status,
        kind=change.kind,
        direction=change.direction,
        start=_anchor(series, axis, change.index),
        end=_anchor(series, axis, change.end),
        points_earlier=change.index - change.earliest,
        points_later=change.latest - change.index,
        figure=change.figure,
        before=change.before,
        after=change.after,
        magnitude=change.magnitude,
        relative=change.relative,
        evidence=change.evidence,
        announced=False,
    )


def _recall(entry: LedgerEntry, series: Series, axis: Axis) -> Change | None:
    index = _find(entry.start, series, axis)
    if index is None:
        return None
    scale = _scale(entry.start, series.values[index:])
    change = Change(
        index=index,
        kind=entry.kind,
        status=entry.status,
        magnitude=entry.magnitude,
        confidence=confidence_of(entry.evidence),
        direction=entry.direction,
        end=max(index, _find(entry.end, series, axis) or 0) if entry.kind == "drift" else index,
        earliest=max(0, index - entry.points_earlier),
        latest=min(len(series.values) - 1, index + entry.points_later),
        figure=entry.figure,
        before=entry.before * scale,
        after=entry.after * scale,
        relative=entry.relative,
        evidence=entry.evidence,
    )
    # Whether higher is better is today's setting: a forgotten flag must not mislabel a change for ever.
    return change.seen_as(higher_is_better=series.higher_is_better)


def _scale(anchor: Anchor, values: np.ndarray) -> float:
    """What the anchor's values have been multiplied by: a series in µs is in ms once it has runs in both."""
    then, today = np.array(anchor.values), values[: len(anchor.values)]
    if len(then) < 2 or len(then) != len(today) or not then.all():
        return 1.0
    ratios = today / then
    return float(ratios[0]) if ratios[0] > 0 and np.allclose(ratios, ratios[0], rtol=1e-9, atol=0) else 1.0


def _find(anchor: Anchor, series: Series, axis: Axis) -> int | None:
    """The anchor's point today: by its commit, else its time, else its values."""
    size = len(series.values)
    slot = axis.slot_of(anchor.commit, anchor.time_ms)
    matches = np.array([], dtype=np.int64)
    if 0 < len(anchor.values) <= size:
        matches = np.flatnonzero(
            (sliding_window_view(series.values, len(anchor.values)) == anchor.values).all(1)
        )
    if slot is not None:
        if not size or not series.slots[0] <= slot <= series.slots[-1]:
            return None
        matches = matches[series.slots[matches] == slot]
        return int(matches[0]) if len(matches) else int(np.searchsorted(series.slots, slot))
    if anchor.commit is not None and axis.commits is not None:
        return None
    if not len(matches) and anchor.values:
        # A backfill or a correction may have touched the fingerprint's points, so most of them will do.
        present = np.isin(anchor.values, series.values)
        if present.mean() > 0.5:
            first = int(present.argmax())
            matches = np.maximum(np.flatnonzero(series.values == anchor.values[first]) - first, 0)
    if len(matches):
        return int(matches[np.abs(series.indexes[matches] - anchor.index).argmin()])
    return None
