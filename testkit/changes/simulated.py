"""Simulated series with known changes, for the benchmarks and the tests."""

import numpy as np
from scipy.signal import lfilter

SIDE = 200
HISTORY = 60


def autoregressive(rng, size, correlation=0.5):
    noise = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=size + 200))
    return noise[200:]


def two_modes(rng, size, upper=8.0):
    return rng.normal(size=size) + upper * (rng.random(size) < 0.3)


NOISES = {
    "normal": lambda rng, size: rng.normal(100, 5, size),
    "lognormal": lambda rng, size: 100 * rng.lognormal(0, 0.7, size),
    "pareto": lambda rng, size: 10 * (1 + rng.pareto(1.5, size)),
    "bimodal": lambda rng, size: 100 + two_modes(rng, size),
    "integer": lambda rng, size: np.round(rng.normal(20, 0.7, size)),
    "AR(1) 0.5": lambda rng, size: 100 + autoregressive(rng, size),
    "AR(1) 0.8": lambda rng, size: 100 + autoregressive(rng, size, 0.8),
}


def _normal(rng):
    return rng.normal(size=SIDE)


def _joined(before, after):
    return 100 + np.concatenate([before, after])


# Each has one change, at SIDE.
CASES = {
    "1 sd step": lambda rng: _joined(_normal(rng), _normal(rng) + 1),
    "moved mode": lambda rng: _joined(two_modes(rng, SIDE), two_modes(rng, SIDE, 13)),
    "split": lambda rng: _joined(_normal(rng), _normal(rng) + rng.choice([-5, 5], SIDE)),
    "step in Pareto": lambda rng: NOISES["pareto"](rng, 2 * SIDE) + np.repeat([0, 10], SIDE),
    "3 sd step": lambda rng: _joined(_normal(rng), _normal(rng) + 3),
    "spread x3": lambda rng: _joined(_normal(rng), 3 * _normal(rng)),
    "tail": lambda rng: _joined(
        _normal(rng), _normal(rng) + (rng.random(SIDE) < 0.2) * (3 + rng.exponential(15, SIDE))
    ),
}


def staircase(rng, history, future, steps=10, tread=5):
    """Steps of 4 sd, between flat stretches of the given lengths."""
    level = np.concatenate(
        [np.zeros(history), np.repeat(np.arange(1, steps + 1), tread), np.full(future, steps)]
    )
    return 100 + 4 * level + rng.normal(size=len(level))


def excursion(rng, factor, length, after=40):
    """2% noise, with `length` points that are `factor` times as large."""
    level = np.repeat([100, 100 * factor, 100], [HISTORY, length, after])
    return level * rng.normal(1, 0.02, len(level))


def latency(rng, size=4000):
    """A network path: a floor that jumps with the route, queueing, wander, spikes, congestion and loss."""
    jitter = rng.lognormal(-2, 0.8)
    values = np.empty(size)
    floor = base = rng.uniform(50, 250)
    changes, at, congested = [], 0, False
    while at < size:
        usual = floor == base and not congested
        length = min(size - at, 5 + int(rng.lognormal(5.5 if usual else 3.3, 1.3)))
        part = floor + jitter * rng.gamma(1.5, 1, length)
        if congested:
            part += rng.uniform(3, 30) * np.exp(0.6 * autoregressive(rng, length, 0.6))
        values[at : at + length] = part
        at += length
        changes.append(at)
        if congested or rng.random() < 0.2:
            congested = not congested
        else:
            away = floor + rng.choice([-1, 1]) * (1 + rng.lognormal(1, 1))
            floor = base if floor != base and rng.random() < 0.6 else away
    values += jitter * rng.uniform(0, 0.7) * autoregressive(rng, size, 0.99)
    values += jitter * rng.uniform(0, 1) * np.sin(np.arange(size) * 2 * np.pi / 360)
    values += (rng.random(size) < rng.uniform(0, 0.03)) * 3 * rng.pareto(1.5, size)
    values[rng.random(size) < 0.003] = np.nan
    return values, changes[:-1]


def f1(found, labels, margin=5):
    """van den Burg and Williams: index 0 joins both sets, and a find matches at most one label."""
    found, labels = {0, *found}, {0, *labels}
    left, hits = set(found), 0
    for label in sorted(labels):
        if near := [index for index in left if abs(index - label) <= margin]:
            left.remove(min(near, key=lambda index: abs(index - label)))
            hits += 1
    return 2 * hits / (len(found) + len(labels))


def several_series(rng, series=8, side=100, shift=1.0, missing=0.2):
    """Rows of a table in which every series shifts at one commit, with the commits in order."""
    commits = [rng.bytes(6).hex() for _ in range(2 * side)]
    rows = [
        {"series": f"s{each}", "commit": commit, "value": 100 + rng.normal() + shift * (at >= side)}
        for at, commit in enumerate(commits)
        for each in range(series)
        if rng.random() >= missing
    ]
    return rows, commits


def stale_branches(rng, side=100, runs_a_commit=4):
    """A 3 sd step. For each run on the trunk there are four on branches that are up to 40 commits behind."""
    commits = [rng.bytes(6).hex() for _ in range(2 * side)]
    rows = []
    for at, commit in enumerate(commits):
        value = 100 + rng.normal() + 3 * (at >= side)
        rows.append({"commit": commit, "branch": "main", "merge_base": "", "value": value})
        for base in np.maximum(0, at - rng.integers(1, 41, runs_a_commit)):
            value = 100 + rng.normal() + 3 * (base >= side)
            tip = rng.bytes(6).hex()
            rows.append({"commit": tip, "branch": f"pr-{tip}", "merge_base": commits[base], "value": value})
    return rows, commits


def close_steps(rng, stable=30):
    """Two or three steps of any size and direction, 1 to 10 runs apart, and their total as a factor."""
    steps = rng.integers(2, 4)
    factors = np.exp(rng.choice([-1, 1], steps) * np.exp(rng.uniform(np.log(0.02), np.log(2), steps)))
    if rng.random() < 0.2:  # the last step takes the others back, wholly or nearly
        factors[-1] = rng.choice([1, 0.9, 1.1]) / factors[:-1].prod()
    level = np.repeat(100 * np.cumprod([1, *factors]), [stable, *rng.integers(1, 11, steps - 1), stable])
    return level * rng.normal(1, 0.02, len(level)), factors.prod()
