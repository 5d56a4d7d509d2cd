"""Spool records as a table that statements can read: `batch`, with one row a measurement."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from clickhouse_connect.driver import Client

from rumline_core.model.dimensions import AUDIENCES
from rumline_core.store.store import Row, Store


class Batch:
    def __init__(self, store: Store, client: Client, columns: str) -> None:
        self.store = store
        self.parameters: dict[str, Any] = {}
        self._client = client
        self._with = f"""WITH batch AS (
            SELECT app, release, {", ".join(AUDIENCES)}, item.name AS name, {columns},
                received_ms - item.age_ms AS time_ms, fromUnixTimestamp64Milli(time_ms, 'UTC') AS time
            FROM beacons ARRAY JOIN items AS item, arrayEnumerate(items) AS place)"""

    def query(self, select: str) -> Sequence[Row]:
        sql = f"{self._with} SELECT * FROM ({select})"
        return self._client.query(sql, self.parameters).result_rows

    def insert(self, table: str, columns: str, select: str) -> None:
        """`columns` names those of the SELECT that go into the table's of the same names."""
        sql = f"INSERT INTO {table} ({columns}) {self._with} SELECT {columns} FROM ({select})"
        # One thread keeps the order of the spool, so that of two copies the first is stored.
        self._client.command(f"{sql} SETTINGS max_threads = 1", self.parameters)


@contextmanager
def open_batch(store: Store, rows: bytes, item: str, columns: str) -> Iterator[Batch]:
    """`rows` has a record a line. `item` is the type of a measurement, and `columns` are made of one."""
    audiences = "".join(f"{audience} String, " for audience in AUDIENCES)
    record = f"app String, release String, {audiences}received Int64, serial UInt64, items Array({item})"
    with store.session() as client:
        client.command(f"CREATE OR REPLACE TEMPORARY TABLE beacons ({record}) ENGINE = Memory")
        client.raw_insert("beacons", insert_block=rows, fmt="JSONCompactEachRow")
        yield Batch(store, client, columns)
        client.command("DROP TEMPORARY TABLE beacons")
