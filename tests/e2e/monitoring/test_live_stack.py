"""Dashboards and alerts against a real Prometheus that scrapes the running product."""

import math
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from rumline.demo.simulation import SIMULATED_APP
from testkit.command import eventually
from testkit.shared import ROOT
from tests.e2e.monitoring.feeds.timings import SLOW_APP, SLOW_EVENTS, SLOW_NAME
from tests.e2e.monitoring.feeds.vitals import VITALS_APP
from tests.e2e.monitoring.grafana import DASHBOARDS, panels, run, selections
from tests.e2e.monitoring.incident import INCIDENT_APP

MAIL = {"app": SIMULATED_APP, "window": "1h"}


def close(expected):
    """The API rounds scores to four places."""
    return pytest.approx(expected, abs=6e-5)


def shown(stack, uid, title, selection, *keys):
    """For each query of a panel, its values by the labels `keys`."""
    [panel] = [panel for panel in panels(DASHBOARDS[uid]) if panel["title"] == title]
    answers = []
    for target in panel["targets"]:
        series = run(stack.prometheus, target, selection)
        answers.append({tuple(labels.get(key) for key in keys): value for labels, value in series})
        assert len(answers[-1]) == len(series)
    return answers


def figures(group):
    outcomes, events = group["outcomes"], sum(group["outcomes"].values())
    return {
        "APDEX": group["apdex"]["score"],
        "Events": group["count"],
        "p50": group["percentiles_ms"]["50"] / 1000,
        "p95": group["percentiles_ms"]["95"] / 1000,
        "Slow": group["slow"] / events,
        "Failed": (outcomes["error"] + outcomes["timeout"]) / events,
    }


def table_of(groups, key):
    rows = {(group["key"][key],): figures(group) for group in groups}
    return [close({row: rows[row][title] for row in rows}) for title in figures(groups[0])]


@pytest.mark.parametrize("uid", DASHBOARDS)
def test_every_query_runs_for_every_app_and_has_data_for_some_choice(stack, uid):
    dashboard = DASHBOARDS[uid]
    choices = selections(stack.prometheus, dashboard)
    one_an_app = {selection.get("app"): selection for selection in reversed(choices)}
    queries = [(panel, target) for panel in panels(dashboard) for target in panel["targets"]]
    for marker in dashboard.get("annotations", {}).get("list", ()):
        legend = marker["titleFormat"]
        queries.append(({"title": marker["name"], "type": "marker"}, marker | {"legendFormat": legend}))

    for panel, target in queries:
        answers = [run(stack.prometheus, target, selection) for selection in one_an_app.values()]
        if not any(answers):
            answers = [next(filter(None, (run(stack.prometheus, target, s) for s in choices)), [])]
        where = f"{panel['title']}: {target['expr']}"
        assert any(answers), where
        for series in answers:
            assert all(math.isfinite(value) for _, value in series), where
            if panel["type"] == "stat" and "legendFormat" not in target:
                assert len(series) <= 1, where
            if panel["type"] == "timeseries":
                named = re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])
                legends = {tuple(labels[label] for label in named) for labels, _ in series}
                assert len(legends) == len(series), where


@pytest.mark.parametrize(
    ("uid", "selection"),
    [
        ("rumline-overview", MAIL),
        ("rumline-overview", {"app": SLOW_APP, "window": "5m"}),
        ("rumline-drilldown", MAIL | {"name": "/inbox", "kind": "load"}),
        ("rumline-drilldown", {"app": SLOW_APP, "window": "1h", "name": SLOW_NAME, "kind": "transition"}),
    ],
)
def test_headline_and_distribution_match_the_api(stack, uid, selection):
    [group] = stack.service.summary(**selection)
    expected = figures(group)

    def first(title, *keys):
        return shown(stack, uid, title, selection, *keys)[0]

    for title in ("APDEX", "Events", "p95", "Slow", "Failed"):
        assert first(title) == close({(): expected[title]}), title
    assert first("APDEX over time") == close({(): expected["APDEX"]})
    assert first("Percentiles", "percentile") == close(
        {(rank,): total_ms / 1000 for rank, total_ms in group["percentiles_ms"].items()}
    )
    bands = first("Latency bands", "band")
    assert [bands[band] for band in sorted(bands)] == close(
        [band["count"] / group["outcomes"]["ok"] for band in group["bands"]]
    )
    assert first("Events by zone", "zone") == {
        (zone,): group["apdex"][zone] for zone in ("satisfied", "tolerating", "frustrated")
    }


def test_the_names_match_the_api_and_their_costs_add_up_to_the_shortfall(stack):
    groups = stack.service.summary(**MAIL, by="name")
    costs, *columns, thresholds = shown(stack, "rumline-overview", "Names, worst first", MAIL, "name")

    assert columns == table_of(groups, "name")
    assert thresholds == {(group["key"]["name"],): group["apdex"]["t_ms"] / 1000 for group in groups}
    assert sum(costs.values()) == close(1 - stack.service.summary(**MAIL)[0]["apdex"]["score"])


@pytest.mark.parametrize("by", ["release", "browser", "device", "country"])
def test_releases_and_audiences_match_the_api(stack, by):
    groups = stack.service.summary(**MAIL, by=by)

    assert shown(stack, "rumline-audiences", f"Each {by}", MAIL, by) == table_of(groups, by)


@pytest.mark.parametrize("by", ["navigation", "cache"])
def test_loads_by_navigation_and_cache_match_the_api(stack, by):
    groups = stack.service.summary(**MAIL, kind="load", by=by)

    assert shown(stack, "rumline-audiences", f"Each {by}", MAIL, by) == table_of(groups, by)


def test_kinds_match_the_api(stack):
    groups = stack.service.summary(**MAIL, by="kind")

    assert shown(stack, "rumline-overview", "Each kind", MAIL, "kind") == table_of(groups, "kind")


def test_stages_and_network_phases_match_the_api(stack):
    selection = MAIL | {"name": "/inbox", "kind": "load"}
    [group] = stack.service.summary(**selection)

    def means(part):
        return close({(name,): share["mean_ms"] / 1000 for name, share in group[part].items()})

    assert shown(stack, "rumline-drilldown", "Stages", selection, "stage") == [means("stages")]
    assert shown(stack, "rumline-drilldown", "Network against front end", selection, "phase") == [
        means("network"),
        close({(None,): group["mean_ms"] / 1000}),
    ]
    assert shown(stack, "rumline-drilldown", "p95 of each stage", selection, "stage")[0] == {
        (stage,): share["percentiles_ms"]["95"] / 1000
        for stage, share in group["stages"].items()
        if stage != "unaccounted"
    }


def test_every_rule_evaluates_on_metrics_that_exist(stack):
    def evaluated():
        rules = [rule for group in stack.prometheus.api("rules")["groups"] for rule in group["rules"]]
        return all(rule["health"] != "unknown" for rule in rules) and rules

    for rule in eventually(evaluated, "a first evaluation"):
        assert rule["health"] == "ok", rule
        # A selector with a wrong name, label or value is no error: its alert would just never fire.
        selectors = re.findall(r"(?<![\w:])(?:\w+:)?rumline_[\w:]+(?:\{[^}]*\})?", rule["query"])
        assert selectors, rule
        for selector in selectors:
            assert stack.prometheus.query(selector), f"{rule['name']}: {selector}"


def test_slow_beacons_reach_the_webhook(stack):
    def delivered(name):
        return [
            (notification["path"], alert)
            for notification in stack.notifications
            for alert in notification["alerts"]
            if alert["labels"]["alertname"] == name
        ]

    path, alert = eventually(lambda: delivered("RumlineApdexFastBurn"), "the page")[0]

    assert (path, alert["status"], alert["labels"]["app"]) == ("/page", "firing", SLOW_APP)
    assert alert["annotations"]["summary"].startswith(f"The APDEX of {SLOW_APP} is 0.00 over 1h")
    assert parse_qs(urlsplit(alert["annotations"]["dashboard_url"]).query) == {"var-app": [SLOW_APP]}
    page, _, anchor = alert["annotations"]["runbook_url"].partition("#")
    assert f"### {anchor}\n" in (ROOT / page).read_text().lower()
    assert stack.service.events(SLOW_APP) == SLOW_EVENTS
    assert eventually(lambda: delivered("RumlineSlowEvents"), "the ticket")[0][0] == "/ticket"


def test_the_fast_burn_silences_the_slow_one(stack):
    def slow_burn():
        query = {"filter": 'alertname="RumlineApdexSlowBurn"'}
        alerts = stack.service.http.get(f"{stack.alertmanager_url}/api/v2/alerts", params=query).json()
        return [a for a in alerts if a["labels"]["app"] == SLOW_APP and a["status"]["inhibitedBy"]]

    assert eventually(slow_burn, "an inhibited slow burn")[0]["status"]["state"] == "suppressed"


def test_a_healthy_pipeline_raises_no_alert(stack):
    # Not at one fixed moment: with a hold of a second, one slow scrape is an outage.
    assert stack.prometheus.wait_for('absent(ALERTS{app=""})')


def test_vitals_match_the_api_and_a_poor_one_alerts(stack):
    selection = {"app": VITALS_APP, "window": "1h"}
    found = stack.service.api("vitals", **selection, by="name")

    for metric, vital in found["vitals"].items():
        p75 = vital["p75"] / (1000 if vital["unit"] else 1)
        assert shown(stack, "rumline-vitals", f"{metric} p75", selection) == [close({(): p75})]
        assert shown(stack, "rumline-vitals", f"{metric} ratings", selection, "rating") == [
            close({(rating,): share for rating, share in vital["shares"].items()})
        ]
    lcp_p75 = shown(stack, "rumline-vitals", "Pages", selection, "name")[1]
    assert lcp_p75 == close({(g["key"]["name"],): g["vitals"]["LCP"]["p75"] / 1000 for g in found["groups"]})
    stack.prometheus.wait_for('ALERTS{alertname="RumlineVitalPoor", alertstate="firing", metric="INP"}')
    assert stack.prometheus.value('count(ALERTS{alertname="RumlineVitalPoor"})') == 1


def test_an_open_incident_is_an_alert_and_an_annotation(stack):
    [marker] = [m for m in DASHBOARDS["rumline-overview"]["annotations"]["list"] if m["name"] == "Incidents"]

    [(labels, _)] = run(stack.prometheus, marker, {"app": INCIDENT_APP})

    assert labels == {"incident": "abc", "measure": "time", "audience": "on iOS", "stage": "request"}
    assert stack.prometheus.query(f'ALERTS{{alertname="RumlineIncidentOpen", app="{INCIDENT_APP}"}}')


def test_the_whole_wait_matches_the_api(stack):
    [group] = stack.service.summary(**MAIL, network="include")

    assert shown(stack, "rumline-overview", "Whole wait", MAIL) == [close({(): group["apdex"]["score"]})]
