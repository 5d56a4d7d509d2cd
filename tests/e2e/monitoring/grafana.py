"""The committed dashboards, and the part of Grafana that turns them into requests to Prometheus."""

import json
import re
from urllib.parse import quote

from testkit.shared import ROOT

DASHBOARDS = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "grafana/dashboards").glob("*.json"))
}
VARIABLE = re.compile(r"\$(?:(\w+)|\{([\w.]+)(?::(\w+))?\})")
_BUILT_IN = {"__rate_interval": "1m", "__interval": "15s", "__range": "6h"}


def panels(dashboard):
    return [panel for panel in dashboard["panels"] if panel["type"] != "row"]


def variables(dashboard):
    return [variable for variable in dashboard["templating"]["list"] if variable["type"] != "datasource"]


def interpolate(promql, selection):
    """As Grafana does for variables of one value, with its toggle prometheusSpecialCharsInLabelValues.

    It goes over a query twice: in the panel, and again in the data source.
    """

    def value(match):
        text = (_BUILT_IN | selection)[match[1] or match[2]]
        if match[3] == "percentencode":
            return quote(text, safe="")
        assert not match[3], f"{match[0]}: this format is not modelled"
        return text.replace("\\", "\\\\").replace('"', '\\"')

    return VARIABLE.sub(value, VARIABLE.sub(value, promql))


def selections(prometheus, dashboard):
    """Every way to set the dashboard's variables."""
    found = [{}]
    for variable in variables(dashboard):
        found = [
            selection | {variable["name"]: value}
            for selection in found
            for value in _options(prometheus, variable, selection)
        ]
        assert found, f"the variable {variable['name']} has no options"
    return found


def run(prometheus, target, selection):
    """A query's series, as (labels, latest value) pairs."""
    promql = interpolate(target["expr"], selection)
    if target.get("instant"):
        return prometheus.query(promql)
    now = prometheus.time_s
    series = prometheus.api("query_range", query=promql, start=now - 60, end=now, step=5)["result"]
    return [(one["metric"], float(one["values"][-1][1])) for one in series]


def _options(prometheus, variable, selection):
    assert not variable.get("multi"), "several values are not modelled"
    assert not variable.get("includeAll"), "several values are not modelled"
    if variable["type"] == "custom":
        return [value.strip() for value in variable["query"].split(",")]
    series, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
    return prometheus.api(f"label/{label}/values", **{"match[]": interpolate(series, selection)})
