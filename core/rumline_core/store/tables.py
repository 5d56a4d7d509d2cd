"""The tables that hold data, as the store itself lists them, and their rows as a stream of bytes."""

from collections.abc import Iterator
from typing import BinaryIO, cast

from rumline_core.store.connection import MAX_STATEMENT_S
from rumline_core.store.store import Store

_FORMAT = "Native"
_SMALL_BLOCKS = "SETTINGS max_threads = 1, max_block_size = 8192"
_CHUNK_BYTES = 1 << 20


def stored_tables(store: Store) -> dict[str, list[str]]:
    """Each table that is kept on disk, with its columns."""
    rows = store.query(
        """SELECT table, groupArray(name) FROM system.columns
        WHERE database = currentDatabase() AND table IN (
            SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree')
        GROUP BY table ORDER BY table"""
    )
    return {table.removesuffix("_local") if store.cluster else table: columns for table, columns in rows}


def partitions(store: Store, table: str) -> list[str]:
    rows = store.query(f"SELECT DISTINCT _partition_id AS id FROM {table} ORDER BY id", in_background=True)
    return [partition for (partition,) in rows]


def read_partition(store: Store, table: str, partition: str) -> Iterator[bytes]:
    """Its rows as they are stored, unmerged ones too, in a form that `write_rows` takes on any store."""
    # The embedded engine streams only if the settings are part of the statement.
    sql = f"SELECT * FROM {table} WHERE _partition_id = '{partition}' {_SMALL_BLOCKS}"
    with store.session(MAX_STATEMENT_S) as client, client.raw_stream(sql, fmt=_FORMAT) as stream:
        while chunk := cast(BinaryIO, stream).read(_CHUNK_BYTES):
            yield chunk


def write_rows(store: Store, table: str, rows: BinaryIO) -> None:
    chunks = (chunk for chunk in iter(lambda: rows.read(_CHUNK_BYTES), b""))
    with store.session(MAX_STATEMENT_S) as client:
        client.raw_insert(table, insert_block=chunks, fmt=_FORMAT)
