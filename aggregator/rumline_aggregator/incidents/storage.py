"""Keeping incidents."""

from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.stored_format import decode, encode
from rumline_aggregator.query.sql import Bindings
from rumline_core.store import Store

MAX_INCIDENTS = 1000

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
    limit: int = MAX_INCIDENTS,
) -> list[Incident]:
    """Those that overlap the range: the open ones first, then the newest."""
    bind = Bindings()
    conditions = ["resolved_ms IS NULL" if only_open else f"ifNull(resolved_ms >= {start_ms:d}, 1)"]
    if app is not None:
        conditions.append(f"app = {bind(app, 'String')}")
    if end_ms is not None:
        conditions.append(f"started_ms < {end_ms:d}")
    return _read(store, " AND ".join(conditions), bind, limit)


def find_incident(store: Store, incident_id: str) -> Incident | None:
    bind = Bindings()
    return next(iter(_read(store, f"id = {bind(incident_id, 'String')}", bind, 1)), None)


def _read(store: Store, condition: str, bind: Bindings, limit: int) -> list[Incident]:
    rows = store.query(
        f"""
        SELECT incident FROM incidents FINAL WHERE {condition}
        ORDER BY resolved_ms IS NULL DESC, started_ms DESC, id LIMIT {limit:d}
        """,
        bind.values,
    )
    return [decode(text) for (text,) in rows]
