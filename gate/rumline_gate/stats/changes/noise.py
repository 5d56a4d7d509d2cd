"""Measures of noise that outliers and ties do not upset."""

import numpy as np

from rumline_gate.stats.changes.splits import Floats

_MAX_CORRELATION = 0.97  # keeps the correlation time finite
# What normal noise with a standard deviation of 1 gives: winsorised by a tenth, and as a median distance.
_WINSORISED_SD, _MEDIAN_DISTANCE = 0.82, 0.6745


def quantile(values: Floats, share: float) -> float:
    """By nearest rank, so that it is a value that was measured."""
    rank = min(int(share * len(values)), len(values) - 1)
    return float(np.partition(values, rank)[rank])


def winsorised(values: Floats) -> Floats:
    """The outer tenth on each side, and at least one point, pulled in."""
    ordered = np.sort(values)
    outer = max(1, len(values) // 10) if len(values) > 2 else 0
    return np.asarray(np.minimum(np.maximum(values, ordered[outer]), ordered[-1 - outer]), dtype=np.float64)


def deviation(values: Floats) -> float:
    """The standard deviation, were the noise normal, from the winsorised values."""
    return float(winsorised(values).std()) / _WINSORISED_SD


def median_deviation(values: Floats) -> float:
    """The same from the median distance to the median, which up to half of the points cannot upset."""
    return float(np.median(np.abs(values - np.median(values)))) / _MEDIAN_DISTANCE


def resolution(ordered: Floats) -> float:
    """The smallest gap between sorted values. Rounding hides noise of about half of it."""
    gaps = np.diff(ordered)
    return float(gaps[gaps > 0].min(initial=np.inf))


def correlation_time(*sides: Floats) -> float:
    """How many of these points are worth one independent point: long-run variance over variance.

    The larger of two estimates. The lag-1 formula is steady on short windows; the sum over lags (Geyer's
    initial sequence) also sees a slow wander under white noise.
    """
    residuals = np.concatenate([side - side.mean() for side in sides])
    size, power = len(residuals), float(residuals @ residuals)
    if power <= 1e-18:
        return 1.0
    lags = 2 * max(1, size // 16)
    correlations = np.correlate(np.concatenate([residuals, np.zeros(lags - 1)]), residuals) / power
    # Fitting a mean to each side biases the correlation down by about this much.
    lag_one = min(correlations[1] + (2 + 6 * max(correlations[1], 0)) / size, _MAX_CORRELATION)
    pairs = np.minimum.accumulate(correlations[::2] + correlations[1::2])
    summed = 2 * pairs[pairs > 1 / np.sqrt(size)].sum() - 1
    return float(max(1.0, (1 + lag_one) / (1 - lag_one), summed))
