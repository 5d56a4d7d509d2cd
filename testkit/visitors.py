"""Page views of a multi-page site, by a model that was fitted to a day of real ones.

One person makes many page views, and they are all slow or all fast. People arrive by the clock of their
country: at four in the morning there, a thirtieth as many as at four in the afternoon.

    views = Population(seed=1, views_per_s=10).draw(start_ms, end_ms)
    views["log_ms"], views["time_ms"], views["visitor"], AUDIENCES[views["audience"][0]]
"""

import itertools
from functools import lru_cache

import numpy as np

from rumline_core.clock import DAY_MS, HOUR_MS

# The share of the visitors, and the hours from UTC.
COUNTRIES = {
    "US": (0.26, -6),
    "DE": (0.16, 1),
    "BR": (0.13, -3),
    "IN": (0.11, 5),
    "GB": (0.09, 0),
    "FR": (0.08, 1),
    "JP": (0.05, 9),
    "CA": (0.04, -5),
    "MX": (0.04, -6),
    "AU": (0.02, 10),
    "NG": (0.015, 1),
    "ID": (0.005, 7),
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
SHARES = np.einsum(
    "i,j,k", [share for share, _ in COUNTRIES.values()], [*PLATFORMS.values()], [*PLANS.values()]
).ravel()
ZONES_H = np.array([COUNTRIES[audience["country"]][1] for audience in AUDIENCES])
PAGES = [{"name": f"/page-{number}", "kind": "load"} for number in range(20)]
OUTCOMES = ("ok", "error", "aborted")

VIEW = np.dtype(
    [
        ("time_ms", np.int64),
        ("visitor", np.int64),
        ("log_ms", np.float32),
        # Uniform from 0 to 1, to pick a share of the page views or of the visitors.
        ("view_luck", np.float32),
        ("visitor_luck", np.float32),
        ("audience", np.int16),  # a place in AUDIENCES
        ("page", np.int8),  # in PAGES
        ("outcome", np.int8),  # in OUTCOMES
    ]
)
SAMPLE_SHARES = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1)  # of the visitors, which `draw` can give

_PAGE_DRAWS = np.repeat(np.arange(20), [33, 16, 10, 6, 6, 4, 4, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1])
_VIEWS_OF_A_PERSON = 6.85  # on average
_CHUNK_MS = 12 * HOUR_MS  # arrivals are drawn for this long at a time, and nobody stays longer
_STEP_MS = 5 * 60_000
_NIGHT_DEPTH = 1.7
_CACHED_VIEWS = 8_000_000


class Population:
    pages = PAGES

    def __init__(self, seed, views_per_s, seasonal=True):
        """`views_per_s` is the mean over a day. The same seed gives the same page views for any range."""
        self._seed, self._views_per_s, self._depth = seed, views_per_s, _NIGHT_DEPTH * seasonal
        rng = np.random.default_rng(seed)
        self._audience_effects = rng.normal(0, 0.2, len(AUDIENCES))
        self._page_effects = rng.normal(0, 0.11, len(PAGES))
        chunk_views = views_per_s * _CHUNK_MS / 1000
        # A layer of the visitors is drawn in one go, and a quiet site needs fewer of them.
        self.shares = [share for share in SAMPLE_SHARES if share == 1 or share * chunk_views > 1000]
        cached = max(3, min(100, int(_CACHED_VIEWS / chunk_views)))
        self._layers = [
            lru_cache(int(cached / share))(lambda chunk, layer=layer: self._arrivals(chunk, layer))
            for layer, share in enumerate(self.shares)
        ]

    def arrivals_per_s(self, time_ms):
        """Of each audience, on the last axis."""
        local = 2 * np.pi * (np.asarray(time_ms)[..., None] / DAY_MS + (ZONES_H - 16) / 24)
        awake = np.exp(self._depth * np.cos(local)) / np.i0(self._depth)
        return self._views_per_s / _VIEWS_OF_A_PERSON * SHARES * awake

    def count(self, start_ms, end_ms):
        """Roughly."""
        return self._views_per_s * max(0, end_ms - start_ms) / 1000

    def draw(self, start_ms, end_ms, share=1):
        """An array of VIEW, in no order. `share` is one of `self.shares`."""
        pieces = [
            views[slice(*times_ms.searchsorted([start_ms, end_ms]))]
            for layer in self._layers[: self.shares.index(share) + 1]
            for times_ms, views in map(layer, range(start_ms // _CHUNK_MS - 1, end_ms // _CHUNK_MS + 1))
        ]
        return np.concatenate([piece.view(np.uint8) for piece in pieces]).view(VIEW)

    def _arrivals(self, chunk, layer):
        """The page views of those who arrive in a chunk of time, in order of time."""
        rng = np.random.default_rng([self._seed, chunk + 1, layer])
        steps_ms = np.arange(chunk * _CHUNK_MS, (chunk + 1) * _CHUNK_MS, _STEP_MS)
        share = np.diff(self.shares, prepend=0)[layer]
        counts = rng.poisson(self.arrivals_per_s(steps_ms) * share * _STEP_MS / 1000)
        steps, audiences = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(AUDIENCES))
        people = len(steps)
        sizes = np.full(people, np.inf)
        while (again := sizes > 100).any():
            sizes[again] = np.ceil(rng.lognormal(0.67, 1.77, again.sum()))
        sizes = sizes.astype(np.int64)
        person, firsts = np.repeat(np.arange(people), sizes), np.cumsum(sizes) - sizes
        count = len(person)

        noise = rng.standard_normal(count)
        gaps_s = np.exp(np.where(rng.random(count) < 0.8, 3.3 + 1.1 * noise, 5.6 + 2.3 * noise))
        elapsed_ms = np.cumsum(np.minimum(1000 * gaps_s, _CHUNK_MS).astype(np.int64))
        # Whoever would stay longer than a chunk wraps around, which keeps their number of page views.
        stayed_ms = (elapsed_ms - elapsed_ms[firsts][person]) % _CHUNK_MS
        moves = rng.random(count) < 0.32
        moves[firsts] = True
        stay, stays = np.cumsum(moves) - 1, np.count_nonzero(moves)
        pages = rng.choice(_PAGE_DRAWS, stays)
        of_person = rng.normal(0, 0.27, people) + rng.exponential(0.45, people) - 0.45
        of_person += 5.64 + self._audience_effects[audiences]
        of_stay = self._page_effects[pages] + rng.normal(0, 0.22, stays)

        views = np.empty(count, VIEW)
        views["time_ms"] = (steps_ms[steps] + rng.integers(_STEP_MS, size=people))[person] + stayed_ms
        views["visitor"] = ((chunk + 1) * len(SAMPLE_SHARES) + layer << 28) + person
        views["log_ms"] = of_person[person] + of_stay[stay] + 0.44 * rng.standard_t(4, count)
        views["view_luck"], views["visitor_luck"] = rng.random(count), rng.random(people)[person]
        views["audience"], views["page"] = audiences[person], pages[stay]
        # Not fitted: a few people have a bad connection, and a few are impatient.
        errors = np.where(rng.random(people) < 0.02, 0.3, 0.005)[person]
        aborts = np.where(rng.random(people) < 0.05, 0.3, 0.02)[person]
        luck = rng.random(count)
        views["outcome"] = (luck < errors) + 2 * (luck > 1 - aborts)
        views = views.take(np.argsort(views["time_ms"]))
        return views["time_ms"].copy(), views
