"""The committed dashboards, without a server."""

import json
import subprocess
from urllib.parse import parse_qsl, urlsplit

import pytest

from grafana.source.catalogue import DIRECTORY, dashboard_files
from rumline_core.model.apdex import Apdex
from testkit.shared import ROOT
from tests.e2e.monitoring.grafana import DASHBOARDS, VARIABLE, panels

# The schema takes any text for a unit, and Grafana prints an unknown one after the number.
UNITS = {"none", "short", "locale", "s", "ms", "percent", "percentunit", "bytes", "cps", "dateTimeFromNow"}

each_dashboard = pytest.mark.parametrize("dashboard", DASHBOARDS.values(), ids=DASHBOARDS)


def variable_names(dashboard):
    return {variable["name"] for variable in dashboard["templating"]["list"]}


def settings(panel, name):
    """Every value of a field setting, be it the default or an override."""
    config = panel.get("fieldConfig", {})
    overridden = [p["value"] for o in config.get("overrides", ()) for p in o["properties"] if p["id"] == name]
    return overridden + [value for key, value in config.get("defaults", {}).items() if key == name]


def test_the_committed_dashboards_are_current():
    committed = {path.name: path.read_text(encoding="utf-8") for path in DIRECTORY.iterdir()}

    assert committed == dashboard_files(), "run scripts/generate"


def test_the_dashboards_fit_grafanas_schema_and_faults_do_not(tmp_path):
    faults = {
        "option": ('"graphMode"', '"graphMood"'),
        "value": ('"mode": "normal"', '"mode": "stacked"'),
        "key": ('"gridPos"', '"gridPosition"'),
    }
    for name, (right, wrong) in faults.items():
        (tmp_path / f"{name}.json").write_text(
            json.dumps(DASHBOARDS["rumline-overview"]).replace(right, wrong)
        )

    result = subprocess.run(
        ["node", ROOT / "grafana/typecheck.mjs", *DIRECTORY.iterdir(), *tmp_path.iterdir()],
        capture_output=True,
        text=True,
        check=False,
    )

    blamed = {line.partition(":")[0] for line in result.stdout.splitlines()}
    assert blamed == {f"{name}.json" for name in faults}, result.stdout + result.stderr
    assert result.returncode == 1


@each_dashboard
def test_every_panel_is_described_has_a_unit_and_follows_the_data_source(dashboard):
    for panel in panels(dashboard):
        assert panel["description"], panel["title"]
        assert settings(panel, "unit"), panel["title"]
        assert set(settings(panel, "unit")) <= UNITS, panel["title"]
        assert {part["datasource"]["uid"] for part in [panel, *panel["targets"]]} == {"${datasource}"}


@each_dashboard
def test_panels_fit_the_grid_and_do_not_overlap(dashboard):
    cells = [
        (place["x"] + right, place["y"] + down)
        for place in (panel["gridPos"] for panel in dashboard["panels"])
        for right in range(place["w"])
        for down in range(place["h"])
    ]

    assert len(set(cells)) == len(cells)
    assert max(x for x, _ in cells) < 24


def test_links_lead_to_a_dashboard_and_encode_each_of_its_variables():
    followed = set()
    for uid, dashboard in DASHBOARDS.items():
        for panel in panels(dashboard):
            for link in (link for links in settings(panel, "links") for link in links):
                address = urlsplit(link["url"])
                target = address.path.removeprefix("/d/")
                values = {name.removeprefix("var-"): value for name, value in parse_qsl(address.query)}
                assert values.keys() <= variable_names(DASHBOARDS[target])
                columns = [
                    c
                    for step in panel.get("transformations", ())
                    for c in step["options"].get("indexByName", ())
                ]
                sources = variable_names(dashboard) | {f"__data.fields.{column}" for column in columns}
                for value in values.values():
                    _, source, encoding = VARIABLE.fullmatch(value).groups()
                    assert (source in sources, encoding) == (True, "percentencode"), value
                followed.add((uid, target, frozenset(values)))

    assert ("rumline-overview", "rumline-drilldown", variable_names(DASHBOARDS["rumline-drilldown"])) in [
        *followed
    ]


def test_the_colour_of_a_score_is_that_of_its_rating():
    [steps] = [
        limits["steps"] for limits in settings(panels(DASHBOARDS["rumline-overview"])[0], "thresholds")
    ]
    colours = {
        "Excellent": "blue",
        "Good": "green",
        "Fair": "yellow",
        "Poor": "orange",
        "Unacceptable": "red",
    }

    for satisfied in range(1001):
        apdex = Apdex(satisfied, 0, 1000 - satisfied)
        reached = [step["color"] for step in steps if apdex.score >= (step.get("value") or 0)]
        assert reached[-1] == colours[apdex.rating], apdex.score
