"""The alert on Core Web Vitals."""

from rumline_aggregator.alerts.rule import Alert, AlertPolicy, Rule
from rumline_aggregator.exporter.promql import once
from rumline_aggregator.exporter.vitals import VITAL_ALERT_WINDOW
from rumline_core.model.vitals import CORE_VITALS, PERCENTILE


def vital_rules(policy: AlertPolicy) -> list[Rule]:
    """By device, as Google rates a site: a fast desktop majority would hide slow phones."""
    matchers = f'window="{VITAL_ALERT_WINDOW}", metric=~"{"|".join(CORE_VITALS)}"'
    by = ("app", "device", "metric")
    poor = once(f'rumline_device_vital_rating_ratio{{{matchers}, rating="poor"}}', *by)
    samples = once(f"rumline_device_vital_samples{{{matchers}}}", *by)
    return [
        Alert(
            "RumlineVitalPoor",
            # The p75 is poor exactly when over a quarter of the samples are, whatever the metric's unit.
            f"{poor} > {(100 - PERCENTILE) / 100}\nand {samples} >= {policy.min_events}",
            "15m",
            "warning",
            "The {{ $labels.metric }} of {{ $labels.app }} on {{ $labels.device }} is poor for "
            f"{{{{ $value | humanizePercentage }}}} of page views over {VITAL_ALERT_WINDOW}.",
            "rumline-vitals",
        )
    ]
