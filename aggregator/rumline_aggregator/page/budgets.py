"""The view of budgets."""

from rumline_aggregator.budgets.judging import judge_budgets
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.page.address import UnfilteredParameters
from rumline_aggregator.page.incidents import INCIDENTS
from rumline_aggregator.page.view import PageRequest, Values, View

_ORDER = ("broken", "unknown", "met")


def read_budgets(page: PageRequest) -> Values:
    budgets = judge_budgets(page.context, page.text("app") or None)
    mutes = read_mutes(page.context.store, page.now_ms)
    return {
        "budgets": [
            (budget, any(mute.covers_budget(budget) for mute in mutes))
            for budget in sorted(budgets, key=lambda budget: _ORDER.index(budget.status))
        ]
    }


BUDGETS = View(
    "budgets",
    "Budgets",
    "budgets.html",
    read_budgets,
    UnfilteredParameters,
    None,
    beside=INCIDENTS,
    for_all_apps=True,
    shows_present=True,
)
