"""Alerts on what an app's users get."""

from dataclasses import dataclass
from typing import Literal

from rumline_aggregator.alerts.rule import Alert, AlertPolicy, Recording, Rule
from rumline_aggregator.exporter.promql import Timings, once
from rumline_core.clock import DAY_MS

_DASHBOARD = "rumline-overview"
_CONFIGURED_TARGET = "app:rumline_apdex_configured_target:ratio"
_TARGET = "app:rumline_apdex_target:ratio"
_LEVEL = "app:rumline_apdex_alert_level:ratio"
_LAST_BUSY = "app:rumline_last_busy_event:timestamp_seconds"
_RETIRED_S = 7 * DAY_MS // 1000


@dataclass(frozen=True)
class _Burn:
    """The budget is 1 - target, and the burn rate is (1 - score) / budget.

    No score burns faster than 1 / budget, so the usual factors are out of reach for most targets: 14.4 at
    a target of 0.9 would need a score of -0.44. Each is therefore capped at the rate of a score that is
    `share_of_target` of the target.
    """

    speed: str
    long_window: str
    short_window: str
    usual_factor: float
    share_of_target: float
    hold: str
    severity: Literal["critical", "warning"]


BURNS = (
    _Burn("fast", "1h", "5m", 14.4, 0.7, "2m", "critical"),
    _Burn("slow", "6h", "30m", 6, 0.9, "15m", "warning"),
)


def experience_rules(policy: AlertPolicy) -> list[Rule]:
    # An app's name is only ever a recording's label, which Prometheus reads as neither PromQL nor a template.
    configured = [
        Recording(_CONFIGURED_TARGET, f"vector({target!r})", {"app": app})
        for app, target in policy.targets.items()
    ]
    published = once("rumline_app_apdex_target_ratio", "app")
    return [
        *configured,
        Recording(_TARGET, f"{_CONFIGURED_TARGET} or {published}" if configured else published),
        *(rule for burn in BURNS for rule in _burn_rules(burn, policy)),
        _whole_wait_rule(policy),
        Alert(
            "RumlineIncidentOpen",
            f"{once('rumline_open_incidents', 'app')} > 0",
            "0s",  # an incident has had to last already
            "warning",
            "Open incidents of {{ $labels.app }}: {{ $value }}. The built-in page says who is hit, and why.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineSlowEvents",
            _all_of(
                f"{_app('30m').slow_share()} > {policy.slow_share}",
                f"{_app('5m').slow_share()} > {policy.slow_share}",
                _busy("30m", policy),
            ),
            "5m",
            "warning",
            "{{ $value | humanizePercentage }} of the events of {{ $labels.app }} were slow over 30m.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineErrors",
            _all_of(
                f"{_app('30m').failed_share()} > {policy.error_share}",
                f"{_app('5m').failed_share()} > {policy.error_share}",
                _busy("30m", policy),
            ),
            "2m",
            "critical",
            "{{ $value | humanizePercentage }} of the events of {{ $labels.app }} failed over 30m.",
            _DASHBOARD,
        ),
        *_silence_rules(policy),
    ]


def _burn_rules(burn: _Burn, policy: AlertPolicy) -> list[Rule]:
    usual, capped = f"1 - {burn.usual_factor} * (1 - {_TARGET})", f"{burn.share_of_target} * {_TARGET}"
    level = f'on (app) {_LEVEL}{{burn="{burn.speed}"}}'
    return [
        Recording(_LEVEL, f"({usual}) > ({capped})\nor {capped}", {"burn": burn.speed}),
        Alert(
            f"RumlineApdex{burn.speed.title()}Burn",
            _all_of(
                f"{_app(burn.long_window).score()} < {level}",
                f"{_app(burn.short_window).score()} < {level}",
                _busy(burn.long_window, policy),
            ),
            burn.hold,
            burn.severity,
            'The APDEX of {{ $labels.app }} is {{ $value | printf "%.2f" }} over '
            f"{burn.long_window}, and still too low over {burn.short_window}.",
            _DASHBOARD,
        ),
    ]


def _whole_wait_rule(policy: AlertPolicy) -> Alert:
    """Also on loads alone: in an app of many transitions, a slow server hardly moves the app's score."""

    def too_low(level: str) -> str:
        long, short = (Timings(level, f'window="{window}"', by=("app",)) for window in ("30m", "5m"))
        scores = (f'{each.full_score()} < on (app) {_LEVEL}{{burn="fast"}}' for each in (long, short))
        return _all_of(*scores, f"{long.events()} >= {policy.min_events}")

    return Alert(
        "RumlineWholeWaitSlow",
        f"({too_low('app_load')})\nor ({too_low('app')})",
        "2m",
        "critical",
        "With the network and the server counted, the APDEX of {{ $labels.app }} is "
        '{{ $value | printf "%.2f" }} over 30m.',
        _DASHBOARD,
    )


def _silence_rules(policy: AlertPolicy) -> list[Rule]:
    """A quiet app may pause. One whose last event ended a busy hour has stopped; after a week, retired."""
    last_event = once("rumline_last_event_timestamp_seconds", "app")
    return [
        Recording(_LAST_BUSY, _all_of(last_event, _busy("1h", policy))),
        Alert(
            "RumlineBeaconsStopped",
            _all_of(
                f"time() - {last_event} > {policy.silence_ms // 1000}",
                f"{last_event} == last_over_time({_LAST_BUSY}[{policy.silence_ms // 1000 + _RETIRED_S}s])",
            ),
            "2m",
            "critical",
            "{{ $labels.app }} has sent no event for {{ $value | humanizeDuration }}.",
            "rumline-pipeline",
        ),
    ]


def _app(window: str) -> Timings:
    return Timings("app", f'window="{window}"', by=("app",))


def _busy(window: str, policy: AlertPolicy) -> str:
    return f"{_app(window).events()} >= {policy.min_events}"


def _all_of(*conditions: str) -> str:
    return "\nand ".join(conditions)
