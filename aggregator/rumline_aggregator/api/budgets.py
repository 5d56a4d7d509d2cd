"""/api/budgets"""

from rumline_aggregator.budgets.judging import judge_budgets
from rumline_aggregator.budgets.model import BudgetsAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.web.parameters import Parameters


class BudgetParameters(Parameters):
    app: str | None = None


def budgets(context: Context, given: BudgetParameters) -> BudgetsAnswer:
    return BudgetsAnswer(budgets=judge_budgets(context, given.app))
