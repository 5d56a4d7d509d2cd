"""Intervals for a score, and for the difference of two, as pure functions on arrays.

Each metric gets a Huber estimate and an interval. Both ends go through the metric's curve, which is far
from straight, and the distances in points are then added with the metrics' correlation across runs
(the method of variance estimates recovery). Leading axes are independent samples.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rumline_core.distributions import t_quantile
from rumline_gate.lighthouse.scoring import Scoring
from rumline_gate.stats.huber import huber

Array = NDArray[np.float64]


@dataclass(frozen=True)
class BoundedValues:
    value: Array
    low: Array
    high: Array

    def __sub__(self, other: "BoundedValues") -> "BoundedValues":
        """The difference of two independent estimates."""
        difference = self.value - other.value
        return BoundedValues(
            difference,
            difference - np.hypot(self.value - self.low, other.high - other.value),
            difference + np.hypot(self.high - self.value, other.value - other.low),
        )


@dataclass(frozen=True)
class Intervals:
    values: BoundedValues  # of each metric, in its own unit
    points: BoundedValues  # of each metric
    score: BoundedValues


def score_intervals(runs: Array, scoring: Scoring, confidence: float) -> Intervals:
    """`runs` has a row a run, at least two, and a column for each of the scoring's curves."""
    samples = np.swapaxes(runs, -1, -2)
    fit = huber(samples)
    # When just over half the runs agree, as when a layout shift comes and goes, Huber's error ignores
    # the rest and is far too small. The winsorised error sees them, and still ignores a fifth at each end.
    winsorised, winsorised_error = _winsorise(samples)
    use_winsorised = winsorised_error > fit.standard_error
    residuals = np.where(use_winsorised[..., np.newaxis], winsorised, fit.residuals)
    error = np.maximum(winsorised_error, fit.standard_error)
    margin = t_quantile(samples.shape[-1] - 1, (1 + confidence) / 2) * error

    values = BoundedValues(fit.location, np.maximum(fit.location - margin, 0), fit.location + margin)
    points = BoundedValues(
        scoring.points(values.value), scoring.points(values.high), scoring.points(values.low)
    )
    score = points.value.sum(axis=-1)
    down = _correlated_sum(points.value - points.low, residuals)
    up = _correlated_sum(points.high - points.value, residuals)
    return Intervals(values, points, BoundedValues(score, score - down, score + up))


def _winsorise(samples: Array) -> tuple[Array, Array]:
    """The residuals, and Yuen's standard error."""
    count = samples.shape[-1]
    cut = count // 5
    ordered = np.sort(samples)
    kept = np.clip(samples, ordered[..., [cut]], ordered[..., [count - cut - 1]])
    residuals = kept - kept.mean(axis=-1, keepdims=True)
    inner = count - 2 * cut
    return residuals, np.sqrt(np.sum(residuals**2, axis=-1) / (inner * (inner - 1)))


def _correlated_sum(distances: Array, residuals: Array) -> Array:
    """sqrt(d' R d), where R is the correlation of the residuals."""
    lengths = np.linalg.norm(residuals, axis=-1, keepdims=True)
    directions = residuals / np.where(lengths > 0, lengths, 1)
    total: Array = np.linalg.norm((distances[..., np.newaxis] * directions).sum(axis=-2), axis=-1)
    return total
