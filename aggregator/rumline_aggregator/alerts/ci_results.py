"""The alerts on results that CI tools pushed."""

from rumline_aggregator.alerts.rule import Alert, AlertPolicy, Rule
from rumline_aggregator.exporter.promql import once

_SUITE = ("app", "tool", "suite")
_NAMED = "`rumline {{ $labels.tool }}` (app {{ $labels.app }}, suite {{ $labels.suite }})"


def ci_rules(_: AlertPolicy) -> list[Rule]:
    failing = once('rumline_ci_verdict{verdict=~"fail|not-measured"}', *_SUITE, "verdict")
    still_open = "rumline_ci_open_regressions"
    return [
        # Not measured counts too, or a broken job would end the alert on a failing one.
        Alert(
            "RumlineCiFailing",
            f"{failing} == 1",
            "5m",
            "warning",
            f"The latest verdict of {_NAMED} is {{{{ $labels.verdict }}}}.",
            "rumline-ci",
        ),
        # On the rise and not the count: a regression that the team accepts stays open for good.
        Alert(
            "RumlineCiRegressionOpened",
            f"{once(still_open, *_SUITE)}\n> min by ({', '.join(_SUITE)}) (min_over_time({still_open}[1d]))",
            "5m",
            "warning",
            f"The open regressions of {_NAMED} have risen to {{{{ $value }}}} within a day.",
            "rumline-ci",
        ),
    ]
