"""The record of what became of each message, for each recipient."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from rumline_core.clock import DAY_MS
from rumline_core.store import Store

# A message is dropped if it is muted or out of date before it can be sent, or has been tried for too long.
Outcome = Literal["waiting", "sent", "refused", "dropped"]

# For this long after an incident's end, its messages are still tried, and a failure is still shown.
RETRY_MS = DAY_MS

_COLUMNS = {
    "incident": "String",
    "status": "LowCardinality(String)",
    "destination": "String",
    "app": "String",
    "outcome": "LowCardinality(String)",
    "time_ms": "Int64",
    "revision": "UInt32",
    "label": "String",
    "summary": "String",
    "error": "String",
}
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM notifications FINAL"


class Delivery(NamedTuple):
    topic: str
    status: str  # the message's
    destination: str
    app: str
    outcome: Outcome
    time_ms: int  # of the last attempt; 0 in the rows of release 0.1
    revision: int  # how many of the topic's updates the message covers
    label: str
    summary: str
    error: str

    @property
    def settled(self) -> bool:
        return self.outcome in ("sent", "refused")

    @property
    def failure(self) -> str:
        return f"{self.label} {self.error}"


def write_deliveries(store: Store, deliveries: Sequence[Delivery]) -> None:
    store.insert("notifications", _COLUMNS, deliveries)


def read_deliveries(store: Store, topics: Collection[str]) -> list[Delivery]:
    sql = f"{_SELECT} WHERE incident IN {{topics:Array(String)}} ORDER BY time_ms, label, status"
    return [Delivery(*row) for row in store.query(sql, {"topics": list(topics)})] if topics else []


def read_failures(store: Store, destinations: Collection[str], now_ms: int) -> list[Delivery]:
    """The last attempt of each of these destinations, if that failed."""
    if not destinations:
        return []
    rows = store.query(
        f"""
        {_SELECT} WHERE destination IN {{destinations:Array(String)}} AND time_ms > {now_ms - RETRY_MS:d}
        AND (outcome = 'sent' OR error != '') ORDER BY time_ms DESC, error LIMIT 1 BY destination
        """,
        {"destinations": list(destinations)},
    )
    return sorted((last for last in map(Delivery._make, rows) if last.error), key=lambda last: last.label)
