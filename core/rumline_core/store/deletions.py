"""The journal of deletions and renamings. One that has ended keeps its id and loses its plan.

While one is unfinished, raw rows and rollups may disagree, so nothing is rolled up or taken for damage.
"""

from typing import NamedTuple

from rumline_core.store.mutations import is_one_of, update_rows
from rumline_core.store.store import Store

_COLUMNS = {"id": "String", "stage": "UInt8", "plan": "String"}


class JournalEntry(NamedTuple):
    id: str
    stage: int
    plan: str


def unfinished_deletions(store: Store) -> list[JournalEntry]:
    rows = store.query(
        "SELECT id, max(stage), max(plan) AS due FROM deletions GROUP BY id HAVING due != '' ORDER BY id"
    )
    return [JournalEntry(*row) for row in rows]


def count_deletions(store: Store) -> int:
    """All that have ever begun."""
    return int(store.query("SELECT uniqExact(id) FROM deletions")[0][0])


def record_deletion(store: Store, entry: JournalEntry) -> None:
    store.insert("deletions", _COLUMNS, [entry])


def close_deletion(store: Store, entry: JournalEntry) -> None:
    update_rows(store, "deletions", "plan = ''", f"plan != '' AND {is_one_of('id', [entry.id])}")
