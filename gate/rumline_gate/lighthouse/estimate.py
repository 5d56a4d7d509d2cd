"""One page's score from its runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumline_gate.lighthouse.intervals import Array, BoundedValues, Intervals, score_intervals
from rumline_gate.lighthouse.reader import Run


@dataclass(frozen=True)
class Figure:
    """One run gives no bounds."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, interval: BoundedValues, at: int | tuple[()] = ()) -> "Figure":
        return cls(*(float(np.asarray(part)[at]) for part in (interval.value, interval.low, interval.high)))


@dataclass(frozen=True)
class MetricEstimate:
    value: Figure
    points: Figure
    max_points: float


@dataclass(frozen=True)
class Estimate:
    runs: tuple[Run, ...]
    confidence: float
    score: Figure
    metrics: Mapping[str, MetricEstimate]
    intervals: Intervals | None


def estimate(runs: Sequence[Run], confidence: float) -> Estimate:
    """The runs share one scoring, and there is at least one."""
    scoring = runs[0].scoring
    values = np.array([run.row for run in runs])
    if len(runs) == 1:
        return _one_run(runs[0], values[0], confidence)
    found = score_intervals(values, scoring, confidence)
    metrics = {
        curve.metric: MetricEstimate(
            Figure.of(found.values, at), Figure.of(found.points, at), 100 * curve.weight
        )
        for at, curve in enumerate(scoring.curves)
    }
    return Estimate(tuple(runs), confidence, Figure.of(found.score), metrics, found)


def _one_run(run: Run, values: Array, confidence: float) -> Estimate:
    points = run.scoring.rounded_points(values)
    total = float(points.sum())
    # At exactly a half, Lighthouse's rounding hangs on the last bit of its sum, so the report decides.
    score = run.score if abs(total - run.score) < 0.5 + 1e-6 else float(math.floor(total + 0.5))
    metrics = {
        curve.metric: MetricEstimate(Figure(float(values[at])), Figure(float(points[at])), 100 * curve.weight)
        for at, curve in enumerate(run.scoring.curves)
    }
    return Estimate((run,), confidence, Figure(score), metrics, None)
