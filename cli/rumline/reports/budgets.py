"""The report of `rumline budgets`."""

from collections import Counter
from collections.abc import Sequence

from rumline_aggregator.budgets.model import JudgedBudget
from rumline_core.reports.model import Case, Column, Outcome, Report, Table, Text, Tone
from rumline_core.reports.numbers import counted, number

_TONES: dict[str, Tone] = {"broken": "bad", "unknown": "warning", "met": "good"}
_OUTCOMES: dict[str, Outcome] = {"broken": "failure", "unknown": "skipped", "met": "passed"}


def budgets_report(budgets: Sequence[JudgedBudget]) -> Report:
    budgets = sorted(budgets, key=lambda budget: list(_TONES).index(budget.status))
    counts = Counter[str](budget.status for budget in budgets)
    present = [status for status in _TONES if status in counts]
    tally = ", ".join(f"{counts[status]} {status}" for status in present)
    figures = [Column(title, numeric=True) for title in ("Value", "99% interval", "Visitors")]
    table = Table(
        [Column("Status"), Column("App"), Column("For"), Column("Budget"), *figures],
        [
            (
                Text(budget.status, _TONES[budget.status]),
                budget.app,
                budget.audience(),
                budget.title,
                budget.format(budget.value),
                budget.interval_text,
                number(budget.visitors),
            )
            for budget in budgets
        ],
    )
    return Report(
        "Rumline budgets",
        Text(f"{counted(len(budgets), 'budget')}: {tally}.", _TONES[present[0]]),
        [table, *(Text(budget.text) for budget in budgets if budget.status != "met")],
        [
            Case(
                f"{budget.app}: {budget.title} for {budget.audience()}", _OUTCOMES[budget.status], budget.text
            )
            for budget in budgets
        ],
    )
