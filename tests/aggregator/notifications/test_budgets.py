"""Budgets on a real store: their figures, their messages, the metrics and the command."""

import numpy as np
import pytest

from rumline_aggregator.budgets.judging import BudgetWatch
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.on_call import add_budgets
from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.errors import InputError
from rumline_core.settings import load_settings
from testkit.in_process import rumline  # noqa: F401
from testkit.services.proxy import URLS
from testkit.store import event, put, record
from testkit.visits import Trouble, put_visits

pytestmark = pytest.mark.slow

CART = {"filter": {"name": "/cart"}, "max": 1000}
SLOW = Trouble({"name": "/cart"}, request_ms=2000)


def hour_passes(team, *troubles, visits=120):
    put_visits(team.store, team.app, (team.now_ms + 1, team.now_ms + HOUR_MS), visits, *troubles)
    team.now_ms += HOUR_MS
    watch = BudgetWatch(team.context, lambda: True)
    watch.step()
    team.waits(0)
    return watch


def test_each_figure_is_the_one_that_the_api_gives_elsewhere(team, app):
    mobile = {"device": "Mobile", "tag": {"plan": ["free", "pro"]}}
    metrics = [
        {"max": 5000},
        {"percentile": 95, "max": 100},
        {"metric": "apdex", "min": 0.5},
        {"metric": "errors", "max": 0.5},
        {"metric": "lcp", "max": 1000},
        {"metric": "CLS", "max": 0.1},
    ]
    team = team(apps={app: {"t_ms": 400, "budgets": [metric | {"filter": mobile} for metric in metrics]}})
    given_up = [event(ms, outcome="aborted") for ms in (100, 9000)]
    put(team.store, record(given_up, team.now_ms + 5, app=app, device="mobile", tags={"plan": "pro"}))
    hour_passes(team, Trouble(errors=0.1), visits=200)
    with team.api() as api:
        budgets = api.get("/api/budgets", app=app)["budgets"]
        [summary] = api.get("/api/summary", app=app, device="mobile")["groups"]
        vitals = api.get("/api/vitals", app=app, device="mobile")["vitals"]
    failed = summary["outcomes"]["error"] / summary["count"]
    expected = [*map(summary["percentiles_ms"].get, ("75", "95")), summary["apdex"]["score"], failed]
    expected += [vitals["LCP"]["p75"], vitals["CLS"]["p75"]]
    assert [budget["value"] for budget in budgets] == pytest.approx(expected, abs=5e-5)
    assert [budget["status"] for budget in budgets] == ["met", "broken", "met", "met", "broken", "met"]
    assert all(budget["low"] <= budget["value"] <= (budget["high"] or np.inf) for budget in budgets)
    assert (budgets[2]["events"], budgets[2]["visitors"]) == (summary["count"], vitals["LCP"]["count"] + 1)


def test_one_message_when_it_breaks_and_one_when_it_is_met_again(team, app, webhook, services):
    team = team(webhook.url, URLS["pagerduty"], apps={app: {"budgets": [CART]}})
    for troubles, visits in (((), 120), ((SLOW,), 120), ((), 5), ((SLOW,), 120), ((), 120), ((), 120)):
        hour_passes(team, *troubles, visits=visits)
        team.restarts()
    assert [(message["type"], message["app"], message["status"]) for message in webhook.taken] == [
        ("budget", app, "broken"),
        ("budget", app, "met"),
    ]
    assert "`name=/cart`, the p75 of time is 2," in webhook.taken[0]["text"]
    assert "visitors had more than that" in webhook.taken[0]["text"]
    hour_passes(team, SLOW)
    assert services["pagerduty"].story == ["alert", "close", "alert"]
    assert services["pagerduty"].taken[0]["payload"]["severity"] == "warning"


def test_a_budget_that_can_no_longer_be_judged_says_that_it_was_broken(team, app):
    team = team(apps={app: {"budgets": [CART]}})
    hour_passes(team, SLOW)
    [budget] = hour_passes(team, visits=5).latest.values()
    assert (budget.status, budget.last_known) == ("unknown", "broken")
    assert budget.text.endswith("too little data to tell. When it could last be judged, it was broken.")


def test_a_broken_budget_that_is_changed_closes_its_alert_without_being_called_met(team, app, services):
    team = team(URLS["pagerduty"], URLS["slack"], apps={app: {"budgets": [CART]}})
    hour_passes(team, SLOW)
    team.restarts(apps={app: {"budgets": [CART | {"max": 9000}]}})
    hour_passes(team, SLOW)
    assert services["pagerduty"].story == ["alert", "close"]
    assert services["slack"].shown[1].startswith("Budget removed in")


def test_a_mute_covers_the_budgets_within_its_filters(team, app, webhook):
    team = team(webhook.url, apps={app: {"budgets": [CART, {"max": 1000}]}})
    team.mutes(2 * HOUR_MS, filters={"name": ["/cart"]})
    hour_passes(team, SLOW)
    assert [message["filter"] for message in webhook.taken] == [{}]


def test_the_metrics_leave_out_the_status_of_an_unknown_budget(team, app):
    team = team(apps={app: {"budgets": [CART, {"filter": {"name": "/nowhere"}, "max": 5}]}})
    add_budgets(gauges := Gauges(), hour_passes(team, SLOW))
    lines = [line for line in gauges.exposition().decode().splitlines() if line.startswith("rumline_budget")]
    assert [(line.partition("{")[0], "/cart" in line) for line in lines] == [
        ("rumline_budget_broken", True),
        ("rumline_budget_value", True),
        ("rumline_budget_limit", True),
        ("rumline_budget_limit", False),
    ]
    assert lines[0].endswith(" 1.0")


def test_the_command_exits_with_1_only_for_a_broken_budget(team, app, rumline):  # noqa: F811
    team = team(apps={app: {"budgets": [CART]}})
    with team.api() as api:

        def command(*flags):
            finished = rumline("budgets", "--url", api.url, *flags)
            return finished.code, (finished.out + finished.err).splitlines()[0]

        assert command() == (0, "1 budget: 1 unknown.")
        assert command("--strict")[0] == 3
        hour_passes(team)
        assert command("--strict", "--app", app) == (0, "1 budget: 1 met.")
        # With no turn of the timer: the answer is for the present.
        put_visits(team.store, app, (team.now_ms - MINUTE_MS, team.now_ms), 200, SLOW)
        assert command() == (1, "1 budget: 1 broken.")
        assert command("--app", "typo")[0] == 2


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('metric = "LCP"', "a budget on LCP takes max, and no min"),
        ('metric = "apdex"\nmax = 0.9', "a budget on apdex takes min, and no max"),
        ('metric = "errors"\nmax = 2', "between 0 and 1, such as 0.02"),
        ('metric = "errors"\nmax = 0.1\npercentile = 90', "takes no percentile"),
        ('metric = "speed"\nmax = 1', "expected one of time, apdex, errors, LCP"),
        ("max = 1\npercentile = 0.75", "percentile"),
        ('max = 1\nwindow = "1y"', "a span such as"),
        ('max = 1\nfilter = { page = "/" }', "a filter is one of kind, name"),
        ('max = 1\nfilter = { device = "phone" }', "device must be one of desktop"),
        ('max = 1\nmetric = "INP"\nfilter = { kind = "load" }', "cannot be filtered by kind"),
        ("max = 1\npercentil = 90", "did you mean percentile?"),
    ],
)
def test_a_bad_budget_is_named(tmp_path, lines, said):
    (config := tmp_path / "rumline.toml").write_text(
        f"[[apps.a.budgets]]\nmax = 1\n[[apps.a.budgets]]\n{lines}"
    )
    with pytest.raises(InputError) as refusal:
        load_settings(config)
    assert said in str(refusal.value)
    assert "apps.a.budgets[2]" in str(refusal.value)


def test_an_unknown_budget_far_from_its_limit_gives_its_interval(team, app):
    team = team(apps={app: {"budgets": [{"percentile": 99.9, "max": 500_000}]}})
    [budget] = hour_passes(team).latest.values()
    assert (budget.status, budget.high) == ("unknown", None)
    assert budget.text.endswith(f"too little data to tell: its 99% interval is {budget.interval_text}.")
