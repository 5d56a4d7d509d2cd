"""The view of what CI tools pushed: the latest result of each suite, its trend, and the history."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from rumline_aggregator.exporter.ci_results import CURRENT_MS, MAX_SUITES
from rumline_aggregator.page.address import PagedParameters, UnfilteredParameters
from rumline_aggregator.page.charts import Chart, axis_time, label
from rumline_aggregator.page.releases import RELEASES
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_core.ci_results import NO_APP, CiResult, FigureKind, Tool
from rumline_core.clock import LATEST_MS
from rumline_core.reports.numbers import number, signed, signed_percent
from rumline_core.store.ci_results import StoredResult, read_results

_MAX_TREND_RESULTS = 300  # of all suites together
_PAGE_SIZE = 25
_MAX_LINES = 6


@dataclass(frozen=True)
class _Kind:
    title: str
    spell: Callable[[float], str]
    axis_format: str  # Plotly's


_KINDS: Mapping[FigureKind, _Kind] = {
    "gate_change": _Kind("Change", signed_percent, "+.1%"),
    "lighthouse_score": _Kind("Score", partial(number, digits=1), ".1f"),
    "lighthouse_difference": _Kind("Difference", partial(signed, digits=1), "+.1f"),
    "build_score": _Kind("Score", partial(number, digits=4), ".4f"),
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


class CiParameters(UnfilteredParameters, PagedParameters):
    result: str = ""  # the id of one to show in full


def read_ci(page: PageRequest) -> Values:
    store, app, (start_ms, end_ms) = page.context.store, page.app or None, page.range_ms
    given = CiParameters.of(page.given)
    # A short range, kept from another view, must not hide a verdict that still stands.
    latest = read_results(store, min(start_ms, end_ms - CURRENT_MS), end_ms, MAX_SUITES, app=app, latest=True)
    recent = read_results(store, start_ms, end_ms, _MAX_TREND_RESULTS, app=app)
    offset = (given.page - 1) * _PAGE_SIZE
    history = read_results(store, start_ms, end_ms, _PAGE_SIZE + 1, offset=offset, app=app)
    chosen = read_results(store, 0, LATEST_MS, 1, result_id=given.result) if given.result else []
    latest.sort(key=lambda stored: list(_TONES).index(_status(stored.result)))
    return {
        "latest": [(stored, _trend(stored.result, recent)) for stored in latest],
        "history": history[:_PAGE_SIZE],
        "given": given,
        "offset": offset,
        "has_next": len(history) > _PAGE_SIZE,
        "kinds": _KINDS,
        "tools": _TOOLS,
        "tones": _TONES,
        "status_of": _status,
        "chosen": next(iter(chosen), None),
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
    y_axis: dict[str, str | int]
    if latest.figures:
        kind = latest.figures[0].kind
        values = [{f.subject: f.value for f in stored.result.figures if f.kind == kind} for stored in suite]
        subjects = [figure.subject for figure in latest.figures if figure.kind == kind][:_MAX_LINES]
        lines = {subject: [each.get(subject) for each in values] for subject in subjects}
        y_axis = {"tickformat": _KINDS[kind].axis_format, "hoverformat": _KINDS[kind].axis_format}
    elif latest.open_regressions is not None:
        lines = {"Open regressions": [stored.result.open_regressions for stored in suite]}
        most = max(stored.result.open_regressions or 0 for stored in suite)
        y_axis = {"rangemode": "tozero", "dtick": 1 + most // 5}
    else:
        return None
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(name),
            "x": [axis_time(stored.received_ms) for stored in suite],
            "y": line,
            "line": {"color": f"var(--series-{place})", "width": 2},
        }
        for place, (name, line) in enumerate(lines.items())
    ]
    return {"data": traces, "layout": {"xaxis": {"type": "date"}, "yaxis": y_axis, "showlegend": True}}


CI_VIEW = View(
    "ci", "CI", "ci_results.html", read_ci, CiParameters, default_window="30d", apps=None, beside=RELEASES
)
