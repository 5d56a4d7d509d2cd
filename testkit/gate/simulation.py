"""Simulated pairs in several kinds of noise, and the error rates that the gate must keep."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rumline_gate.stats.sequential import Pairs, follow_rule

TOLERANCE, PAIRS = 0.08, 100
TYPICAL_MS, SPREAD = 400, 0.05


# Each kind of noise gives unchanged timings of shape (side, run, pair).
def normal(rng, shape):
    return TYPICAL_MS * (1 + SPREAD * rng.standard_normal(shape))


def lognormal(rng, shape):
    """A fixed cost, and a skewed one."""
    return TYPICAL_MS * (0.85 + 0.15 * rng.lognormal(0, 0.5, shape))


def outliers(rng, shape):
    """One load in twenty takes 1.5 to 4 times as long."""
    return normal(rng, shape) * np.where(rng.random(shape) < 0.05, rng.uniform(1.5, 4, shape), 1)


def bimodal(rng, shape):
    """Three loads in ten take a path that is 15% slower."""
    return TYPICAL_MS * (1 + 0.02 * rng.standard_normal(shape)) * np.where(rng.random(shape) < 0.3, 1.15, 1)


def drifting(rng, shape):
    """The machine wanders, and slows by 30% over the run. Loads come in the gate's order."""
    _, runs, pairs = shape
    speed = np.exp(np.cumsum(rng.normal(np.log(1.3) / (2 * pairs), 0.01, (runs, 2 * pairs)), axis=1))
    opens = rng.random((runs, pairs // 2)) < 0.5
    base_first = np.stack([opens, ~opens], axis=-1).reshape(runs, pairs)
    first, second = speed[:, 0::2], speed[:, 1::2]
    return normal(rng, shape) * np.where(base_first, [first, second], [second, first])


def quantised(rng, shape):
    """A quick, quiet page, whose noise is smaller than the 4 ms step that `simulate` rounds to."""
    return rng.uniform(80, 160, (1, shape[1], 1)) * (1 + 0.02 * rng.standard_normal(shape))


SYNTHETIC = {noise.__name__: noise for noise in (normal, lognormal, outliers, bimodal, drifting, quantised)}


def recorded(path, metric):
    """Whole recorded pairs, drawn with replacement. Their sides swap at random, so the true change is 0."""
    with Path(path).open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["metric"] == metric]
    pairs = np.array([[float(row["base"]), float(row["head"])] for row in rows])

    def noise(rng, shape):
        drawn, side = rng.integers(len(pairs), size=shape[1:]), rng.integers(2, size=shape[1:])
        return np.array([pairs[drawn, side], pairs[drawn, 1 - side]])

    return noise


@dataclass(frozen=True)
class Rates:
    fails: float
    passes: float
    covers: float
    warns: float
    noticed: float  # a tail warning, or no pass
    median_pairs: float
    median_of_5_fails: float


def simulate(noise, change, runs, seed, doubled=0.0):
    rng = np.random.default_rng(seed)
    base, head = noise(rng, (2, runs, PAIRS))
    head = head * (1 + change) * np.where(rng.random(head.shape) < doubled, 2, 1)
    if noise is quantised:
        base, head = 4 * np.round(base / 4), 4 * np.round(head / 4)
    course = follow_rule([Pairs(base, head, TOLERANCE)], PAIRS)

    def at_stop(field):
        return np.choose(course.last, [getattr(test, field) for (test,) in course.tests])

    naive = np.median(head[:, :5], axis=1) > (1 + TOLERANCE) * np.median(base[:, :5], axis=1)
    return Rates(
        fails=course.fails.mean(),
        passes=course.passes.mean(),
        covers=np.mean((at_stop("low") <= change) & (change <= at_stop("high"))),
        warns=at_stop("tail_slower").mean(),
        noticed=np.mean(at_stop("tail_slower") | ~course.passes),
        median_pairs=np.median(at_stop("pairs")),
        median_of_5_fails=naive.mean(),
    )


def study(noise, runs, seed):
    changes = {"same": 0, "edge": TOLERANCE, "+12": 0.12, "+16": 0.16}
    rates = {
        name: simulate(noise, change, runs, [seed, at]) for at, (name, change) in enumerate(changes.items())
    }
    return rates | {"tail": simulate(noise, 0, runs, [seed, len(changes)], doubled=0.2)}


def coverage(rates):
    return min(rates[name].covers for name in ("same", "edge", "+12", "+16"))


def misses(rates, recorded_lcp=False):
    """The targets that these rates miss."""
    targets = {
        "at most 0.1% false fails": rates["same"].fails <= 0.001,
        "at most 3% fails at the tolerance": rates["edge"].fails <= 0.03,
        "coverage of at least 94.5%": coverage(rates) >= 0.945,
        "at least 98% of +16% caught": rates["+16"].fails >= 0.98,
        "at least 90% of slow tails noticed": rates["tail"].noticed >= 0.9,
        "at most 5% false tail warnings": rates["same"].warns <= 0.05,
    }
    if recorded_lcp:
        targets |= {
            "at least 70% of +12% caught": rates["+12"].fails >= 0.7,
            "at least 99% of unchanged runs passed": rates["same"].passes >= 0.99,
            "a median of at most 20 pairs": rates["same"].median_pairs <= 20,
        }
    return [target for target, met in targets.items() if not met]
