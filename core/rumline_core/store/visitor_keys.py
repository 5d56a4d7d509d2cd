"""The table through which collectors agree on the key of visitors. It is kept only in the server's memory."""

from collections.abc import Iterable
from typing import NamedTuple

from rumline_core.clock import DAY_MS
from rumline_core.store.store import Store

_COLUMNS = {"day": "UInt32", "created_ms": "Int64", "secret": "String"}


class DayKey(NamedTuple):
    """Of a day's keys, the lowest in this order is used."""

    day: int  # since 1970, in UTC
    created_ms: int
    secret: str  # hexadecimal


def read_keys(store: Store) -> list[DayKey]:
    return [DayKey(*row) for row in store.query(f"SELECT {', '.join(_COLUMNS)} FROM visitor_keys")]


def write_keys(store: Store, keys: Iterable[DayKey]) -> None:
    """They go as data and not in the statement, which a server logs."""
    # One at a time: this engine refuses a statement that reaches a server's table twice, through two shards.
    for key in keys:
        store.insert("visitor_keys", _COLUMNS, [key])


def destroy_keys(store: Store, now_ms: int) -> None:
    """Those of the days before."""
    store.execute(f"ALTER TABLE {store.local_table('visitor_keys')} DELETE WHERE day < {now_ms // DAY_MS:d}")
