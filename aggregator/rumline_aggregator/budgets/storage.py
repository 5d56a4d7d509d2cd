"""Keeping each time that a budget was found met or broken."""

from typing import NamedTuple

from rumline_aggregator.budgets.model import JudgedBudget
from rumline_aggregator.query.sql import Bindings
from rumline_core.store import Store

_COLUMNS = {"app": "String", "budget": "String", "number": "UInt32", "time_ms": "Int64", "change": "String"}


class BudgetChange(NamedTuple):
    number: int  # among the changes of its budget
    time_ms: int
    budget: JudgedBudget  # unknown if it was broken and has been removed from the settings


def write_change(store: Store, change: BudgetChange) -> None:
    budget = change.budget
    row = budget.app, budget.id, change.number, change.time_ms, budget.model_dump_json(exclude={"text"})
    store.insert("budget_changes", _COLUMNS, [row])


def read_changes(
    store: Store, start_ms: int, app: str | None = None
) -> dict[tuple[str, str], list[BudgetChange]]:
    """By app and budget, in order: the last change before `start_ms`, and all since."""
    bind = Bindings()
    rows = store.query(
        f"""
        SELECT number, time_ms, change FROM budget_changes FINAL
        WHERE {"1" if app is None else f"app = {bind(app, 'String')}"}
        ORDER BY number DESC LIMIT 1 BY app, budget, (time_ms >= {start_ms:d}) * number
        """,
        bind.values,
    )
    changes: dict[tuple[str, str], list[BudgetChange]] = {}
    for number, time_ms, text in reversed(rows):
        budget = JudgedBudget.model_validate_json(text)
        changes.setdefault((budget.app, budget.id), []).append(BudgetChange(number, time_ms, budget))
    return changes
