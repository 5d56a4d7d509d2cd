"""Collectors' health reports, through which an aggregator on another host knows of them."""

from rumline_core.health import Health
from rumline_core.store.store import Store

_COLUMNS = {"collector": "String", "reported_ms": "UInt64", "health": "String"}


def write_health(store: Store, health: Health) -> None:
    store.insert("collectors", _COLUMNS, [(health.collector, health.reported_ms, health.to_json())])


def read_health(store: Store, since_ms: int) -> list[Health]:
    rows = store.query(
        "SELECT argMax(health, reported_ms) FROM collectors WHERE reported_ms >= {since:UInt64} "
        "GROUP BY collector ORDER BY collector",
        {"since": max(0, since_ms)},
    )
    return [Health.from_json(row[0]) for row in rows]
