"""Judging a budget on arrays."""

import numpy as np
import pytest

from rumline_aggregator.budgets.estimates import EventValues
from rumline_aggregator.budgets.verdict import judge
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.settings.budgets import Budget
from testkit.budgets import Site


def times(count, p75):
    values = np.random.default_rng(count).lognormal(0, 0.6, count)
    return values * p75 / np.quantile(values, 0.75)


def event_values(values):
    """Each of another visitor."""
    return EventValues(np.array(values, float), np.arange(len(values)))


def no_events():
    return event_values([])


def status(budget, values, last="unknown", before=()):
    return judge(budget, event_values(values), last, lambda: event_values(before)).status


@pytest.mark.parametrize(
    ("visitors", "p75", "last", "expected"),
    [
        (500, 700, "unknown", "met"),
        (500, 1400, "unknown", "broken"),
        (500, 1400, "met", "broken"),
        (500, 700, "broken", "met"),
        # Near the limit, the last status stands.
        (500, 1030, "met", "met"),
        (500, 970, "broken", "broken"),
        (500, 970, "unknown", "unknown"),
        # With too little data it does not.
        (19, 100, "met", "unknown"),
        (19, 9000, "broken", "unknown"),
        (25, 1350, "met", "unknown"),
        (25, 950, "met", "unknown"),
        # A quiet page can recover all the same.
        (25, 200, "broken", "met"),
    ],
)
def test_a_status_changes_only_on_clear_evidence(visitors, p75, last, expected):
    assert status(Budget(max=1000), times(visitors, p75), last) == expected


@pytest.mark.parametrize(
    ("p75_before", "p75", "expected"),
    [(700, 1130, "broken"), (1000, 1130, "met"), (2000, 1130, "met"), (500, 1030, "met")],
)
def test_less_evidence_breaks_a_budget_once_its_figure_has_clearly_got_worse(p75_before, p75, expected):
    assert status(Budget(max=1000), times(200, p75), "met", times(201, p75_before)) == expected


@pytest.mark.parametrize(("satisfied_before", "expected"), [(200, "broken"), (100, "met")])
def test_for_apdex_worse_is_lower(satisfied_before, expected):
    before = [1] * satisfied_before + [0] * (200 - satisfied_before)
    assert status(Budget(metric="apdex", min=0.8), [1] * 148 + [0] * 52, "met", before) == expected


def test_with_no_events_there_is_no_figure():
    verdict = judge(Budget(max=1000), no_events(), "met", no_events)
    assert (verdict.status, verdict.value, verdict.low, verdict.high) == ("unknown", None, None, None)


def test_a_value_on_the_limit_meets_it():
    assert status(Budget(max=1000), [1000] * 100) == "met"
    assert status(Budget(metric="CLS", max=0), [0] * 100) == "met"


def test_a_high_percentile_needs_more_visitors():
    assert status(Budget(max=1000, percentile=99), [100] * 200) == "unknown"
    assert status(Budget(max=1000, percentile=99), [100] * 800) == "met"


@pytest.mark.parametrize(
    ("budget", "values", "expected"),
    [
        ({"metric": "errors", "max": 0.02}, [0] * 100, "unknown"),
        ({"metric": "errors", "max": 0.02}, [0] * 995 + [1] * 5, "met"),
        ({"metric": "errors", "max": 0.02}, [0] * 90 + [1] * 10, "broken"),
        ({"metric": "apdex", "min": 0.9}, [1] * 190 + [0.5] * 10, "met"),
        ({"metric": "apdex", "min": 0.9}, [1] * 100 + [0.5] * 100, "broken"),
    ],
)
def test_errors_and_apdex(budget, values, expected):
    assert status(Budget(**budget), values) == expected


def test_one_slow_visitor_who_reloads_breaks_nothing():
    values = np.array([300.0] * 200 + [5000.0] * 150)
    verdict = judge(
        Budget(max=1000), EventValues(values, np.minimum(np.arange(350), 200)), "unknown", no_events
    )
    assert (verdict.value, verdict.status, verdict.visitors, verdict.visitors_over) == (
        5000,
        "unknown",
        201,
        1,
    )
    assert status(Budget(max=1000), values) == "broken"


@pytest.fixture(scope="module")
def site():
    return Site(seed=7, span_ms=7 * DAY_MS)


@pytest.mark.slow
def test_the_interval_covers_the_true_value_on_the_visitor_model(site):
    covered = []
    for start_ms in range(0, 7 * DAY_MS, HOUR_MS):
        hour = slice(*site.times_ms.searchsorted([start_ms, start_ms + HOUR_MS]))
        verdict = judge(
            Budget(max=1000), EventValues(site.total_ms[hour], site.visitors[hour]), "unknown", no_events
        )
        covered.append(verdict.low <= site.p75_ms <= verdict.high)
    assert np.mean(covered) >= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("ratio", [0.95, 1, 1.05])
def test_a_page_near_its_budget_changes_status_at_most_once_a_week(site, ratio):
    assert site.changes(ratio, 5 * MINUTE_MS) <= 1


@pytest.mark.slow
def test_a_page_that_goes_a_quarter_over_is_reported_within_the_window(site):
    delays_ms = [site.delay_ms(ms, 5 * MINUTE_MS) for ms in range(HOUR_MS, 6 * DAY_MS, 5 * HOUR_MS // 2)]
    assert np.mean([delay_ms is not None for delay_ms in delays_ms]) >= 0.95
