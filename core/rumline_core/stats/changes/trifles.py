"""Changes that are real, and that nobody wants to be told of. Each test reads only what its find has read."""

import numpy as np

from rumline_core.stats.changes.kinds import Difference
from rumline_core.stats.changes.noise import deviation
from rumline_core.stats.changes.scan import Find
from rumline_core.stats.changes.splits import MIN_SIDE, Floats

_TINY_SHARE_OF_LEVEL = 0.005
_TINY_SHARE_OF_RANGE = 0.1
_BURST_POINTS = 3 * MIN_SIDE
_MEMORY_POINTS = 2000
_RETURNED_SHARE = 0.25


class Trifles:
    """Sifts the finds of one series. They must come in order."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._ranges = np.maximum.accumulate(values) - np.minimum.accumulate(values)
        self._unreported = 0.0
        self._burst: tuple[int, Difference] | None = None

    def sift(self, find: Find, difference: Difference) -> Difference | None:
        """The difference to report, if any."""
        if self._ends_burst(find, difference):
            self._burst = None
            return None
        if self._starts_burst(find, difference):
            self._burst = find.index + _BURST_POINTS + MIN_SIDE, difference
            return None
        if not self._is_tiny(find, difference.before, difference.after):
            self._unreported = 0.0
            return difference
        if difference.shape not in ("level", "drift"):
            return None
        # Tiny steps in one direction add up, and the one that takes the sum over the line is reported.
        before = difference.before - self._unreported
        if self._is_tiny(find, before, difference.after):
            self._unreported = difference.after - before
            return None
        self._unreported = 0.0
        return Difference(difference.shape, difference.figure, before, difference.after)

    def _is_tiny(self, find: Find, before: float, after: float) -> bool:
        """Beside the level, and also beside what the series has done so far."""
        seen = self._ranges[min(find.index, find.high) - 1]
        return bool(
            abs(after - before) < min(_TINY_SHARE_OF_LEVEL * abs(before), _TINY_SHARE_OF_RANGE * seen)
        )

    def _starts_burst(self, find: Find, difference: Difference) -> bool:
        """A long spike: over within a few points, and no higher than the series has spiked before."""
        shift = difference.after - difference.before
        later = self._values[
            find.index + _BURST_POINTS - 2 : min(find.index + _BURST_POINTS + 3, find.horizon)
        ]
        if difference.shape != "level" or len(later) < MIN_SIDE:
            return False
        if abs(shift) <= 3 * deviation(self._values[find.low : find.index]):
            return False
        if abs(np.median(later) - difference.before) > _RETURNED_SHARE * abs(shift):
            return False
        past = self._values[max(0, find.index - _MEMORY_POINTS) : find.index]
        return bool(((past - difference.before) / shift > 0.5).sum() >= MIN_SIDE)

    def _ends_burst(self, find: Find, difference: Difference) -> bool:
        if self._burst is None:
            return False
        until, burst = self._burst
        back = abs(difference.after - burst.before) <= 0.5 * abs(burst.after - burst.before)
        return find.index <= until and back
