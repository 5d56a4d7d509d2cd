"""How often a sample's intervals cover the truth, among events that come in visits."""

from collections import Counter

import numpy as np
import pytest

from rumline_aggregator.query.intervals import (
    QUANTILE_STEPS,
    count_interval,
    mean_interval,
    quantile_interval,
    score_interval,
)

WEIGHT = 32
DRAWS = 300


@pytest.mark.parametrize("visits", [300, 6000])
def test_intervals_cover_the_stored_events_figures(visits):
    rng = np.random.default_rng(visits)
    sizes = np.ceil(rng.lognormal(1.5, 1.2, visits)).astype(int)
    totals = np.repeat(rng.lognormal(6, 0.7, visits), sizes) * rng.lognormal(0, 0.5, sizes.sum())
    zones = np.searchsorted([500, 2000], totals)
    true = {
        "count": len(totals),
        "apdex": 1 - zones.mean() / 2,
        "mean": totals.mean(),
        "p75": np.quantile(totals, 0.75),
    }
    covered = Counter()
    for _ in range(DRAWS):
        drawn = rng.random(len(totals)) < 1 / WEIGHT
        sample = totals[drawn]
        quantiles = np.quantile(sample, np.linspace(0, 1, QUANTILE_STEPS + 1), method="inverted_cdf")
        intervals = {
            "count": count_interval(len(sample), WEIGHT),
            "apdex": score_interval(*np.bincount(zones[drawn], minlength=3)),
            "mean": mean_interval(len(sample), sample.sum(), (sample**2).sum()),
            "p75": quantile_interval(0.75, len(sample), quantiles),
        }
        covered.update(figure for figure, (low, high) in intervals.items() if low <= true[figure] <= high)
    assert all(0.9 * DRAWS <= covered[figure] < DRAWS for figure in true), covered
