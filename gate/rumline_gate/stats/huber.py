"""Huber's M-estimator of location: nearly the mean on clean data, and unmoved by a few outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

K = 1.345  # 95% as efficient as the mean on normal data
_MAD_TO_SD = 1.4826
_MAX_STEPS = 100
_SETTLED = 1e-9  # of the scale


@dataclass(frozen=True)
class Huber:
    """Each field has the shape of the values without their last axis; `residuals` keeps that axis."""

    location: NDArray[np.float64]
    scale: NDArray[np.float64]
    residuals: NDArray[np.float64]  # from the location, clipped at k scales
    unclipped: NDArray[np.int64]

    @property
    def standard_error(self) -> NDArray[np.float64]:
        """It has `unclipped - 1` degrees of freedom, and is infinite where there are none."""
        squares = np.sum(self.residuals**2, axis=-1)
        divisor = self.unclipped * (self.unclipped - 1)
        return np.where(divisor > 0, np.sqrt(squares / np.maximum(divisor, 1)), np.inf)


def huber(values: ArrayLike, *, min_scale: ArrayLike = 0.0, k: float = K) -> Huber:
    """Estimate along the last axis, so that many samples take one call. The values must be finite.

    The scale is the MAD, as a standard deviation, and at least `min_scale`. When most values tie
    the MAD is 0, and without a floor the location is then the median.
    """
    sample = np.asarray(values, dtype=np.float64)
    location = np.median(sample, axis=-1, keepdims=True)
    spread = _MAD_TO_SD * np.median(np.abs(sample - location), axis=-1, keepdims=True)
    scale = np.maximum(spread, np.asarray(min_scale, dtype=np.float64)[..., np.newaxis])
    limit = k * scale
    for _ in range(_MAX_STEPS):
        step = np.clip(sample - location, -limit, limit).mean(axis=-1, keepdims=True)
        location = location + step
        if np.all(np.abs(step) <= _SETTLED * scale):
            break
    residuals = sample - location
    return Huber(
        location=location[..., 0],
        scale=scale[..., 0],
        residuals=np.clip(residuals, -limit, limit),
        unclipped=np.asarray(np.sum(np.abs(residuals) <= limit, axis=-1), dtype=np.int64),
    )
