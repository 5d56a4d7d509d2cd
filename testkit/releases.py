"""Simulated traffic of two releases: lognormal totals with a log-sd of 0.5 within each audience."""

import itertools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.labels import Labels
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.analysis.traffic import Amounts
from rumline_aggregator.releases.verdict import Criteria, judge
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.events import OUTCOMES
from testkit.samples import rows_of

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
_AUDIENCE_LABELS = Labels.of([dict(zip(("browser", "device", "country"), a, strict=True)) for a in AUDIENCES])
_VISITORS = itertools.count(1, 1 << 24)


@dataclass(frozen=True)
class Events:
    strata: np.ndarray  # places in AUDIENCES
    stages_ms: np.ndarray  # a column for each of STAGES
    failed: np.ndarray
    visitors: np.ndarray


def events(rng, count, median_ms, *, phones=0.3, errors=0.01, rise=0.0, stage="template", affected=1.0):
    """The total of the `affected` share of events grows by `rise`, all of it in `stage`."""
    devices = dict(zip(DEVICES, (1 - phones, phones), strict=True))
    mix = [BROWSERS[browser] * devices[device] * COUNTRIES[country] for browser, device, country in AUDIENCES]
    strata = rng.choice(len(AUDIENCES), count, p=mix)
    total_ms = median_ms * _SLOWNESS[strata] * rng.lognormal(0, LOG_SD, count)
    stages_ms = total_ms[:, None] * rng.dirichlet(10 * np.array(list(STAGES.values())), count)
    stages_ms[:, list(STAGES).index(stage)] += rise * total_ms * (rng.random(count) < affected)
    return Events(strata, np.rint(stages_ms), rng.random(count) < errors, next(_VISITORS) + np.arange(count))


def sample(named):
    """The events of each name as one release, in which each is a visitor of its own."""
    parts = list(named.values())
    strata, stages_ms, failed, visitors = (
        np.concatenate([getattr(part, field) for part in parts])
        for field in ("strata", "stages_ms", "failed", "visitors")
    )
    rows = rows_of(
        stages_ms.sum(axis=1),
        np.where(failed, OUTCOMES.index("error"), OUTCOMES.index("ok")),
        visitors,
        (strata, _AUDIENCE_LABELS),
        (
            np.repeat(np.arange(len(parts)), [len(part.strata) for part in parts]),
            Labels.of([{"name": name, "kind": "transition"} for name in named]),
        ),
        stages=Amounts(list(STAGES), *np.indices(stages_ms.shape).reshape(2, -1), stages_ms.ravel()),
    )
    return Sample({TIMINGS: rows})


def judged(traffic, **criteria):
    """`traffic` has each name's events in the base and the head. None stands for no events."""
    base, head = (
        sample({name: sides[side] for name, sides in traffic.items() if sides[side]}) for side in (0, 1)
    )
    return judge(base, head, Criteria(**criteria), max_names=200)


def outcomes(seeds, **scenario):
    """Counts of verdicts. "named" is a fail whose first culprit is the name and stage that were slowed."""
    counts = Counter()
    for seed in seeds:
        traffic, slowed = releases(seed, **scenario)
        judgement = judged(traffic)
        counts[judgement.verdict] += 1
        if judgement.verdict == "fail":
            counts["named"] += [(c.name, c.stage) for c in judgement.culprits()[:1]] == [slowed]
    return counts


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
