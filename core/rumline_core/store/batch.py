"""Spool records as a table that statements can read: `batch`, with one row a measurement."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from clickhouse_connect.driver import Client
from clickhouse_connect.driver.external import ExternalData

from rumline_core.model.dimensions import AUDIENCES, UNKNOWN
from rumline_core.store.store import Row, Store

ATTRIBUTION = """attribution Array(Tuple(
    type String, target String, ms UInt32, stage String, third_party Bool, saves_ms Nullable(UInt32)))"""
# The raw tables' column for each field of an attribution entry.
TARGET_COLUMNS = {
    "target_types": "type",
    "targets": "target",
    "target_ms": "ms",
    "target_stages": "stage",
    "target_third_party": "third_party",
    "target_saves_ms": "saves_ms",
}

_FORMAT = "JSONCompactEachRow"
_RECORD = """app String, release String, audience Array(String), visit_id String, tag_map Map(String, String),
    visitor UInt32, received Int64, serial UInt64"""
_AUDIENCES = ", ".join(
    f"if(length(audience) < {place}, '{UNKNOWN}', audience[{place}]) AS {name}"
    for place, name in enumerate(AUDIENCES, start=1)
)
_RECORDS = f"""records AS (
    SELECT app, release, {_AUDIENCES}, visitor, received, serial, items,
        if(visit_id = '', 0, greatest(toUInt32(sipHash64(app, visit_id)), 1)) AS visit,
        if(empty(tag_map), '', toJSONString(mapSort(tag_map))) AS tags
    FROM beacons)"""
_TARGETS = ", ".join(
    f"arrayMap(entry -> entry.{field}, item.attribution) AS {column}"
    for column, field in TARGET_COLUMNS.items()
)


class Batch:
    def __init__(
        self, store: Store, client: Client, columns: str, sent_along: ExternalData | None = None
    ) -> None:
        self.store = store
        self.parameters: dict[str, Any] = {}
        self._client = client
        self._sent_along = sent_along
        self._with = f"""WITH {_RECORDS}, batch AS (
            SELECT app, release, {", ".join(AUDIENCES)}, visit, visitor, tags, item.name AS name,
                item.navigation AS navigation, item.cache AS cache, {_TARGETS},
                {columns},
                received_ms - item.age_ms AS time_ms, fromUnixTimestamp64Milli(time_ms, 'UTC') AS time
            FROM records ARRAY JOIN items AS item, arrayEnumerate(items) AS place)"""

    def query(self, select: str) -> Sequence[Row]:
        sql = f"{self._with} SELECT * FROM ({select})"
        return self._client.query(sql, self.parameters, external_data=self._sent_along).result_rows

    def insert(self, table: str, columns: str, select: str) -> None:
        """`columns` names those of the SELECT that go into the table's of the same names."""
        sql = f"INSERT INTO {table} ({columns}) {self._with} SELECT {columns} FROM ({select})"
        # One thread keeps the order of the spool, so that of two copies the first is stored. Collapsing
        # equal keys within the new part would double the cost, and readers collapse them anyway.
        sql += " SETTINGS max_threads = 1, optimize_on_insert = 0"
        self._client.command(sql, self.parameters, external_data=self._sent_along)


@contextmanager
def open_batch(store: Store, rows: bytes, item: str, columns: str) -> Iterator[Batch]:
    """`rows` has a record a line. `item` is the type of a measurement, and `columns` are made of one."""
    record = f"{_RECORD}, items Array({item})"
    with store.session() as client:
        if store.shared:
            # A temporary table would be on one server, and the next request may reach another.
            table = ExternalData(
                file_name="beacons", data=rows, fmt=_FORMAT, structure=" ".join(record.split())
            )
            yield Batch(store, client, columns, table)
            return
        client.command(f"CREATE OR REPLACE TEMPORARY TABLE beacons ({record}) ENGINE = Memory")
        client.raw_insert("beacons", insert_block=rows, fmt=_FORMAT)
        yield Batch(store, client, columns)
        client.command("DROP TEMPORARY TABLE beacons")
