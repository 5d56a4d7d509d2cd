"""Changing and deleting rows that are stored.

ClickHouse keeps the text of such a statement in a file beside the table. A text that is to be deleted must
therefore appear in it only as a hash.
"""

import hashlib
import time
from collections.abc import Iterable

from rumline_core.store.connection import MAX_STATEMENT_S
from rumline_core.store.errors import StoreError
from rumline_core.store.store import Store

_FIRST_PAUSE_S = 0.02
_LONGEST_PAUSE_S = 1


def literal(text: str) -> str:
    """For a text that may stay on record."""
    return f"unhex('{text.encode().hex()}')"


def hashed(expression: str) -> str:
    return f"hex(SHA256(toString({expression})))"


def hash_literal(text: str) -> str:
    return f"'{hashlib.sha256(text.encode()).hexdigest().upper()}'"


def is_one_of(expression: str, texts: Iterable[str]) -> str:
    hashes = ", ".join(map(hash_literal, texts))
    return f"{hashed(expression)} IN ({hashes})" if hashes else "0"


def delete_rows(store: Store, table: str, condition: str) -> None:
    _mutate(store, table, "DELETE", condition)


def update_rows(store: Store, table: str, assignment: str, condition: str) -> None:
    """The assignment must make the condition false."""
    _mutate(store, table, f"UPDATE {assignment}", condition)


def _mutate(store: Store, table: str, action: str, condition: str) -> None:
    """Returns when the change is carried out on every server that is up."""
    if not store.query(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1", in_background=True):
        return
    wait = 0 if store.cluster else 1
    store.execute(
        f"ALTER TABLE {store.local_table(table)} {action} WHERE {condition} SETTINGS mutations_sync = {wait}"
    )
    # ON CLUSTER stops waiting after some seconds, so there the servers are asked how far they are.
    deadline_s, pause_s = time.monotonic() + MAX_STATEMENT_S, _FIRST_PAUSE_S
    while store.cluster and _is_mutating(store, table):
        if time.monotonic() > deadline_s:
            raise StoreError(f"ClickHouse is still changing the table {table}")
        time.sleep(pause_s)
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def _is_mutating(store: Store, table: str) -> bool:
    return bool(
        store.query(
            f"SELECT 1 FROM cluster('{store.cluster}', system.mutations) "
            "WHERE database = {database:String} AND table = {table:String} AND NOT is_done LIMIT 1",
            {"database": store.database, "table": f"{table}_local"},
        )
    )
