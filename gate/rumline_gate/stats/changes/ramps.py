"""Telling a drift from one or two steps, by fitting flat, slope, flat."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.stats.changes.noise import correlation_time, deviation
from rumline_gate.stats.changes.splits import MIN_SIDE, Floats

_SHORTEST = 2 * MIN_SIDE
_GRID = 96  # corners tried in the coarse search, which bounds its cost
# Log-likelihood by which a ramp must beat one step, the simpler account, and may trail two.
_MARGIN_OVER_STEP, _SLACK_TO_TWO_STEPS = 6.0, 1.0


@dataclass(frozen=True)
class Ramp:
    """The level leaves `before` at `index` and has reached `after` at `end`."""

    index: int
    end: int
    before: float
    after: float
    evidence: float


def _despiked(values: Floats) -> Floats:
    """Points far from their running median pulled in, so that least squares can be used."""
    padded = np.concatenate([values[2:0:-1], values, values[-2:-4:-1]])
    running = np.sort(sliding_window_view(padded, 5))[:, 2]
    reach = 2 * deviation(np.diff(values))
    return np.asarray(running + np.clip(values - running, -reach, reach), dtype=np.float64)


def fit_ramp(values: Floats, low: int, high: int) -> Ramp | None:
    """The ramp in values[low:high], if it fits clearly better than a step and no worse than two."""
    size = high - low
    if size < 2 * _SHORTEST:
        return None
    level = _despiked(values[low:high])
    mean = float(level.mean())
    level = level - mean
    total = float(level @ level)
    if total == 0:
        return None
    foot, top = _best_corners(level)
    shape = np.clip((np.arange(size) - foot) / (top - foot), 0, 1)
    centred = shape - shape.mean()
    rise = float(centred @ level / (centred @ centred))
    residuals = level - rise * centred
    error = max(float(residuals @ residuals), total * 1e-12)
    # The squared error left by the best single step, and by the best second one added to it.
    split, gain = _best_step(level)
    one_step = total - gain
    two_steps = one_step - max(_best_step(level[:split])[1], _best_step(level[split:])[1])
    worth = size / correlation_time(residuals / error**0.5) / 2
    over_one, over_two = (worth * (steps / error - 1) for steps in (one_step, two_steps))
    if top - foot < _SHORTEST or over_one < _MARGIN_OVER_STEP or over_two < -_SLACK_TO_TWO_STEPS:
        return None
    before = mean - rise * float(shape.mean())
    return Ramp(low + foot + 1, low + top, before, before + rise, worth * (total / error - 1))


def _best_corners(level: Floats) -> tuple[int, int]:
    """The last point of the old level and the first of the new one: a coarse search, then a fine one."""
    last = len(level) - 1
    stride = -(-len(level) // _GRID)
    grid = np.append(np.arange(0, last, stride), last)
    foot, top = _search(level, grid, grid)
    near = np.arange(-stride, stride + 1)
    return _search(level, np.clip(foot + near, 0, last), np.clip(top + near, 0, last))


def _search(level: Floats, feet: np.ndarray, tops: np.ndarray) -> tuple[int, int]:
    size = len(level)
    sums, moments = np.cumsum(level), np.cumsum(level * np.arange(size))
    foot, top = feet[:, None], tops[None, :]
    length = np.maximum(top - foot, 1)
    plateau = size - 1 - top
    # The level sums to zero, so the plateau's sum is minus the sum before it.
    product = (moments[top] - moments[foot] - foot * (sums[top] - sums[foot])) / length - sums[top]
    shape_sum = (length + 1) / 2 + plateau
    shape_squares = (length + 1) * (2 * length + 1) / (6 * length) + plateau
    explained = np.where(top > foot, product**2 / np.maximum(shape_squares - shape_sum**2 / size, 1e-9), -1)
    row, column = np.unravel_index(explained.argmax(), explained.shape)
    return int(feet[row]), int(tops[column])


def _best_step(level: Floats) -> tuple[int, float]:
    size = len(level)
    if size < 2:
        return 0, 0.0
    left = np.arange(1, size)
    gains = np.cumsum(level - level.mean())[:-1] ** 2 * size / (left * (size - left))
    return int(gains.argmax()) + 1, float(gains.max())
