"""The alerts on budgets, and on messages that do not arrive."""

from rumline_aggregator.alerts.rule import Alert, AlertPolicy, Rule
from rumline_aggregator.exporter.promql import once


def on_call_rules(_policy: AlertPolicy) -> list[Rule]:
    return [
        Alert(
            "RumlineBudgetBroken",
            f"{once('rumline_budget_broken', 'app', 'budget', 'metric', 'filter')} == 1",
            "0s",  # a budget's status does not flap
            "warning",
            "The budget of {{ $labels.app }} on {{ $labels.metric }} for {{ $labels.filter }} is broken.",
            "rumline-overview",
        ),
        Alert(
            "RumlineNotificationsFailing",
            f"{once('rumline_notifications_failing', 'destination')} == 1",
            "5m",
            "critical",
            "Messages to {{ $labels.destination }} are not delivered. The built-in page says why.",
            "rumline-pipeline",
        ),
    ]
