"""When a segment's shift began, and when it ended."""

import math
from typing import NamedTuple

import numpy as np

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.observations import Observations, changes
from rumline_aggregator.analysis.shifts import CLEAR_Z, MIN_VISITORS, Shift, segment_shift
from rumline_aggregator.analysis.strata import Floats

_SECOND_STEP_Z = 4.5


class End(NamedTuple):
    time_ms: int
    after: Shift | None  # None if too few visitors have come since
    clear: bool  # whether they are clearly under half of the effect


def find_onset_ms(events: Observations, earliest_ms: int) -> int | None:
    """The time that best parts the events into better and worse ones; of two clear steps up, the later."""
    if len(events) < 2 * MIN_VISITORS:
        return None
    baseline, order = Baseline(events), np.argsort(events.times_ms, kind="stable")
    expected = baseline.expect(events)
    residuals = (expected.observations.values - expected.values[events.view_numbers])[order]
    times_ms, weights = events.times_ms[order], events.visitor_shares[order]
    possible = changes(times_ms) & (times_ms >= earliest_ms)
    first, score = _best_split(residuals, weights, possible)
    if score <= 0:
        return None
    second, score = _best_split(residuals[first:], weights[first:], possible[first:])
    clear = score >= _SECOND_STEP_Z * math.sqrt(baseline.visitor_variance * events.design_effect)
    return int(times_ms[first + second * clear])


def find_end(baseline: Baseline, events: Observations, where: Where, effect: float) -> End:
    """The likeliest time at which events that were worse by `effect` went back to their baseline."""
    expected, order = baseline.expect(events), np.argsort(events.times_ms, kind="stable")
    halfway = baseline.measure.raised(expected.values[events.view_numbers], effect / 2)
    weights = events.visitor_shares * expected.weights[events.view_numbers]
    sums = np.cumsum((weights * (expected.observations.values - halfway))[order])
    last = int(sums.argmax())
    time_ms = int(events.times_ms[order[last]] + 1 if sums[last] > 0 else events.times_ms.min())
    after = segment_shift(baseline, events.between(time_ms, math.inf), where)
    return End(time_ms, after, after is not None and after.z(effect / 2) < -CLEAR_Z)


def _best_split(values: Floats, weights: Floats, possible: Booleans) -> tuple[int, float]:
    """The place from which the values are higher, and by how many standard errors if their variance is 1."""
    sums = weights * (values - np.average(values, weights=weights))
    before = np.cumsum(weights) - weights
    after = weights.sum() - before
    possible = possible & (np.minimum(before, after) >= MIN_VISITORS / 2)
    scores = possible * (sums - np.cumsum(sums)) * np.sqrt(weights.sum() / np.maximum(before * after, 1))
    return int(np.argmax(scores)), float(scores.max())
