"""Simulated runs whose metrics are correlated and heavy-tailed, for the tests and the benchmark."""

import numpy as np

from rumline_gate.lighthouse.intervals import score_intervals
from rumline_gate.lighthouse.scoring import Curve, Scoring
from rumline_gate.stats.huber import huber
from testkit.lighthouse.reports import METRICS

SCORING = Scoring(tuple(Curve(m, row[0] / 100, row[1], row[2]) for m, row in METRICS.items()), True)
NOISES = ("lognormal", "student-3", "spikes", "pareto", "two-modes", "near-100", "wild")

_USUAL = np.array([row[3] for row in METRICS.values()])
_LOG_SD = np.array([0.08, 0.1, 0.12, 0.25, 0.2])
_CORRELATION = 0.6


def draw(generator, noise, shape, slowdown=1.0, spread=1.0):
    """An array of `shape` runs, with a last axis of metrics."""
    shared = (*shape, 1)
    deviation = np.sqrt(_CORRELATION) * generator.normal(size=shared)
    deviation = deviation + np.sqrt(1 - _CORRELATION) * generator.normal(size=(*shape, len(_USUAL)))
    if noise in ("student-3", "near-100"):
        deviation /= np.sqrt(generator.chisquare(3, shared) / 3)
    if noise == "spikes":
        deviation += (generator.random(shared) < 0.1) * generator.uniform(4, 10, shared)
    values = slowdown * _USUAL * np.exp(deviation * _LOG_SD * spread * (3 if noise == "wild" else 1))
    if noise == "near-100":
        values *= 0.45
    if noise == "pareto":
        values *= 1 + 0.1 * generator.pareto(1.5, shared)
    if noise == "two-modes":
        values[..., 2] *= np.where(generator.random(shape) < 0.3, 1.6, 1)
        values[..., 4] = np.where(generator.random(shape) < 0.25, 0.25, 0)
    return values


def true_score(noise, slowdown=1.0, spread=1.0):
    """What the estimate tends to with ever more runs."""
    runs = draw(np.random.default_rng(0), noise, (20_000,), slowdown, spread)
    return SCORING.points(huber(runs.T).location).sum()


def trials(noise, runs, count, seed, slowdown=1.15, confidence=0.95):
    """The intervals of the base's score and of the difference, `count` times."""
    generator = np.random.default_rng(seed)
    base, head = (
        score_intervals(draw(generator, noise, (count, runs), factor), SCORING, confidence).score
        for factor in (1, slowdown)
    )
    return base, head - base


def coverage(interval, truth):
    return np.mean((interval.low <= truth) & (truth <= interval.high))
