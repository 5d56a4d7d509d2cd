"""Changes that are real but not worth a report: tiny ones, and bursts like those the series has had."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.stats.changes.kinds import Difference
from rumline_gate.stats.changes.noise import deviation
from rumline_gate.stats.changes.scan import Candidate
from rumline_gate.stats.changes.splits import MIN_SIDE, Floats

# Shares of the level. A step within the noise has the higher line, since a wander makes such steps too.
_TINY_JUMP_SHARE, _TINY_STEP_SHARE = 0.005, 0.0075
_TINY_SHARE_OF_RANGE = 0.1
_BURST_POINTS = 3 * MIN_SIDE
# The median of the last MIN_SIDE of these is back at the old level if the burst is over.
_BURST_WAIT = _BURST_POINTS + MIN_SIDE // 2 + 1
_SMALL_BURST_SHARE = 0.02  # of the level; below it, nobody would look into a change that is already over
_MEMORY_POINTS = 2000
_NOISE_DEVIATIONS = 3.0
_RETURNED_SHARE = 0.25  # of the burst's height


class MinorChanges:
    """Filters the candidates of one series. They must come in order."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._ranges = np.maximum.accumulate(values) - np.minimum.accumulate(values)
        self._unreported = 0.0
        self._burst_end, self._level_before_burst = 0, 0.0
        self.horizon = 0
        """How many points the series must have for the answers so far to be final."""

    def reportable(self, candidate: Candidate, difference: Difference) -> Difference | None:
        if candidate.index <= self._burst_end:
            # A change that is still there after the burst counts from the level before it.
            height = abs(difference.after - difference.before)
            difference = replace(difference, before=self._level_before_burst)
            lasts = abs(difference.after - difference.before) > _RETURNED_SHARE * height
            if not (lasts and difference.moves_level and candidate.high > self.horizon):
                return None
            self._burst_end = 0
        elif self._starts_burst(candidate):
            self._burst_end = candidate.index + _BURST_POINTS
            return None
        if not difference.moves_level:
            return None if self._is_tiny(candidate, difference) else difference
        # Tiny steps in one direction add up, and the one that takes the sum over the line is reported.
        summed = replace(difference, before=difference.before - self._unreported)
        for each in (difference, summed):
            if not self._is_tiny(candidate, each):
                self._unreported = 0.0
                return each
        self._unreported = summed.after - summed.before
        return None

    def _is_tiny(self, candidate: Candidate, difference: Difference) -> bool:
        """Beside the level, and also beside what the series has done so far."""
        share = _TINY_JUMP_SHARE if candidate.is_jump else _TINY_STEP_SHARE
        seen = self._ranges[min(candidate.index, candidate.high) - 1]
        limit = min(share * abs(difference.before), _TINY_SHARE_OF_RANGE * seen)
        return bool(abs(difference.after - difference.before) < limit)

    def _starts_burst(self, candidate: Candidate) -> bool:
        """Over within a few points, and either small or no higher than the series' earlier spikes.

        Only a change that may be a burst waits to see whether it is one.
        """
        index = candidate.index
        old, first = self._values[candidate.low : index], self._values[index : index + MIN_SIDE]
        if candidate.ramp or len(first) < MIN_SIDE:
            return False
        level, noise = float(np.median(old)), _NOISE_DEVIATIONS * deviation(old)
        height = abs(float(np.median(first)) - level)
        if height <= noise:
            return False
        if height >= _SMALL_BURST_SHARE * abs(level) and self._spikes_before(index, height / 2) < MIN_SIDE:
            return False
        self.horizon, self._level_before_burst = index + _BURST_WAIT, level
        if self.horizon > len(self._values):
            return False
        left = abs(float(np.median(self._values[self.horizon - MIN_SIDE : self.horizon])) - level)
        return left <= min(_RETURNED_SHARE * height, max(noise, _TINY_JUMP_SHARE * abs(level)))

    def _spikes_before(self, index: int, height: float) -> int:
        # Residual i is that of a window that starts at point i, and no window may reach past `index`.
        end = max(0, index - 2 * _BURST_POINTS)
        return int((self._residuals[max(0, end - _MEMORY_POINTS) : end] > height).sum())

    @cached_property
    def _residuals(self) -> Floats:
        """Distances from a running median that follows lasting changes and ignores bursts."""
        span = min(2 * _BURST_POINTS + 1, len(self._values))
        windows = sliding_window_view(self._values, span)
        medians = np.partition(windows, span // 2)[:, span // 2]
        return np.asarray(np.abs(windows[:, span // 2] - medians), dtype=np.float64)
