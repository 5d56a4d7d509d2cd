"""How everyone else fared while a segment was worse off.

Audiences are awake at different hours, so slow hours for everyone would otherwise read as one's trouble.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline, Expectation
from rumline_aggregator.analysis.labels import Booleans, Where, without_release
from rumline_aggregator.analysis.shifts import measure_shift
from rumline_aggregator.analysis.strata import Floats, Integers
from rumline_core.clock import HOUR_MS

_MIN_STRETCHES = 12  # into which a range is cut. None is longer than an hour


def effect_on_others(
    baseline: Baseline, expected: Expectation, where: Where, also_hit: Collection[Where]
) -> float:
    """Of those who came when the segment's visitors did, on both sides, less what chance may have added."""
    head, base = expected.observations.views, baseline.views
    inside = head.inside(where)
    others = ~np.any([inside, *(head.inside(hit) for hit in also_hit if hit)], axis=0)
    if not others.any():
        return 0
    inside_before = base.inside(without_release(where))
    weights_before = _at_the_same_time(base.times_ms, inside_before, ~inside_before)
    level_before = weights_before @ baseline.residuals / max(1, weights_before.sum())
    at_that_time = replace(
        expected,
        values=expected.values + level_before,
        weights=expected.weights * _at_the_same_time(head.times_ms, inside, others),
    )
    shift = measure_shift(baseline, at_that_time, {}, others)
    return max(0, shift.effect - shift.standard_error) if shift else 0


def _at_the_same_time(times_ms: Integers, segment: Booleans, others: Booleans) -> Floats:
    """Weights of about 1 that spread the others' page views over time as the segment's are spread."""
    stretches = (times_ms - times_ms.min()) // min(HOUR_MS, np.ptp(times_ms) // _MIN_STRETCHES + 1)
    of_segment, of_others = (np.bincount(stretches, rows) / max(1, rows.sum()) for rows in (segment, others))
    return np.asarray(others * (of_segment / np.maximum(of_others, 1e-9))[stretches])
