"""Clustering pages whose scores have a similar history."""

import numpy as np

from rumline_gate.score.samples import Floats, Indexes
from rumline_gate.stats.ward import cut_into, ward_merges

_MAX_CATEGORIES = 10
# Below this mean silhouette, clusters are commonly read as no structure at all.
_LEAST_SILHOUETTE = 0.25
_LEAST_SCORED_SHARE = 0.9


def categorise(scores: Floats, count: int | None) -> Indexes:
    """A category for each page, numbered from 0 in the order of the pages."""
    pages = scores.shape[1]
    if pages == 1:
        return np.zeros(1, np.intp)
    distances = _distances(scores)
    merges = ward_merges(distances)
    if count is not None:
        return cut_into(merges, count)
    best, best_silhouette = np.zeros(pages, np.intp), _LEAST_SILHOUETTE
    seen = ~np.isnan(scores)
    seen = seen[seen.any(axis=1)]
    for size in range(2, min(_MAX_CATEGORIES, pages - 1) + 1):
        labels = cut_into(merges, size)
        members = labels[:, None] == np.arange(size)
        # Small categories are often missing as a whole, and that costs a build its score.
        if (seen @ members).all(axis=1).mean() < _LEAST_SCORED_SHARE:
            break
        if (silhouette := _silhouette(distances, labels)) > best_silhouette:
            best, best_silhouette = labels, silhouette
    return best


def _distances(scores: Floats) -> Floats:
    """The root mean square difference of two pages over the builds that have both; 1 if none has."""
    seen, filled = (~np.isnan(scores)).astype(np.float64), np.nan_to_num(scores)
    squares = (filled**2).T @ seen
    shared = seen.T @ seen
    sums = np.maximum(squares + squares.T - 2 * filled.T @ filled, 0)
    distances = np.where(shared > 0, np.sqrt(sums / np.maximum(shared, 1)).round(6), 1)
    np.fill_diagonal(distances, 0)
    return distances


def _silhouette(distances: Floats, labels: Indexes) -> float:
    members = labels[:, None] == np.arange(labels.max() + 1)
    sizes, sums = members.sum(axis=0), distances @ members
    inside = sums[members] / np.maximum(sizes[labels] - 1, 1)
    outside = np.where(members, np.inf, sums / sizes).min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())
