"""Learning patterns for paths that multiply, and applying them to records on their way to the store.

What has been seen and learnt is in the store, so all collectors count together and name alike.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any
from zlib import crc32

import orjson

from rumline_collector.path_families import find_families
from rumline_core.clock import DAY_MS, Clock
from rumline_core.model.datasets import TIMINGS, Dataset
from rumline_core.model.events import Envelope, Event
from rumline_core.model.vitals import VitalReport
from rumline_core.routes import (
    FIXED_SEGMENTS,
    ID,
    LEARNT_PLACEHOLDER,
    REST,
    path_segments,
    replace_path,
    split_name,
)
from rumline_core.settings import Settings
from rumline_core.settings.model import AppSettings
from rumline_core.store import Store
from rumline_core.store.learnt_routes import (
    LearntRoute,
    read_learnt_routes,
    read_seen_paths,
    write_learnt_routes,
    write_seen_paths,
)

# A path that a pattern would match keeps its name if it has this many visitors in a day, and this many times
# the views of its family's median path. That is how a fixed page differs from a person's.
_MIN_VISITORS = 5
_MIN_VIEWS_TO_MEDIAN = 5
_MAX_BUSY_PATHS = 40  # of a family
_MAX_ROUTES = 1000  # of an app
_MAX_PATHS = 20_000  # of an app, that are counted in memory or in the store
_MAX_MATCHED_PATHS = 5000  # of those in the store: they only help to find a family's rarer endings
_REREAD_S = {"shared": 2, "embedded": 60}  # only on a server can another collector have learnt something

_NAME = Event._fields.index("name")
_VISIT, _VISITOR = Envelope._fields.index("visit"), Envelope._fields.index("visitor")
_DOCUMENT = Event._fields.index("document")


@dataclass(slots=True)
class _Popularity:
    views: int = 0
    visitors: set[object] = field(default_factory=set)  # up to _MIN_VISITORS


class RouteLearner:
    """For the shipper's thread."""

    def __init__(self, settings: Settings, store: Store, clock: Clock) -> None:
        self._settings = settings
        self._store = store
        self._clock = clock
        self._apps: dict[str, _AppRoutes] = {}
        self._day = 0

    def rename(self, dataset: Dataset, rows: list[bytes]) -> list[bytes]:
        """The same records, with learnt patterns in place of the paths that they match."""
        if (day := self._clock() // DAY_MS) != self._day:
            self._apps, self._day = {}, day  # a person is a new visitor each day
        senders_by_app = _senders_of_paths(rows)
        renamed = {}
        for app, senders in senders_by_app.items():
            if self._settings.learns_routes(app):
                if app not in self._apps:
                    site = self._settings.apps.get(app, AppSettings())
                    # A page that has a threshold of its own must keep its name too.
                    self._apps[app] = _AppRoutes(app, self._store, {*site.routes, *site.names})
                if patterns := self._apps[app].patterns_for(senders):
                    renamed[app] = patterns
        return [_renamed(dataset, row, renamed) for row in rows] if renamed else rows


class _AppRoutes:
    def __init__(self, app: str, store: Store, site_routes: Collection[str]) -> None:
        self._app = app
        self._store = store
        self._site_routes = site_routes
        self._popularity: dict[str, _Popularity] = {}  # by path, today
        self._recorded: set[str] = set()  # the paths that the store has been told of today
        self._routes: list[LearntRoute] = []
        self._families: list[
            tuple[str, list[str]]
        ] = []  # each pattern with its segments, the narrowest first
        self._kept: set[str] = set()
        self._read_s = -math.inf

    def patterns_for(self, senders: dict[str, list[object]]) -> dict[str, str]:
        """By path, for the names that a pattern replaces. `senders` has one entry for each view of a name."""
        paths = self._count(senders)
        if (
            paths
            and time.monotonic() - self._read_s > _REREAD_S["shared" if self._store.shared else "embedded"]
        ):
            self._read()
        self._learn([path for path in paths if path not in self._recorded])
        if not self._families:
            return {}
        self._keep_fixed_pages([path for path in paths if path not in self._kept])
        return {path: pattern for path in paths if (pattern := self._pattern(path))}

    def _count(self, senders: dict[str, list[object]]) -> set[str]:
        """Gives the paths that no pattern of the site has named."""
        if len(self._popularity) > _MAX_PATHS:
            busiest = sorted(self._popularity.items(), key=lambda item: -item[1].views)
            self._popularity = dict(busiest[: _MAX_PATHS // 2])
            self._recorded.intersection_update(self._popularity)
        paths = set()
        for name, its_senders in senders.items():
            path = split_name(name).path
            if path not in self._popularity:
                if not path or path in self._site_routes or _has_placeholder(path):
                    continue
                self._popularity[path] = _Popularity()
            paths.add(path)
            popularity = self._popularity[path]
            popularity.views += len(its_senders)
            if len(popularity.visitors) < _MIN_VISITORS:
                popularity.visitors = set([*{*popularity.visitors, *its_senders}][:_MIN_VISITORS])
        return paths

    def _learn(self, new_paths: list[str]) -> None:
        unmatched = [path for path in new_paths if not self._pattern(path)]
        if recorded := new_paths if len(self._recorded) < _MAX_MATCHED_PATHS else unmatched:
            # Written first, so that of two collectors at least one sees the paths of both.
            write_seen_paths(self._store, self._app, [_hashed(path) for path in recorded[:_MAX_PATHS]])
        if unmatched:
            seen = read_seen_paths(self._store, self._app, _MAX_PATHS)
            families = find_families(seen, _FIXED_HASHES)
            self._read()
            patterns = {_pattern_of(path, families) for path in unmatched if not self._pattern(path)}
            self._add([LearntRoute(pattern, "") for pattern in sorted(patterns - {""})])
        self._recorded.update(new_paths)

    def _keep_fixed_pages(self, paths: list[str]) -> None:
        kept, busy = [], defaultdict(list)
        for path in paths:
            for pattern, values in self._matches(path):
                if FIXED_SEGMENTS.issuperset(values):
                    kept.append(LearntRoute(path, pattern))
                elif (
                    values[0] not in FIXED_SEGMENTS and len(self._popularity[path].visitors) >= _MIN_VISITORS
                ):
                    busy[pattern].append(path)
                break
        taken = Counter(route.kept_from for route in self._routes if not _is_usual(route))
        for pattern, candidates in busy.items():
            if (room := _MAX_BUSY_PATHS - taken[pattern]) > 0:
                views = {
                    path: counts.views
                    for path, counts in self._popularity.items()
                    if self._pattern(path) == pattern
                }
                least = _MIN_VIEWS_TO_MEDIAN * median_low(views.values() or [1])
                ranked = sorted(candidates, key=lambda path: (-self._popularity[path].views, path))
                kept += [
                    LearntRoute(path, pattern)
                    for path in ranked[:room]
                    if self._popularity[path].views >= least
                ]
        self._add(kept)

    def _pattern(self, path: str) -> str | None:
        """A path under a fixed segment, such as /docs/intro, is no member of /:name/:name."""
        if path not in self._kept:
            for pattern, values in self._matches(path):
                if values[0] not in FIXED_SEGMENTS:
                    return pattern
        return None

    def _matches(self, path: str) -> Iterator[tuple[str, list[str]]]:
        """Each pattern that matches, with the values of its placeholders."""
        segments = path_segments(path)
        for pattern, wanted in self._families:
            if len(wanted) == len(segments):
                pairs = list(zip(wanted, segments, strict=True))
                if all(part in (LEARNT_PLACEHOLDER, segment) for part, segment in pairs):
                    yield pattern, [segment for part, segment in pairs if part == LEARNT_PLACEHOLDER]

    def _add(self, routes: list[LearntRoute]) -> None:
        if routes := routes[: max(0, _MAX_ROUTES - len(self._routes))]:
            write_learnt_routes(self._store, self._app, routes)
            self._read()

    def _read(self) -> None:
        self._routes, self._read_s = read_learnt_routes(self._store, self._app), time.monotonic()
        self._kept = {route.route for route in self._routes if route.kept_from}
        self._families = [(r.route, path_segments(r.route)) for r in self._routes if not r.kept_from]


def _senders_of_paths(rows: Sequence[bytes]) -> dict[str, dict[str, list[object]]]:
    """By app and name, who sent each measurement whose name may hold a path."""
    by_app: dict[str, dict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        try:
            record = orjson.loads(row)
            sender = record[_VISITOR] or record[_VISIT] or record[-2]
            for measurement in record[-1]:
                if "/" in measurement[_NAME]:
                    by_app[record[0]][measurement[_NAME]].append(sender)
        except (ValueError, TypeError, LookupError):
            continue  # the store rejects it
    return by_app


def _renamed(dataset: Dataset, row: bytes, patterns: dict[str, dict[str, str]]) -> bytes:
    """A page's path is replaced wherever a measurement of that page repeats it."""
    targets = (Event if dataset is TIMINGS else VitalReport)._fields.index("attribution")
    try:
        record: Any = orjson.loads(row)
        for measurement in record[-1] if record[0] in patterns else ():
            origin, path, control = split_name(measurement[_NAME])
            if pattern := patterns[record[0]].get(path):
                measurement[_NAME] = origin + pattern + replace_path(control, path, pattern)
                for target in measurement[targets]:
                    target[1] = replace_path(target[1], path, pattern)
                if dataset is TIMINGS:
                    measurement[_DOCUMENT][0] = replace_path(measurement[_DOCUMENT][0], path, pattern)
    except (ValueError, TypeError, LookupError):
        return row
    return orjson.dumps(record)


def _has_placeholder(path: str) -> bool:
    """Besides the one that ids are given."""
    return any(s == REST or (s.startswith(":") and s.partition(".")[0] != ID) for s in path_segments(path))


def _is_usual(route: LearntRoute) -> bool:
    """Whether a path was kept for its words, which takes none of the room for busy ones."""
    pairs = zip(path_segments(route.kept_from), path_segments(route.route), strict=False)
    return all(segment in FIXED_SEGMENTS for part, segment in pairs if part == LEARNT_PLACEHOLDER)


def _hashed(path: str) -> tuple[int, ...]:
    return tuple(crc32(segment.encode()) for segment in path_segments(path))


def _pattern_of(path: str, families: Collection[tuple[int | None, ...]]) -> str:
    """That of the widest family that the path is in, or nothing."""
    hashes = _hashed(path)
    matching = [
        family
        for family in families
        if len(family) == len(hashes)
        and all(wanted in (None, found) for wanted, found in zip(family, hashes, strict=True))
        and hashes[family.index(None)] not in _FIXED_HASHES
    ]
    if not matching:
        return ""
    family = max(matching, key=lambda family: [wanted is None for wanted in family])
    pairs = zip(family, path_segments(path), strict=True)
    return "".join(f"/{LEARNT_PLACEHOLDER if wanted is None else segment}" for wanted, segment in pairs)


_FIXED_HASHES = frozenset(crc32(segment.encode()) for segment in FIXED_SEGMENTS)
