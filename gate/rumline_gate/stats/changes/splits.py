"""How well each split of a window separates it, as log-likelihood ratios of rank features."""

from functools import lru_cache
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

MIN_SIDE = 5
"""The fewest points that make a regime. Anything shorter is a spike."""

MIN_POINTS = 3 * MIN_SIDE
"""A shorter series is not judged: it says too little about its noise."""

STABLE_POINTS = 20
"""A level that has held this long is one to compare with. A shorter one is on the way to another."""

THRESHOLD = 16.0
"""The evidence, a log-likelihood ratio, at which a change is reported. It allows for every split, feature
and window that a long series offers to chance."""

LEVEL_PRIOR = 4.0
"""The log odds that a change is one of level, against any one of the other features."""

PLAUSIBLE = 0.95
"""How much of the posterior a change's range of places covers."""

# Two tied values can be separated perfectly, which is worth no more than a coin's entropy a point.
_MAX_EXPLAINED = 0.75
# With heavy ties the scores are a yes-or-no feature too, and the normal likelihood overstates it.
_MAX_MEAN_OVER_SHARE = 1.5
_CUTS = np.array([0.05, 0.12, 0.22, 0.35, 0.5, 0.65, 0.78, 0.88, 0.95])
# Pairs of positions in _CUTS. Central bands see a spread or a split; outer ones see a mode move.
_BAND_LOWS, _BAND_HIGHS = np.array([(2, 6), (1, 7), (1, 3), (5, 7)]).T
_NORMAL_SCORES = np.linspace(-6, 6, 1201)
_NORMAL_SHARES = np.array([*map(NormalDist().cdf, _NORMAL_SCORES)])


def normal_scores(values: Floats) -> Floats:
    """Mid-ranks on a normal scale: as sharp as the values in normal noise, and unmoved by outliers."""
    ordered = np.sort(values)
    twice_rank = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(np.interp(twice_rank / (2 * len(values)), _NORMAL_SHARES, _NORMAL_SCORES))


def indicators(windows: Floats) -> NDArray[np.bool_]:
    """Yes-or-no features of each point, shaped (window, feature, point)."""
    count, size = windows.shape
    ordered = np.sort(windows, axis=1)
    rows = np.arange(count)
    # Outliers leave wide gaps of their own, so the gap must have a regime's worth of points on each side.
    inner = ordered[:, MIN_SIDE - 1 : size - MIN_SIDE + 1]
    widest_gap = inner[rows, np.diff(inner, axis=1).argmax(axis=1)]
    cuts = np.column_stack([ordered[:, (_CUTS * size - 0.5).astype(int)], widest_gap])
    below = windows[:, None, :] <= cuts[:, :, None]
    return np.concatenate([below, below[:, _BAND_HIGHS] & ~below[:, _BAND_LOWS]], axis=1)


@lru_cache(maxsize=4)
def _bernoulli_table(size: int) -> NDArray[np.float32]:
    """The best log-likelihood of `hits` in `points`, at [points * size + hits]."""
    points, hits = np.ogrid[:size, :size]
    misses = np.maximum(points - hits, 0)
    table = _x_log_x(hits) + _x_log_x(misses) - _x_log_x(points)
    return np.asarray(table, dtype=np.float32).ravel()


def share_ratios(features: NDArray[np.bool_], first: int) -> NDArray[np.float32]:
    """For splits from `first` on: the evidence that a feature's share differs between the sides."""
    size = features.shape[-1]
    stride = max(1024, 1 << size.bit_length())
    table = _bernoulli_table(stride)
    running = np.cumsum(features, axis=-1, dtype=np.int32)
    total = running[..., -1:]
    left = (
        running[..., first - 1 : size - MIN_SIDE]
        + np.arange(first, size - MIN_SIDE + 1, dtype=np.int32) * stride
    )
    whole = total + size * stride
    return np.asarray(table.take(left) + table.take(whole - left) - table.take(whole), dtype=np.float32)


def mean_ratios(scores: Floats, first: int) -> Floats:
    """For splits from `first` on: the evidence that the mean score differs between the sides."""
    size = scores.shape[-1]
    centred = scores - scores.mean(axis=-1, keepdims=True)
    total = np.maximum((centred**2).sum(axis=-1, keepdims=True), 1e-12)
    left = np.arange(first, size - MIN_SIDE + 1)
    between = (
        np.cumsum(centred, axis=-1)[..., first - 1 : size - MIN_SIDE] ** 2 * size / (left * (size - left))
    )
    return np.asarray(-size / 2 * np.log1p(-np.minimum(between / total, _MAX_EXPLAINED)), dtype=np.float64)


def ratios(window: Floats, first: int = MIN_SIDE) -> tuple[Floats, Floats]:
    """The features (feature, point) and their ratios (feature, split - first). The mean score is first."""
    scores = normal_scores(window)
    features = indicators(window[None])[0]
    means = mean_ratios(scores, first)
    shares = share_ratios(features, first)
    means = np.minimum(means, _MAX_MEAN_OVER_SHARE * shares.max(axis=0))
    return np.vstack([scores, features]), np.vstack([means, shares])


def screen(windows: Floats, first: int) -> NDArray[np.float32]:
    """The largest share ratio of each of many windows: a cheap way to pass over the quiet ones."""
    return np.asarray(share_ratios(indicators(windows), first).max(axis=(1, 2)), dtype=np.float32)


def _x_log_x(counts: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.log(np.maximum(counts, 1)) * counts)
