"""Simulated traffic of two releases: lognormal totals with a log-sd of 0.5 within each audience."""

import itertools
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.compare.samples import NameSamples, Sample
from rumline_core.model.events import OUTCOMES, UNACCOUNTED

LOG_SD = 0.5
STAGES = {"prepare": 0.05, "request": 0.45, "template": 0.2, "dom": 0.15, "paint": 0.15}
BROWSERS = {"chrome": 0.6, "safari": 0.25, "firefox": 0.15}
COUNTRIES = {"DE": 0.4, "US": 0.3, "FR": 0.15, "IN": 0.1, "BR": 0.05}
DEVICES = ("desktop", "mobile")
AUDIENCES = [
    (browser, device, country) for browser in BROWSERS for device in DEVICES for country in COUNTRIES
]
# Phones take twice as long, and far countries up to 1.6 times.
_SLOWNESS = np.array(
    [(1 + DEVICES.index(d)) * (1 + 0.15 * list(COUNTRIES).index(c)) for _, d, c in AUDIENCES]
)
_VISITS = itertools.count(1, 1 << 24)


@dataclass(frozen=True)
class Events:
    strata: np.ndarray  # places in AUDIENCES
    stages_ms: np.ndarray  # a column for each of STAGES
    failed: np.ndarray
    visits: np.ndarray


def events(rng, count, median_ms, *, phones=0.3, errors=0.01, rise=0.0, stage="template", affected=1.0):
    """The total of the `affected` share of events grows by `rise`, all of it in `stage`."""
    devices = dict(zip(DEVICES, (1 - phones, phones), strict=True))
    mix = [BROWSERS[browser] * devices[device] * COUNTRIES[country] for browser, device, country in AUDIENCES]
    strata = rng.choice(len(AUDIENCES), count, p=mix)
    total_ms = median_ms * _SLOWNESS[strata] * rng.lognormal(0, LOG_SD, count)
    stages_ms = total_ms[:, None] * rng.dirichlet(10 * np.array(list(STAGES.values())), count)
    stages_ms[:, list(STAGES).index(stage)] += rise * total_ms * (rng.random(count) < affected)
    return Events(strata, np.rint(stages_ms), rng.random(count) < errors, next(_VISITS) + np.arange(count))


def sample(own):
    strata = np.arange(len(AUDIENCES))
    sums_ms = {
        stage: (strata, np.bincount(own.strata, own.stages_ms[:, place] * ~own.failed, len(strata)))
        for place, stage in enumerate(STAGES)
    }
    sums_ms[UNACCOUNTED] = strata, np.zeros(len(strata))
    outcomes = np.where(own.failed, OUTCOMES.index("error"), OUTCOMES.index("ok"))
    return Sample(len(own.strata), own.strata, own.stages_ms.sum(axis=1), outcomes, sums_ms, own.visits)


def pair(name, base, head):
    return NameSamples("transition", name, 500, len(AUDIENCES), sample(base), sample(head))


def releases(seed, *, names=20, count=1000, every=None, one=None):
    """Each name's events in the base and the head, and the name and stage that the seed chose.

    `every` holds arguments of `events` for all the head's names, and `one` those for the chosen name.
    """
    rng = np.random.default_rng(seed)
    chosen, stage = f"name-{rng.integers(names)}", str(rng.choice(list(STAGES)))
    traffic = {}
    for name in (f"name-{number}" for number in range(names)):
        median_ms = np.exp(rng.uniform(np.log(80), np.log(2000)))
        changes = (every or {}) | ((one or {}) if name == chosen else {})
        traffic[name] = events(rng, count, median_ms), events(rng, count, median_ms, stage=stage, **changes)
    return traffic, (chosen, stage)
