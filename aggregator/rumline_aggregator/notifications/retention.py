"""Deleting old incidents and changes of budgets, with all that was recorded about them."""

from collections.abc import Collection

from rumline_aggregator.budgets.judging import configured_budgets
from rumline_aggregator.budgets.storage import read_changes
from rumline_aggregator.notifications.budget_topics import budget_topic_id
from rumline_core.clock import DAY_MS
from rumline_core.settings import Settings
from rumline_core.store import Store

_BUDGET_CHANGE = "concat(budget, ' ', toString(number), ' ', app)"


def delete_old_incidents(store: Store, settings: Settings, now_ms: int) -> None:
    """What is still open stays, however old. So do its messages, or they would be sent again."""
    cutoff_ms = now_ms - now_ms % DAY_MS - settings.incident_days * DAY_MS  # it moves only once a day
    old = f"resolved_ms < {cutoff_ms:d}"
    incidents = _keys(store, f"SELECT id FROM incidents FINAL WHERE NOT ifNull({old}, 0)")
    _delete(store, "incidents", "id", _keys(store, f"SELECT id FROM incidents FINAL WHERE {old}"))

    # A budget's last change before the cutoff says how it stood from then on.
    budgets = configured_budgets(settings)
    kept = [
        change
        for key, changes in read_changes(store, cutoff_ms).items()
        if key in budgets or changes[-1].time_ms >= cutoff_ms or changes[-1].budget.status == "broken"
        for change in changes
    ]
    old_changes = _keys(store, f"SELECT {_BUDGET_CHANGE} FROM budget_changes WHERE time_ms < {cutoff_ms:d}")
    old_changes -= {f"{change.budget.id} {change.number} {change.budget.app}" for change in kept}
    _delete(store, "budget_changes", _BUDGET_CHANGE, old_changes)

    topics = incidents | set(map(budget_topic_id, kept))
    for table in ("notifications", "acknowledgements"):
        quiet = _keys(
            store, f"SELECT incident FROM {table} GROUP BY incident HAVING max(time_ms) < {cutoff_ms:d}"
        )
        _delete(store, table, "incident", quiet - topics)
    _delete(store, "mutes", "id", _keys(store, f"SELECT id FROM mutes WHERE until_ms < {cutoff_ms:d}"))


def _keys(store: Store, sql: str) -> set[str]:
    return {key for (key,) in store.query(sql)}


def _delete(store: Store, table: str, key_sql: str, keys: Collection[str]) -> None:
    """At most so many at a time as one statement can name. The next turn takes the rest."""
    if keys:
        sql = f"ALTER TABLE {store.local_table(table)} DELETE WHERE {key_sql} IN {{keys:Array(String)}}"
        store.execute(sql, {"keys": sorted(keys)[:2000]})
