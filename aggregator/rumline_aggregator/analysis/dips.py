"""Finding the dips that a base holds. Against such a base, a second dip would look small."""

import numpy as np

from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import sums_by
from rumline_aggregator.analysis.traffic import TimeRange

_MAX_BLOCKS = 240
_BLOCK_VISITORS = 4
_MIN_DEPTH = 0.5  # a dip is at least half as bad again as the rest
_DIP_Z = 6
_RECOVERED_Z = 3


def deepest_dip(values: Observations) -> TimeRange | None:
    """The stretch of time that is most clearly worse than the rest, if it was over before the end."""
    measure, order = values.measure, np.argsort(values.times_ms, kind="stable")
    shares, times_ms = values.visitor_shares[order], values.times_ms[order]
    count = min(_MAX_BLOCKS, int(shares.sum() / _BLOCK_VISITORS))
    if count < 3:
        return None
    page_means = sums_by(values.pages, values.values) / np.maximum(1, np.bincount(values.pages))
    residuals = (values.values - page_means[values.pages])[order]
    # The edges of blocks with equally many visitors, and the weight and the residuals before each edge.
    edges = np.searchsorted(np.cumsum(shares), np.arange(count + 1) / count * shares.sum() + 1e-6)
    weights, sums = (
        np.concatenate([[0], np.cumsum(column)])[edges] for column in (shares, shares * residuals)
    )
    first, last = np.triu_indices(count, 1)
    weight = weights[last] - weights[first]
    inside = (sums[last] - sums[first]) / weight
    outside = (sums[-1] - inside * weight) / (weights[-1] - weight)
    after = (sums[-1] - sums[last]) / (weights[-1] - weights[last])
    sd = max(float(residuals.std()), 1e-3)
    z = (inside - outside) / sd / np.sqrt(1 / weight + 1 / (weights[-1] - weight))
    best = int(z.argmax())
    recovered_z = (
        (inside - after)[best] / sd / np.sqrt(1 / weight[best] + 1 / (weights[-1] - weights[last[best]]))
    )
    usual, during = (measure.typical(float(values.values.mean() + mean[best])) for mean in (outside, inside))
    if (
        z[best] < _DIP_Z
        or recovered_z < _RECOVERED_Z
        or during - usual < measure.least_rise(usual, _MIN_DEPTH)
    ):
        return None
    # Its true edges lie somewhere in the blocks next to it.
    start, end = edges[max(0, first[best] - 1)], edges[min(count - 1, last[best] + 1)]
    return TimeRange(int(times_ms[start]), int(times_ms[end]))
