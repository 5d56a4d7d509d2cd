"""The Prometheus rules on users' experience, worked out in NumPy for each minute of a simulated site."""

import numpy as np

from rumline_aggregator.alerts.experience import BURNS
from rumline_aggregator.alerts.rule import AlertPolicy
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_core.clock import HOUR_MS, MINUTE_MS, parse_span_ms
from rumline_core.settings import Settings
from rumline_core.settings.model import DEFAULT_T_MS, DEFAULT_TARGET
from testkit.single_page_visits import LOADS

_WARM_UP_MS = 6 * HOUR_MS
_EVENTS_AN_HOUR = 100_000


def firing(site, span):
    """For each minute of the span, whether any rule fires at its end."""
    hours_ms = range(span.start_ms - _WARM_UP_MS, span.end_ms, HOUR_MS)
    sums = np.cumsum(np.hstack([_minutes(site, start_ms) for start_ms in hours_ms]), axis=1)
    policy = AlertPolicy()

    def over(window):
        minutes = parse_span_ms(window, "a window") // MINUTE_MS
        events, *others = sums - np.pad(sums, ((0, 0), (minutes, 0)))[:, :-minutes]
        return dict(
            zip(("score", "slow", "failed"), others / np.maximum(events, 1), strict=True), events=events
        )

    def rule(long, short, hold, bad):
        true = bad(over(long)) & bad(over(short)) & (over(long)["events"] >= policy.min_events)
        minutes = 1 + parse_span_ms(hold, "a hold") // MINUTE_MS
        return np.convolve(true, np.ones(minutes))[: len(true)] == minutes

    fired = rule("30m", "5m", "5m", lambda window: window["slow"] > policy.slow_share)
    fired |= rule("30m", "5m", "2m", lambda window: window["failed"] > policy.error_share)
    for burn in BURNS:
        level = max(1 - burn.usual_factor * (1 - DEFAULT_TARGET), burn.share_of_target * DEFAULT_TARGET)
        fired |= rule(
            burn.long_window,
            burn.short_window,
            burn.hold,
            lambda window, level=level: window["score"] < level,
        )
    return fired[_WARM_UP_MS // MINUTE_MS :][: span.length_ms // MINUTE_MS]


def _minutes(site, start_ms):
    events, outcomes, _ = site.events(TimeRange(start_ms, start_ms + HOUR_MS), {}, _EVENTS_AN_HOUR)
    failed = outcomes > 0
    total_ms, t_ms = (
        np.exp(events.values),
        np.where(LOADS[events.pages], DEFAULT_T_MS["load"], DEFAULT_T_MS["transition"]),
    )
    score = ~failed * (0.5 * (total_ms <= t_ms) + 0.5 * (total_ms <= 4 * t_ms))
    columns = np.ones(len(events)), score, total_ms > Settings.model_fields["slow_ms"].default, failed
    minutes = (events.times_ms - start_ms) // MINUTE_MS
    return np.array([np.bincount(minutes, column, 60) for column in columns]) / events.sample_rate
