"""The trailing windows over which the gauges are taken."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rumline_aggregator.context import Context
from rumline_aggregator.query.query import WINDOW, Query
from rumline_aggregator.query.results import Group
from rumline_core.clock import parse_span_ms
from rumline_core.model.datasets import TIMINGS

Key = tuple[str, ...]  # the app, then the values of the grouping
ByWindow = Mapping[str, Group]


def window_start_ms(window: str, now_ms: int) -> int:
    return max(0, now_ms - parse_span_ms(window, "a window"))


class Windows:
    """All of them are read in one pass."""

    def __init__(self, context: Context, now_ms: int, apps: Iterable[str], names: Sequence[str]) -> None:
        self.engine = context.engine()
        self._names = list(dict.fromkeys(names))
        starts_ms = tuple(window_start_ms(name, now_ms) for name in self._names)
        query = Query(TIMINGS, tuple(apps), min(starts_ms), now_ms + 1, limits=context.top_n)
        self.query = replace(query, window_starts_ms=starts_ms)

    def read(self, query: Query, max_stages: int = 0) -> dict[Key, ByWindow]:
        """`query` is made from `self.query`, and is also grouped by app here."""
        found: dict[Key, dict[str, Group]] = defaultdict(dict)
        grouping = ("app", *query.group_by)
        for group in (
            self.engine.timings(query.by(*grouping), max_stages=max_stages).groups if query.apps else ()
        ):
            found[tuple(group.key[name] for name in grouping)][self._names[group.key[WINDOW]]] = group
        return dict(found)


def traffic_shares(found: Mapping[Key, ByWindow]) -> dict[Key, float]:
    """Each key's part of its app's events."""
    events = {key: max(group.events for group in groups.values()) for key, groups in found.items()}
    of_app: dict[str, int] = defaultdict(int)
    for (app, *_), count in events.items():
        of_app[app] += count
    return {key: count / of_app[key[0]] for key, count in events.items()}
