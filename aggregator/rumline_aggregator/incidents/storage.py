"""Keeping incidents."""

from collections.abc import Iterator
from itertools import islice

from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.stored_format import decode, encode
from rumline_aggregator.query.sql import Bindings
from rumline_core.store import Store

MAX_INCIDENTS = 1000

_ORDER = "resolved_ms IS NOT NULL, -started_ms, id"

_INCIDENT_COLUMNS = {
    "app": "String",
    "id": "String",
    "version": "UInt64",
    "started_ms": "Int64",
    "resolved_ms": "Nullable(Int64)",
    "incident": "String",
}


def write_incident(store: Store, incident: Incident) -> None:
    [(version,)] = store.query(
        "SELECT max(version) + 1 FROM incidents WHERE id = {id:String}", {"id": incident.id}
    )
    row = incident.app, incident.id, version, incident.started_ms, incident.resolved_ms, encode(incident)
    store.insert("incidents", _INCIDENT_COLUMNS, [row])


def read_incidents(
    store: Store,
    app: str | None = None,
    start_ms: int = 0,
    end_ms: int | None = None,
    only_open: bool = False,
) -> list[Incident]:
    """The first MAX_INCIDENTS of `scan_incidents`."""
    return list(islice(scan_incidents(store, app, start_ms, end_ms, only_open), MAX_INCIDENTS))


def scan_incidents(
    store: Store,
    app: str | None = None,
    start_ms: int = 0,
    end_ms: int | None = None,
    only_open: bool = False,
) -> Iterator[Incident]:
    """All that overlap the range, read as they are needed: the open ones first, then the newest."""
    bind = Bindings()
    conditions = ["resolved_ms IS NULL" if only_open else f"ifNull(resolved_ms >= {start_ms:d}, 1)"]
    if app is not None:
        conditions.append(f"app = {bind(app, 'String')}")
    if end_ms is not None:
        conditions.append(f"started_ms < {end_ms:d}")
    after_last = "1"
    while True:
        batch = _read(store, " AND ".join([*conditions, after_last]), bind, MAX_INCIDENTS)
        yield from batch
        if len(batch) < MAX_INCIDENTS:
            return
        last = batch[-1]
        place = f"{last.resolved_ms is not None:d}, {-last.started_ms:d}, {bind(last.id, 'String')}"
        after_last = f"({_ORDER}) > ({place})"


def find_incident(store: Store, incident_id: str) -> Incident | None:
    bind = Bindings()
    return next(iter(_read(store, f"id = {bind(incident_id, 'String')}", bind, 1)), None)


def _read(store: Store, condition: str, bind: Bindings, limit: int) -> list[Incident]:
    rows = store.query(
        f"SELECT incident FROM incidents FINAL WHERE {condition} ORDER BY {_ORDER} LIMIT {limit:d}",
        bind.values,
    )
    return [decode(text) for (text,) in rows]
