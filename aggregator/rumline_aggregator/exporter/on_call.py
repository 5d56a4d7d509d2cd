"""The gauges of budgets and of notifications."""

from rumline_aggregator.budgets.judging import BudgetWatch
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.notifications.notifier import Notifier


def add_budgets(gauges: Gauges, watch: BudgetWatch) -> None:
    for budget in watch.latest.values():
        labels = {
            "app": budget.app,
            "budget": budget.id,
            "metric": budget.metric,
            "filter": budget.audience(),
        }
        broken = None if budget.status == "unknown" else int(budget.status == "broken")
        gauges.add("budget_broken", "1 if broken, 0 if met; absent while it is unknown.", labels, broken)
        gauges.add(
            "budget_value", "A budget's figure over its window, in its own unit.", labels, budget.value
        )
        gauges.add("budget_limit", "A budget's max, or for APDEX its min.", labels, budget.limit)


def add_notifications(gauges: Gauges, notifier: Notifier) -> None:
    pending = sum(outbox.pending for outbox in notifier.outboxes)
    gauges.add("notifications_pending", "Messages that their destinations have not taken yet.", {}, pending)
    failing = {failure.destination for failure in notifier.failures}
    for destination in (outbox.destination for outbox in notifier.outboxes):
        gauges.add(
            "notifications_failing",
            "1 if the last message to this destination, within a day, was not delivered.",
            {"destination": destination.label},
            int(destination.key in failing),
        )
