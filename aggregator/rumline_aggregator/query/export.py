"""Raw events as JSON Lines, a page at a time."""

from collections.abc import Iterator
from dataclasses import replace

from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import HOUR_MS, SECOND_MS
from rumline_core.store import Store
from rumline_core.store.periods import read_periods

PAGE_EVENTS = 20_000

_FIELDS = """
    concat(replaceOne(toString(moment, 'UTC'), ' ', 'T'), 'Z') AS time,
    leftPad(lower(hex(hash)), 16, '0') AS id,
    app, release, kind, name, outcome, total_ms, browser, device, country,
    mapFromArrays(stage_names, stage_ms) AS stages, mapFromArrays(network_names, network_ms) AS network
"""


def export_pages(store: Store, query: Query) -> Iterator[bytes]:
    """Oldest first. No statement stays open between pages, so a slow reader holds nothing in the store."""
    for period in read_periods(store, query.start_ms, query.end_ms):
        if period.tier_ms == HOUR_MS and not period.expired:
            start_ms, end_ms = max(query.start_ms, period.start_ms), min(query.end_ms, period.end_ms)
            for page in _pages(store, replace(query, start_ms=start_ms, end_ms=end_ms)):
                bind = Bindings()
                events = f"SELECT * EXCEPT (time, id), time AS moment, id AS hash FROM {page.raw_rows(bind)}"
                yield store.query_json_lines(
                    f"SELECT {_FIELDS} FROM ({events}) ORDER BY moment, hash", bind.values
                )


def _pages(store: Store, hour: Query) -> Iterator[Query]:
    bind = Bindings()
    seconds = store.query(
        f"SELECT toUnixTimestamp(time) AS second, count() FROM {hour.raw_rows(bind)} "
        "GROUP BY second ORDER BY second",
        bind.values,
    )
    start_ms, events = hour.start_ms, 0
    for second, count in seconds:
        if events and events + count > PAGE_EVENTS:
            yield replace(hour, start_ms=start_ms, end_ms=second * SECOND_MS)
            start_ms, events = second * SECOND_MS, 0
        events += count
    if events:
        yield replace(hour, start_ms=start_ms)
