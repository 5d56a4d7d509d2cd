"""The few distribution functions that Rumline needs. SciPy would add 126 MB to the install."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_BISECTIONS = 55  # to the last bit of a float
_MAX_EXACT_FREEDOM = 300  # beyond this, the expansion around the normal quantile is right to five digits


def normal_quantile(probability: ArrayLike) -> Floats:
    return np.asarray(np.frompyfunc(NormalDist().inv_cdf, 1, 1)(probability), dtype=np.float64)


def t_quantile(freedom: ArrayLike, probability: float) -> Floats:
    """Of Student's t. The degrees of freedom are rounded down, which errs towards a wider interval."""
    whole = np.maximum(np.floor(freedom), 1).astype(np.int64)
    return np.asarray(np.frompyfunc(_t_quantile, 2, 1)(whole, probability), dtype=np.float64)


def fair_coin_cdf(heads: ArrayLike, tosses: ArrayLike) -> Floats:
    """The chance of at most so many heads."""
    return np.asarray(np.frompyfunc(_fair_coin_cdf, 2, 1)(heads, tosses), dtype=np.float64)


@lru_cache(maxsize=4096)
def _fair_coin_cdf(heads: int, tosses: int) -> float:
    return sum(math.comb(tosses, count) for count in range(heads + 1)) / (1 << int(tosses))


@lru_cache(maxsize=4096)
def _t_quantile(freedom: int, probability: float) -> float:
    """With t = sqrt(freedom) tan(angle), the chance within ±t is a finite series in cos(angle)."""
    if freedom > _MAX_EXACT_FREEDOM:
        z = NormalDist().inv_cdf(probability)
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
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
