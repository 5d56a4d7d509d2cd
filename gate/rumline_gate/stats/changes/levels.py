"""The level that the changes so far have left the series at, so that they add up to where it stands.

Each change starts from this level, and the points after a change are held against it. Only a stable stretch,
which is long and no noisier than usual, is measured afresh.
"""

from dataclasses import dataclass, replace

import numpy as np

from rumline_gate.stats.changes.kinds import Difference
from rumline_gate.stats.changes.noise import deviation
from rumline_gate.stats.changes.splits import MIN_SIDE, STABLE_POINTS, Floats

SETTLING_POINTS = 28  # for this long after a change, its level is checked
_UNSTABLE_NOISE_RATIO = 3.0
_CLEAR_DEVIATIONS = 26.0  # divided by the number of points
_SETTLING_SHARE = 0.03  # a level may be the median of five points, so it holds within this share of itself


@dataclass(frozen=True)
class Level:
    value: float
    stable_value: float
    stable_noise: float

    def is_left_by(self, values: Floats) -> bool:
        """By about 5 deviations for five points, and 2 for fourteen. Noise tends to scale with the level."""
        usual = self.stable_noise * abs(self.value) / (max(abs(self.stable_value), self.stable_noise) or 1.0)
        noise = max(deviation(values), (usual + deviation(values)) / 2)
        slack = min(_SETTLING_SHARE * abs(self.value), abs(self.value - self.stable_value) / 2)
        return abs(float(np.median(values)) - self.value) > max(
            noise * _CLEAR_DEVIATIONS / len(values), slack
        )

    def departure(self, values: Floats) -> tuple[int, int] | None:
        """Where the points after a change leave its level, and how many of them it took to see that."""
        for seen in (2 * MIN_SIDE, STABLE_POINTS, SETTLING_POINTS):
            if seen <= len(values) and self.is_left_by(recent := values[seen // 2 : seen]):
                earlier = values[: seen - MIN_SIDE]
                stayed = np.sign(np.abs(earlier - np.median(recent)) - np.abs(earlier - self.value))
                index, time = 1 + int(np.cumsum(stayed).argmax()), np.arange(seen)
                # A slope is left to the scan, which reports it as one drift.
                as_step, as_slope = (
                    abs(_standardised(shape) @ values[:seen]) for shape in (time >= index, time)
                )
                if as_step >= as_slope:
                    return index, seen
        return None


def continued(
    level: Level | None, difference: Difference, old: Floats, new: Floats, held_points: int
) -> tuple[Difference, Level]:
    """The difference as measured from the level, and the level after it."""
    noise = deviation(old)
    if level is None or (
        held_points >= STABLE_POINTS
        and noise <= _UNSTABLE_NOISE_RATIO * max(level.stable_noise, deviation(new))
    ):
        value = difference.before if difference.moves_level else float(np.median(old))
        level = Level(value, value, noise)
    if not difference.moves_level:
        if not level.is_left_by(recent := new[-SETTLING_POINTS // 2 :]):
            return difference, level
        difference = Difference("level", "median", level.value, float(np.median(recent)))
    return replace(difference, before=level.value), replace(level, value=difference.after)


def _standardised(shape: np.ndarray) -> Floats:
    return np.asarray((shape - shape.mean()) / shape.std())
