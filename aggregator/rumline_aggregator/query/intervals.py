"""95% intervals for what a sample says about all the stored rows.

Each row is drawn by itself, so these hold however alike the rows of a visit are.
"""

from collections.abc import Sequence
from math import ceil, floor, sqrt

Interval = tuple[float, float]

_Z = 1.96
# A sample's quantiles are read at these levels, between which a percentile's interval is rounded outwards.
QUANTILE_STEPS = 400
QUANTILE_LEVELS = ", ".join(str(step / QUANTILE_STEPS) for step in range(QUANTILE_STEPS + 1))


def count_interval(seen: int, weight: int) -> tuple[int, int]:
    """The score interval, which is right for small counts too."""
    z = _Z * sqrt(1 - 1 / weight)
    middle, half = seen + z**2 / 2, z * sqrt(seen + z**2 / 4)
    return max(seen, floor(weight * (middle - half))), ceil(weight * (middle + half))


def score_interval(ones: int, halves: int, zeros: int) -> Interval:
    """Of a mean of 1, 0.5 and 0. As in Agresti and Coull's, each end gets two more, for small counts."""
    count = ones + halves + zeros + 4
    mean = (ones + 2 + halves / 2) / count
    half = _Z * sqrt(((ones + 2 + halves / 4) / count - mean**2) / count)
    return max(0, mean - half), min(1, mean + half)


def mean_interval(count: int, total: float, squares: float) -> Interval | None:
    if count < 2:
        return None
    mean = total / count
    half = _Z * sqrt(max(0, squares / count - mean**2) / (count - 1))
    return max(0, mean - half), mean + half


def quantile_interval(level: float, count: int, quantiles: Sequence[int]) -> tuple[int, int] | None:
    """`quantiles` are at QUANTILE_LEVELS. None if the sample is too small to hold both ends."""
    half = _Z * sqrt(level * (1 - level) / count) + 0.5 / count
    if level + half > 1 or level - half < 0:
        return None
    return quantiles[floor((level - half) * QUANTILE_STEPS)], quantiles[ceil((level + half) * QUANTILE_STEPS)]
