"""How much of each change is left, so that a verdict goes by where the series stands now.

A change is held against the last stable level before it. So steps in quick succession add up, and the end
of a short dip is no regression.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rumline_gate.stats.changes.detector import Change
from rumline_gate.stats.changes.noise import deviation
from rumline_gate.stats.changes.splits import STABLE_POINTS, Floats

_UNDONE_SHARE = 0.75
# A change is gone when no more of it is left than the noise, or a small share of the level, explains.
_GONE_DEVIATIONS, _GONE_SHARE = 2.0, 0.02
_LEVEL_POINTS = 32


@dataclass(frozen=True)
class Standing:
    share_left: float = 0.0
    """The least that was left at any later level, as a share of the stable level. Infinite if that is 0."""
    is_gone: bool = False
    is_gone_for_good: bool = False
    """Shown by confirmed changes alone."""
    undone_at: int | None = None
    """The position of the confirmed change that took most of it back."""

    @property
    def is_open(self) -> bool:
        return self.undone_at is None and not self.is_gone_for_good


def standings(values: Floats, changes: Sequence[Change]) -> list[Standing]:
    """One for each change. They must be in order."""
    stops = [*(change.index for change in changes[1:]), len(values)]
    # A confirmed change keeps the figures of its first few points, and the points since then tell more.
    levels = np.array(
        [
            np.median(values[change.end : stop][:_LEVEL_POINTS]) if change.end < stop else change.after
            for change, stop in zip(changes, stops, strict=False)
        ]
    )
    moves = [at for at, change in enumerate(changes) if change.moves_level]
    found = [Standing()] * len(changes)
    first = 0
    for rank, at in enumerate(moves):
        if not rank or changes[at].index - changes[moves[rank - 1]].end >= STABLE_POINTS:
            first = at
        found[at] = _standing(values, changes, changes[first], np.array(moves[rank:]), levels)
    return found


def _standing(
    values: Floats, changes: Sequence[Change], first: Change, moves: np.ndarray, levels: Floats
) -> Standing:
    """Of the first of `moves`. `first` is the change that left the stable level."""
    change, stable = changes[moves[0]], first.before
    rise = change.after - change.before
    left = (levels[moves] - stable) * np.sign(rise)
    if change is first:
        left[0] = abs(rise)
    old = values[max(0, first.index - _LEVEL_POINTS) : max(1, first.index)]
    negligible = max(_GONE_DEVIATIONS * deviation(old), _GONE_SHARE * abs(stable))
    taken_back = left <= (1 - _UNDONE_SHARE) * abs(rise)
    gone = taken_back & (left <= negligible)
    confirmed = np.array([changes[at].status == "confirmed" for at in moves])
    undone = np.flatnonzero((taken_back & confirmed)[1:] & (left[1:] < left[0])) + 1
    return Standing(
        share_left=max(0.0, float(left.min())) / abs(stable) if first.relative and stable else np.inf,
        is_gone=bool(gone.any()),
        is_gone_for_good=bool((gone & confirmed).any()),
        undone_at=int(moves[undone[0]]) if len(undone) else None,
    )
