"""Events of a single-page app, where each visitor makes one visit. It can stand in for a `Population`.

Visits have sizes ceil(lognormal(1.5, 1.2)), a pace each with a log-sd of 0.7, and 0.5 for each event. Traffic
and speed follow the day, each country in its own time zone; phones take over in the evening; a job slows
every night; and some audience surges every few hours.
"""

from functools import lru_cache

import numpy as np

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.simulated_app import AUDIENCE_LABELS, STAGES, START_MS, Fault, SimulatedApp, audiences_with
from testkit.visitors import AUDIENCES, SHARES, VIEW, ZONES_H

CHUNK_MS = 10 * MINUTE_MS  # visits are drawn for this long at a time, and none lasts longer
PAGES = [{"name": f"/page-{n}", "kind": "load" if n % 4 == 1 else "transition"} for n in range(20)]
LOADS = np.array([page["kind"] == "load" for page in PAGES])

_SLOWNESS = {
    "DE": 0.9,
    "BR": 1.4,
    "IN": 1.7,
    "GB": 0.9,
    "JP": 1.1,
    "MX": 1.3,
    "AU": 1.4,
    "NG": 2.5,
    "ID": 2.0,
}
_PHONES = AUDIENCE_LABELS.matching({"device": "mobile"})
_PAGE_DRAWS = np.repeat(np.arange(len(PAGES)), 200 // np.arange(1, len(PAGES) + 1))  # Zipf's law
_VISIT_EVENTS = 9.7  # on average
_THINK_MS = 15_000
_LAYERS = 7  # of the visits: the first 1/64, the second 1/64, the next 1/32, and so on


class SinglePageVisits:
    pages = PAGES

    def __init__(self, seed, events_per_s):
        self._seed, self._events_per_s = seed, events_per_s
        # A quiet site is never sampled, and is drawn in one go.
        self.shares = [1] if events_per_s < 2 else [0.5**halvings for halvings in reversed(range(_LAYERS))]
        rng = np.random.default_rng(seed)
        # Each audience, and each page for it, has a speed that its labels do not explain.
        slowness = np.array([_SLOWNESS.get(audience["country"], 1) for audience in AUDIENCES])
        of_audience = np.log(slowness * (1 + 0.6 * _PHONES)) + rng.normal(0, 0.15, len(AUDIENCES))
        of_page = np.log(np.where(LOADS, 300, 70)) + rng.normal(0, 0.3, len(PAGES))
        self._log_ms = of_audience[:, None] + of_page + rng.normal(0, 0.1, (len(AUDIENCES), len(PAGES)))
        self.visits_per_s = lru_cache(10_000)(self._visits_per_s)
        self._chunk = lru_cache(5000 if events_per_s < 100 else 1000)(self._draw)

    def count(self, start_ms, end_ms):
        chunks = np.arange(start_ms // CHUNK_MS, end_ms // CHUNK_MS + 1)
        if len(chunks) > DAY_MS // CHUNK_MS:
            return self._events_per_s * (end_ms - start_ms) / 1000
        overlaps_ms = np.minimum(end_ms, (chunks + 1) * CHUNK_MS) - np.maximum(start_ms, chunks * CHUNK_MS)
        visits = np.dot([self.visits_per_s(chunk).sum() for chunk in chunks.tolist()], overlaps_ms.clip(0))
        return _VISIT_EVENTS * visits / 1000

    def draw(self, start_ms, end_ms, share=1):
        pieces = [
            self._chunk(chunk, layer).view(np.uint8)
            for chunk in range(start_ms // CHUNK_MS - 1, end_ms // CHUNK_MS + 1)
            for layer in range(self.shares.index(share) + 1)
        ]
        views = np.concatenate(pieces).view(VIEW)
        return views.compress((start_ms <= views["time_ms"]) & (views["time_ms"] < end_ms))

    def _visits_per_s(self, chunk):
        """Of each audience."""
        local = 2 * np.pi * (chunk * CHUNK_MS / DAY_MS + ZONES_H / 24)
        awake = (1 - 0.7 * np.cos(local - 1)) * (1 + np.where(_PHONES, 0.4, -0.4) * np.cos(local - 5.5))
        visits = self._events_per_s / _VISIT_EVENTS * SHARES * awake
        hour, part = divmod(chunk, HOUR_MS // CHUNK_MS)
        rng = np.random.default_rng([self._seed, 1, hour])
        if rng.random() < 0.3 and part < rng.integers(1, 4):
            # A campaign: as many visits again as the site has, or up to three times, all from one audience.
            like = AUDIENCES[rng.integers(len(AUDIENCES))]
            surging = AUDIENCE_LABELS.matching({key: like[key] for key in rng.choice(list(like), 2)})
            visits = visits + rng.uniform(0.2, 3) * visits.sum() * surging * SHARES / SHARES[surging].sum()
        return visits

    def _draw(self, chunk, layer):
        rng = np.random.default_rng([self._seed, 2, chunk, layer])
        share = self.shares[layer] - (self.shares[layer - 1] if layer else 0)
        arrivals = rng.poisson(self.visits_per_s(chunk) * share * CHUNK_MS / 1000)
        audiences = np.repeat(np.arange(len(AUDIENCES)), arrivals)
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
        views = np.empty(len(visits), VIEW)
        views["outcome"] = rng.random(len(visits)) < failing[visits]
        views["time_ms"], views["log_ms"] = times_ms, log_ms + self._back_end(times_ms)
        views["visitor"] = (chunk * _LAYERS + layer << 24) + visits
        views["audience"], views["page"] = audiences[visits], pages
        views["view_luck"], views["visitor_luck"] = rng.random(len(visits)), rng.random(len(sizes))[visits]
        return views

    def _back_end(self, times_ms):
        """±15% over the day, ±2% within minutes, and half as slow again from 02:00 to 02:30."""
        minutes = np.arange(
            times_ms.min(initial=2**62) // MINUTE_MS, times_ms.max(initial=0) // MINUTE_MS + 1
        )
        of_day = minutes % (DAY_MS // MINUTE_MS)
        wander = 0.02 * (np.sin(minutes / 1.7 + self._seed) + np.sin(minutes / 4.3))
        nightly_job = 0.4 * ((of_day >= 120) & (of_day < 150))
        logs = 0.15 * np.sin(2 * np.pi * (of_day / 1440 - 0.4)) + wander + nightly_job
        return logs[times_ms // MINUTE_MS - minutes[:1].sum()]


def with_small_fault(seed, events_per_s):
    """For half an hour at any time of day, an audience with 4% of the visits then and before is slow."""
    rng = np.random.default_rng(seed)
    start_ms = START_MS + int(rng.integers(DAY_MS))
    # The site has that rate when the fault begins, whether that is at night or in a surge.
    busy = SinglePageVisits(seed, 1).count(start_ms, start_ms + 5 * MINUTE_MS) / 300
    population = SinglePageVisits(seed, events_per_s / busy)
    visits = np.array([population.visits_per_s(start_ms // CHUNK_MS + step) for step in range(-6, 2)])
    where = audiences_with(0.04, visits)[rng.choice(5)]
    fault = Fault(where, start_ms, start_ms + 30 * MINUTE_MS, stage=str(rng.choice(list(STAGES))))
    return SimulatedApp(population, [fault])
