"""A simulated site, which the detector reads as it reads the store.

Events come in visits: sizes ceil(lognormal(1.5, 1.2)), a pace for each with a log-sd of 0.7, and 0.5 for each
event. Traffic and speed follow the day, each country in its own time zone; phones take over in the evening; a
job slows every night; and some audience surges every few hours.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rumline_aggregator.analysis.labels import Labels
from rumline_aggregator.analysis.measures import ERRORS, TIME
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.traffic import Amounts, Breakdown, sample_rate
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS

STAGES = {"prepare": 0.05, "request": 0.45, "template": 0.2, "dom": 0.15, "paint": 0.15}
# Share of the visits, hours from UTC, and slowness.
COUNTRIES = {
    "US": (0.26, -6, 1.0),
    "DE": (0.16, 1, 0.9),
    "BR": (0.13, -3, 1.4),
    "IN": (0.11, 5, 1.7),
    "GB": (0.09, 0, 0.9),
    "FR": (0.08, 1, 1.0),
    "JP": (0.05, 9, 1.1),
    "CA": (0.04, -5, 1.0),
    "MX": (0.04, -6, 1.3),
    "AU": (0.02, 10, 1.4),
    "NG": (0.015, 1, 2.5),
    "ID": (0.005, 7, 2.0),
}
PLATFORMS = {
    ("windows", "desktop", "chrome"): 0.22,
    ("windows", "desktop", "edge"): 0.08,
    ("windows", "desktop", "firefox"): 0.04,
    ("macos", "desktop", "chrome"): 0.07,
    ("macos", "desktop", "safari"): 0.07,
    ("android", "mobile", "chrome"): 0.22,
    ("android", "mobile", "samsung"): 0.04,
    ("ios", "mobile", "safari"): 0.2,
    ("ios", "mobile", "chrome"): 0.06,
}
PLANS = {"free": 0.8, "pro": 0.2}
AUDIENCES = [
    {"country": country, "os": os, "device": device, "browser": browser, "tag.plan": plan}
    for country, (os, device, browser), plan in itertools.product(COUNTRIES, PLATFORMS, PLANS)
]
PAGES = [{"name": f"/page-{n}", "kind": "load" if n % 4 == 1 else "transition"} for n in range(20)]
AUDIENCE_LABELS, PAGE_LABELS = Labels.of(AUDIENCES), Labels.of(PAGES)
LOADS = PAGE_LABELS.matching({"kind": "load"})

SHARES = np.einsum(
    "i,j,k", [own[0] for own in COUNTRIES.values()], [*PLATFORMS.values()], [*PLANS.values()]
).ravel()
_ZONES_H, SLOWNESS = np.array([COUNTRIES[own["country"]][1:] for own in AUDIENCES]).T
_PHONES = AUDIENCE_LABELS.matching({"device": "mobile"})
_PAGE_DRAWS = np.repeat(np.arange(len(PAGES)), 200 // np.arange(1, len(PAGES) + 1))  # Zipf's law
_VISIT_EVENTS = 9.7  # on average
_THINK_MS = 15_000
CHUNK_MS = 10 * MINUTE_MS  # visits are drawn for this long at a time, and none lasts longer
_LAYERS = 7  # of the visits: the first 1/64, the second 1/64, the next 1/32, and so on


@dataclass(frozen=True)
class Fault:
    where: Mapping[str, str]
    start_ms: int
    end_ms: float = math.inf
    factor: float = 3
    stage: str = "request"
    errors: float = 0  # the share of events that fail by it
    ramp_ms: int = 1


class Site:
    def __init__(self, seed, events_per_s, since_ms=0, faults=()):
        """It has no events before `since_ms`."""
        self._seed, self._events_per_s, self._since_ms, self.faults = seed, events_per_s, since_ms, faults
        rng = np.random.default_rng(seed)
        # Each audience, and each page for it, has a speed that its labels do not explain.
        of_audience = np.log(SLOWNESS * (1 + 0.6 * _PHONES)) + rng.normal(0, 0.15, len(AUDIENCES))
        of_page = np.log(np.where(LOADS, 300, 70)) + rng.normal(0, 0.3, len(PAGES))
        self._log_ms = of_audience[:, None] + of_page + rng.normal(0, 0.1, (len(AUDIENCES), len(PAGES)))
        self.visits_per_s = lru_cache(10_000)(self._visits_per_s)
        self._chunk = lru_cache(400)(self._draw)

    def count(self, span):
        start_ms = max(span.start_ms, self._since_ms)
        chunks = range(start_ms // CHUNK_MS, span.end_ms // CHUNK_MS + 1)
        overlaps_ms = (min(span.end_ms, (n + 1) * CHUNK_MS) - max(start_ms, n * CHUNK_MS) for n in chunks)
        visits = sum(
            self.visits_per_s(n).sum() * max(0, ms) for n, ms in zip(chunks, overlaps_ms, strict=True)
        )
        return round(_VISIT_EVENTS * visits / 1000)

    def read(self, span, measures, where, max_events):
        timed, failed = self.events(span, where, max_events)
        readings = {}
        if TIME in measures:
            readings[TIME] = timed.only(~failed)
        if ERRORS in measures:
            readings[ERRORS] = replace(timed, values=1.0 * failed, measure=ERRORS)
        return {measure: own for measure, own in readings.items() if len(own)}

    def break_down(self, span, measure, where, max_events):
        if not (own := self.read(span, [measure], where, max_events).get(measure)):
            return None
        factors = [self._factors(fault, own) for fault in self.faults]
        usual_ms = np.exp(own.values) / np.prod(factors, axis=0)
        shares = np.random.default_rng(self._seed).dirichlet(10 * np.array([*STAGES.values()]), len(own))
        stages_ms = usual_ms[:, None] * shares
        for fault, factor in zip(self.faults, factors, strict=True):
            stages_ms[:, list(STAGES).index(fault.stage)] += (factor - 1) * usual_ms
        events, places = np.indices(stages_ms.shape).reshape(2, -1)
        nothing = np.zeros(0, np.int64)
        return Breakdown(
            own, Amounts(list(STAGES), events, places, stages_ms.ravel()), Amounts([], *[nothing] * 3)
        )

    def events(self, span, where, max_events):
        """The logarithms of their times, and which failed."""
        # The store samples a segment by its own count. Drawing every visit for that would take too long.
        rate = max(sample_rate(self.count(span) // (4 if where else 1), max_events), 0.5 ** (_LAYERS - 1))
        start_ms, pieces = max(span.start_ms, self._since_ms), []
        for number in range(start_ms // CHUNK_MS - 1, max(start_ms, span.end_ms) // CHUNK_MS + 1):
            for layer in self._layers(rate):
                columns = self._chunk(number, layer)
                kept = (start_ms <= columns[1]) & (columns[1] < span.end_ms)
                if where:
                    kept &= Observations(TIME, *columns[:5], AUDIENCE_LABELS, PAGE_LABELS).inside(where)
                rows = np.flatnonzero(kept)
                pieces.append([column[rows] for column in columns])
        values, *others, luck = map(np.concatenate, zip(*pieces, strict=True))
        own = Observations(TIME, values, *others, AUDIENCE_LABELS, PAGE_LABELS, sample_rate=rate)
        failed = luck < 0
        for fault in self.faults:
            values += np.log(self._factors(fault, own))
            failed |= self._hit(fault, own) & (luck < fault.errors)
        return own, failed

    def _layers(self, rate):
        """A quiet site is never sampled, and is drawn in one go."""
        return [None] if self._events_per_s < 2 else range(_LAYERS + round(math.log2(rate)))

    def _hit(self, fault, own):
        return (fault.start_ms <= own.times_ms) & (own.times_ms < fault.end_ms) & own.inside(fault.where)

    def _factors(self, fault, own):
        return fault.factor ** (
            self._hit(fault, own) * np.clip((own.times_ms - fault.start_ms) / fault.ramp_ms, 0, 1)
        )

    def _visits_per_s(self, chunk):
        """Of each audience."""
        local = 2 * np.pi * (chunk * CHUNK_MS / DAY_MS + _ZONES_H / 24)
        rhythm = (1 - 0.7 * np.cos(local - 1)) * (1 + np.where(_PHONES, 0.4, -0.4) * np.cos(local - 5.5))
        visits = self._events_per_s / _VISIT_EVENTS * SHARES * rhythm
        hour, part = divmod(chunk, HOUR_MS // CHUNK_MS)
        rng = np.random.default_rng([self._seed, 1, hour])
        if rng.random() < 0.3 and part < rng.integers(1, 4):
            # A campaign: as many visits again as the site has, or up to three times, all from one audience.
            like = AUDIENCES[rng.integers(len(AUDIENCES))]
            surging = AUDIENCE_LABELS.matching({key: like[key] for key in rng.choice(list(like), 2)})
            visits = visits + rng.uniform(0.2, 3) * visits.sum() * surging * SHARES / SHARES[surging].sum()
        return visits

    def _draw(self, chunk, layer):
        rng = np.random.default_rng([self._seed, 2, chunk, layer or 0])
        share = 1 if layer is None else 0.5 ** (_LAYERS - max(1, layer))
        audiences = np.repeat(
            np.arange(len(AUDIENCES)), rng.poisson(self.visits_per_s(chunk) * share * CHUNK_MS / 1000)
        )
        sizes = np.ceil(rng.lognormal(1.5, 1.2, len(audiences))).astype(np.int64)
        visits = np.repeat(np.arange(len(sizes)), sizes)
        pages = np.sort(visits * len(PAGES) + rng.choice(_PAGE_DRAWS, len(visits))) % len(PAGES)
        starts_ms = (chunk + rng.random(len(sizes))) * CHUNK_MS
        lengths_ms = np.minimum((sizes - 1) * _THINK_MS, CHUNK_MS)
        times_ms = (starts_ms[visits] + lengths_ms[visits] * rng.random(len(visits))).astype(np.int64)
        paces = rng.normal(0, 0.7, len(sizes))
        log_ms = self._log_ms[audiences[visits], pages] + paces[visits] + rng.normal(0, 0.5, len(visits))
        # One event in 200 fails, and three in ten of the visits that have a bad connection.
        failing = np.where(rng.random(len(sizes)) < 0.02, 0.3, 0.005)
        luck = rng.random(len(visits)) - failing[visits]
        ids = (chunk * _LAYERS + (layer or 0) << 24) + visits
        return log_ms + self._back_end(times_ms), times_ms, ids, audiences[visits], pages, luck

    def _back_end(self, times_ms):
        """±15% over the day, ±2% within minutes, and half as slow again from 02:00 to 02:30."""
        minutes = np.arange(
            times_ms.min(initial=2**62) // MINUTE_MS, times_ms.max(initial=0) // MINUTE_MS + 1
        )
        of_day = minutes % (DAY_MS // MINUTE_MS)
        wander = 0.02 * (np.sin(minutes / 1.7 + self._seed) + np.sin(minutes / 4.3))
        logs = (
            0.15 * np.sin(2 * np.pi * (of_day / 1440 - 0.4))
            + wander
            + 0.4 * ((of_day >= 120) & (of_day < 150))
        )
        return logs[times_ms // MINUTE_MS - minutes[:1].sum()]
