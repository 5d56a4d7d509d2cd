"""The view of what CI tools pushed: the latest result of each suite, its trend, and the history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rumline_aggregator.exporter.ci_results import CURRENT_MS, MAX_SUITES
from rumline_aggregator.page.address import UnfilteredParameters
from rumline_aggregator.page.charts import Chart, axis_time, label
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_core.ci_results import NO_APP, CiResult, FigureKind, Tool
from rumline_core.store.ci_results import StoredResult, read_results

_MAX_HISTORY = 300
_MAX_LINES = 6


@dataclass(frozen=True)
class _Kind:
    title: str
    spelling: str  # a format that both Python and Plotly read


_KINDS: Mapping[FigureKind, _Kind] = {
    "gate_change": _Kind("Change", "+.1%"),
    "lighthouse_score": _Kind("Score", ".1f"),
    "lighthouse_difference": _Kind("Difference", "+.1f"),
    "build_score": _Kind("Score", ".4f"),
}
_TOOLS: Mapping[Tool, str] = {
    "gate": "Pair gate",
    "lighthouse": "Lighthouse",
    "score": "Build score",
    "changes": "Change points",
}
_REGRESSIONS_OPEN = "open regressions"
# Worst first.
_TONES: Mapping[str | None, str] = {
    "fail": "poor",
    "not-measured": "unacceptable",
    _REGRESSIONS_OPEN: "fair",
    "inconclusive": "fair",
    "pass": "good",
    None: "rest",
}


class CiParameters(UnfilteredParameters):
    result: str = ""  # the id of one to show in full


def read_ci(page: PageRequest) -> Values:
    store, app, (start_ms, end_ms) = page.context.store, page.app or None, page.range_ms
    # A short range, kept from another view, must not hide a verdict that still stands.
    latest = read_results(store, min(start_ms, end_ms - CURRENT_MS), end_ms, MAX_SUITES, app=app, latest=True)
    found = read_results(store, start_ms, end_ms, _MAX_HISTORY + 1, app=app)
    history = found[:_MAX_HISTORY]
    latest.sort(key=lambda stored: list(_TONES).index(_status(stored.result)))
    return {
        "latest": [(stored, _trend(stored.result, history)) for stored in latest],
        "history": history,
        "more": len(found) > len(history),
        "kinds": _KINDS,
        "tools": _TOOLS,
        "tones": _TONES,
        "status_of": _status,
        "chosen": next((stored for stored in history if stored.id == page.text("result")), None),
        "NO_APP": NO_APP,
    }


def _status(result: CiResult) -> str | None:
    """A run passes when it finds no new regression, which must not hide the old ones."""
    return _REGRESSIONS_OPEN if result.verdict == "pass" and result.open_regressions else result.verdict


def _trend(latest: CiResult, history: Sequence[StoredResult]) -> Chart | None:
    suite = [
        stored
        for stored in reversed(history)
        if (stored.result.app, stored.result.tool, stored.result.suite)
        == (latest.app, latest.tool, latest.suite)
        and not stored.result.pull_request
    ]
    if len(suite) < 2:
        return None
    lines: dict[str, list[float | None]]
    if latest.figures:
        kind = latest.figures[0].kind
        values = [{f.subject: f.value for f in stored.result.figures if f.kind == kind} for stored in suite]
        subjects = [figure.subject for figure in latest.figures if figure.kind == kind][:_MAX_LINES]
        lines = {subject: [each.get(subject) for each in values] for subject in subjects}
        y_axis = {"tickformat": _KINDS[kind].spelling, "hoverformat": _KINDS[kind].spelling}
    elif latest.open_regressions is not None:
        lines = {"Open regressions": [stored.result.open_regressions for stored in suite]}
        y_axis = {"rangemode": "tozero", "tickformat": "~r"}
    else:
        return None
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(name),
            "x": [axis_time(stored.received_ms) for stored in suite],
            "y": line,
            "line": {"color": f"var(--series-{number})", "width": 2},
        }
        for number, (name, line) in enumerate(lines.items())
    ]
    return {"data": traces, "layout": {"xaxis": {"type": "date"}, "yaxis": y_axis, "showlegend": True}}


CI_VIEW = View("ci", "CI", "ci_results.html", read_ci, CiParameters, default_window="30d", apps=None)
