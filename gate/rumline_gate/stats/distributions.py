"""The distribution functions that the CI tools need. SciPy would add 150 MB to their install."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_BISECTIONS = 55  # to the last bit of a float


def normal_quantile(probability: ArrayLike) -> Floats:
    return np.asarray(np.frompyfunc(NormalDist().inv_cdf, 1, 1)(probability), dtype=np.float64)


def t_quantile(freedom: ArrayLike, probability: float) -> Floats:
    """Of Student's t, for whole degrees of freedom."""
    return np.asarray(np.frompyfunc(_t_quantile, 2, 1)(freedom, probability), dtype=np.float64)


def fair_coin_cdf(heads: ArrayLike, tosses: ArrayLike) -> Floats:
    """The chance of at most so many heads."""
    return np.asarray(np.frompyfunc(_fair_coin_cdf, 2, 1)(heads, tosses), dtype=np.float64)


@lru_cache(maxsize=4096)
def _fair_coin_cdf(heads: int, tosses: int) -> float:
    return sum(math.comb(tosses, count) for count in range(heads + 1)) / (1 << int(tosses))


@lru_cache(maxsize=4096)
def _t_quantile(freedom: int, probability: float) -> float:
    """With t = sqrt(freedom) tan(angle), the chance within ±t is a finite series in cos(angle)."""
    odd = freedom % 2
    powers = np.arange(odd, freedom - 1, 2)
    weights = np.cumprod(np.where(powers > 1, (powers - 1) / np.maximum(powers, 1), 1))
    low, high = 0.0, math.pi / 2
    for _ in range(_BISECTIONS):
        angle = (low + high) / 2
        series = math.sin(angle) * float(weights @ math.cos(angle) ** powers)
        within = (angle + series) * 2 / math.pi if odd else series
        low, high = (angle, high) if within < abs(2 * probability - 1) else (low, angle)
    return math.copysign(math.sqrt(freedom) * math.tan(low), probability - 0.5)
