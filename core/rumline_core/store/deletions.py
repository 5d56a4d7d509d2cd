"""The journal of deletions and renamings that have begun and not ended.

While it has an entry, raw rows and rollups may disagree, so nothing is rolled up or taken for damage.
"""

from typing import NamedTuple

from rumline_core.store.mutations import delete_rows, is_one_of
from rumline_core.store.store import Store

_COLUMNS = {"id": "String", "stage": "UInt8", "plan": "String"}


class JournalEntry(NamedTuple):
    id: str
    stage: int
    plan: str


def unfinished_deletions(store: Store) -> list[JournalEntry]:
    rows = store.query("SELECT id, max(stage), any(plan) FROM deletions GROUP BY id ORDER BY id")
    return [JournalEntry(*row) for row in rows]


def record_deletion(store: Store, entry: JournalEntry) -> None:
    store.insert("deletions", _COLUMNS, [entry])


def close_deletion(store: Store, entry: JournalEntry) -> None:
    delete_rows(store, "deletions", is_one_of("id", [entry.id]))
