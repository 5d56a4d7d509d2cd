"""The view of what CI tools pushed: the latest result of each suite, its trend, and the history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rumline_aggregator.exporter.ci_results import CURRENT_MS, MAX_SUITES
from rumline_aggregator.page.charts import Chart, axis_time, label
from rumline_aggregator.page.view import UnfilteredParameters, Values, View, Visit
from rumline_core.ci_results import NO_APP, CiResult, FigureKind, Tool
from rumline_core.store.ci_results import StoredResult, read_results
from rumline_core.verdicts import Verdict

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
# Worst first.
_TONES: Mapping[Verdict | None, str] = {
    "fail": "poor",
    "not-measured": "unacceptable",
    "inconclusive": "fair",
    "pass": "good",
    None: "rest",
}


def read_ci(visit: Visit) -> Values:
    store, app, (start_ms, end_ms) = visit.context.store, visit.app or None, visit.range_ms
    # A short range, kept from another view, must not hide a verdict that still stands.
    latest = read_results(store, min(start_ms, end_ms - CURRENT_MS), end_ms, MAX_SUITES, app=app, latest=True)
    found = read_results(store, start_ms, end_ms, _MAX_HISTORY + 1, app=app)
    history = found[:_MAX_HISTORY]
    latest.sort(key=lambda stored: list(_TONES).index(stored.result.verdict))
    return {
        "latest": [(stored, _trend(stored.result, history)) for stored in latest],
        "history": history,
        "more": len(found) > len(history),
        "kinds": _KINDS,
        "tools": _TOOLS,
        "tones": _TONES,
        "NO_APP": NO_APP,
    }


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


CI_VIEW = View("ci", "CI", "ci_results.html", read_ci, UnfilteredParameters, default_window="30d", apps=None)
