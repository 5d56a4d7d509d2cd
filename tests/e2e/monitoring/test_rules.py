"""`rumline rules`, and the committed rules with their promtool cases."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from typer.testing import CliRunner

from rumline.main import app
from rumline_core.errors import InputError
from testkit.prometheus import promtool
from testkit.shared import ROOT
from tests.e2e.monitoring.grafana import DASHBOARDS

COMMITTED = ROOT / "prometheus/rules.yml"
CASE_FILES = sorted((ROOT / "prometheus/tests").glob("*.yml"))
MANUAL = (ROOT / "docs/alerts.md").read_text(encoding="utf-8")
AWKWARD_APPS = ['a"b\\', "{{ .Broken", "line\nbreak\n", "no", "1e3", "0o17", "почта 📬", "a|.*", " # : "]


def alerts(text):
    groups = yaml.safe_load(text)["groups"]
    return {rule["alert"]: rule for group in groups for rule in group["rules"] if "alert" in rule}


ALERTS = alerts(COMMITTED.read_text())


@pytest.fixture
def rules(tmp_path):
    def run(*flags, targets=None):
        config = tmp_path / "rumline.toml"
        tables = [
            f"[apps.{json.dumps(name, ensure_ascii=False)}]\ntarget = {target}\n"
            for name, target in (targets or {}).items()
        ]
        config.write_text("".join(tables), encoding="utf-8")
        return CliRunner().invoke(app, ["rules", f"--config={config}", *flags], catch_exceptions=False).stdout

    return run


def check_with_promtool(directory, text, series, expectations):
    """`series` maps a selector to its values, and `expectations` a query to its samples after 10 minutes."""
    (directory / "rules.yml").write_text(text)
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {
                "expr": promql,
                "eval_time": "10m",
                "exp_samples": [{"labels": labels, "value": value} for labels, value in samples.items()],
            }
            for promql, samples in expectations.items()
        ],
    }
    cases = json.dumps({"rule_files": ["rules.yml"], "tests": [case]}, ensure_ascii=False)
    (directory / "cases.yml").write_text(cases, encoding="utf-8")
    result = promtool("test", "rules", directory / "cases.yml")
    assert result.returncode == 0, result.stdout


def test_the_committed_rules_are_current(rules):
    flags = ["--runbook-url=http://localhost:9090/user/alerts.md", "--grafana-url=http://localhost:3000"]

    assert COMMITTED.read_text() == rules(*flags), "run scripts/generate"


def test_promtool_passes_the_rules_and_their_cases():
    runs = [["check", "rules", "--lint-fatal", COMMITTED], *(["test", "rules", path] for path in CASE_FILES)]
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(lambda arguments: promtool(*arguments), runs):
            assert result.returncode == 0, result.stdout


def test_every_alert_has_a_firing_and_a_silent_case():
    cases = {
        (check["alertname"], bool(check.get("exp_alerts")))
        for path in CASE_FILES
        for test in yaml.safe_load(path.read_text(encoding="utf-8"))["tests"]
        for check in test.get("alert_rule_test", ())
    }

    assert cases == {(name, fires) for name in ALERTS for fires in (True, False)}


def test_every_alert_links_to_a_runbook_entry_and_a_dashboard():
    entries = dict(re.findall(r"(?m)^### (Rumline\w+)\n\n(\w+)", MANUAL))

    assert entries == {name: alert["labels"]["severity"].title() for name, alert in ALERTS.items()}
    for name, alert in ALERTS.items():
        assert alert["annotations"]["runbook_url"].endswith(f"/alerts.md#{name.lower()}")
        assert re.search(r"/d/([\w-]+)", alert["annotations"]["dashboard_url"])[1] in DASHBOARDS


def test_the_alertmanager_example_names_only_real_alerts():
    named = set(re.findall(r"Rumline[A-Z]\w+", (ROOT / "prometheus/alertmanager.yml").read_text()))

    assert named
    assert named <= ALERTS.keys()


def test_the_levels_follow_each_target_as_the_manual_says(rules, tmp_path):
    rows = [line.strip("| ").split(" | ") for line in re.findall(r"(?m)^\| 0\.\d+ \|.*", MANUAL)]
    assert len(rows) == 4
    levels = {}
    for target, fast, fast_factor, slow, slow_factor in rows:
        for burn, level, factor in (("fast", fast, fast_factor), ("slow", slow, slow_factor)):
            assert (1 - float(level)) / (1 - float(target)) == pytest.approx(float(factor))
            levels[f'{{app="{target}", burn="{burn}"}}'] = round(1000 * float(level))
    targets = {row[0]: row[0] for row in rows[:-1]}
    # The last is not configured, so it has the published target; for the first the configured one wins.
    published = {f'rumline_app_apdex_target_ratio{{app="{row[0]}"}}': "0.8x10" for row in (rows[0], rows[-1])}

    check_with_promtool(
        tmp_path,
        rules(targets=targets),
        published,
        {"round(1000 * app:rumline_apdex_alert_level:ratio)": levels},
    )


def test_any_text_is_an_app_name(rules, tmp_path):
    labels = [f"app={json.dumps(name, ensure_ascii=False)}" for name in AWKWARD_APPS]
    series = {}
    for label in labels:
        series[f'rumline_app_events{{{label}, window="1h", zone="satisfied"}}'] = "100x10"
        series |= {f'rumline_app_apdex_score{{{label}, window="{span}"}}': "0.8x10" for span in ("1h", "5m")}
    firing = 'count by (app) (ALERTS{alertname="RumlineApdexFastBurn", alertstate="firing"})'

    text = rules(targets=dict.fromkeys(AWKWARD_APPS, 0.99))

    assert text.isascii()
    check_with_promtool(tmp_path, text, series, {firing: {f"{{{label}}}": 1 for label in labels}})


def test_flags_move_the_thresholds(rules, tmp_path):
    series = {
        "rumline_store_up": "1x10",
        'rumline_last_event_timestamp_seconds{app="a"}': "0x10",
        'rumline_events_dropped_total{reason="malformed"}': "0+2x10",
        "rumline_events_accepted_total": "0+98x10",
    }
    for span in ("5m", "30m", "1h"):
        labels = f'app="a", window="{span}"'
        series[f'rumline_app_events{{{labels}, zone="satisfied"}}'] = "50x10"
        series[f'rumline_app_outcome_events{{{labels}, outcome="ok"}}'] = "49x10"
        series[f'rumline_app_outcome_events{{{labels}, outcome="error"}}'] = "1x10"
        series[f"rumline_app_slow_events{{{labels}}}"] = "2x10"
    flags = "--min-events 10 --slow-share 0.03 --error-share 0.01 --drop-share 0.015 --silence 8m --hold 1m"
    names = ("SlowEvents", "Errors", "DropsRising", "BeaconsStopped")
    firing = 'count by (alertname) (ALERTS{alertstate="firing"})'

    check_with_promtool(tmp_path, rules(), series, {firing: {}})
    check_with_promtool(
        tmp_path,
        rules(*flags.split()),
        series,
        {firing: {f'{{alertname="Rumline{name}"}}': 1 for name in names}},
    )


def test_json_holds_the_same_rules(rules):
    assert json.loads(rules("--json", targets={"mail": 0.95})) == yaml.safe_load(
        rules(targets={"mail": 0.95})
    )


@pytest.mark.parametrize(
    "flag",
    [
        "--slow-share=10",
        "--error-share=0",
        "--drop-share=nan",
        "--silence=soon",
        "--hold=999999w",
        "--hold=",
        "--runbook-url=https://example.com/{{",
        "--runbook-url=https://example.com/a#b",
        "--grafana-url=grafana.example.com",
        "--grafana-url=https://example.com/?orgId=1",
    ],
)
def test_a_bad_flag_is_named(rules, flag):
    with pytest.raises(InputError, match=flag.partition("=")[0]):
        rules(flag)


def test_a_bad_target_is_named(rules):
    with pytest.raises(InputError, match=r"apps\.mail\.target"):
        rules(targets={"mail": 1})
