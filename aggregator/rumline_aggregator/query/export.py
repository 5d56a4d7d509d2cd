"""Raw events as JSON Lines, a page at a time."""

from collections.abc import Iterator
from dataclasses import replace

from rumline_aggregator.query.events import ID_SQL, TRACE_SQL
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import HOUR_MS, SECOND_MS
from rumline_core.model.dimensions import AUDIENCES
from rumline_core.store import Store
from rumline_core.store.periods import read_periods

PAGE_EVENTS = 20_000

_TARGET = """Tuple(type String, target String, ms UInt32, stage Nullable(String), third_party Bool,
    saves_ms Nullable(UInt32))"""
# By field. None may have a column's name while it is worked out, which would hide that column.
_FIELDS = {
    "time": "concat(replaceOne(toString(time, 'UTC'), ' ', 'T'), 'Z')",
    "id": ID_SQL,
    **{name: name for name in ("app", "release", "kind", "name", "outcome", "total_ms", *AUDIENCES)},
    "stages": "mapFromArrays(stage_names, stage_ms)",
    "network": "mapFromArrays(network_names, network_ms)",
    "tags": "JSONExtract(toString(tags), 'Map(String, String)')",
    "trace": TRACE_SQL,
    "attribution": f"""CAST(arrayZip(
        target_types, targets, target_ms, arrayMap(s -> nullIf(toString(s), ''), target_stages),
        target_third_party, target_saves_ms) AS Array({_TARGET}))""",
    **{name: name for name in ("navigation", "cache", "end")},
    "document": "nullIf(toString(document), '')",
    "document_ms": "if(document = '', NULL, document_ms)",
    "server_timing": "mapFromArrays(server_timing_names, server_timing_ms)",
}


def export_pages(store: Store, query: Query) -> Iterator[bytes]:
    """Oldest first. No statement stays open between pages, so a slow reader holds nothing in the store."""
    for period in read_periods(store, query.start_ms, query.end_ms):
        if period.tier_ms == HOUR_MS and not period.expired:
            start_ms, end_ms = max(query.start_ms, period.start_ms), min(query.end_ms, period.end_ms)
            for page in _pages(store, replace(query, start_ms=start_ms, end_ms=end_ms)):
                bind = Bindings()
                fields = ", ".join(f"{sql} AS its_{name}" for name, sql in _FIELDS.items())
                yield store.query_json_lines(
                    f"""
                    SELECT {", ".join(f"its_{name} AS {name}" for name in _FIELDS)}
                    FROM (SELECT {fields} FROM {page.raw_rows(bind)}) ORDER BY its_time, its_id
                    """,
                    bind.values,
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
