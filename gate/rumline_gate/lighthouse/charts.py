"""The charts of the HTML page: the runs, and the interval narrowing as they came."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rumline_core.reports.html import BLUE, ORANGE, PURPLE, RED, chart_text
from rumline_core.reports.model import Chart
from rumline_gate.lighthouse.comparison import Comparison, Side, compare
from rumline_gate.lighthouse.estimate import Estimate, Figure, estimate
from rumline_gate.lighthouse.scoring import short_name, unit

_MOST_STEPS = 40
_COLOURS = (BLUE, ORANGE)

Trace = dict[str, Any]


def runs_chart(sides: Mapping[str, Estimate]) -> Chart:
    return Chart(
        "Each run's score",
        _samples(
            {name: ([run.score for run in side.runs], side.score.value) for name, side in sides.items()}
        ),
        _layout("Run", "Score", max(len(side.runs) for side in sides.values())),
        "Dots are Lighthouse's own scores. The line is the estimate from all runs.",
    )


def metric_charts(sides: Mapping[str, Estimate]) -> list[Chart]:
    runs = max(len(side.runs) for side in sides.values())
    charts = []
    for metric in next(iter(sides.values())).metrics:
        series = {
            name: ([run.values[metric] for run in side.runs], side.metrics[metric].value.value)
            for name, side in sides.items()
        }
        layout = _layout("Run", unit(metric), runs)
        charts.append(Chart(short_name(metric), _samples(series), layout, height_px=220))
    return charts


def score_narrowing(found: Estimate) -> list[Chart]:
    steps = {n: estimate(found.runs[:n], found.confidence).score for n in _counts(len(found.runs))}
    layout = _layout("Runs", "Score", len(found.runs))
    return [Chart("The interval as runs came", [_intervals(steps)], layout)] if steps else []


def difference_narrowing(comparison: Comparison) -> list[Chart]:
    base, head = comparison.base, comparison.head
    if not base or not head or min(len(base.runs), len(head.runs)) < 2:
        return []
    runs = max(len(base.runs), len(head.runs))
    steps = {
        n: difference
        for n in _counts(runs)
        if (
            difference := compare(
                Side("", base.runs[:n]), Side("", head.runs[:n]), comparison.rule
            ).difference
        )
    }
    tolerance = _level("Tolerance", -comparison.rule.tolerance_points, runs, RED) | {"showlegend": True}
    return [
        Chart(
            "The interval as runs came",
            [_intervals(steps), tolerance],
            _layout("Runs a side", "Head minus base, points", runs),
            "An interval wholly below the dashed line fails, and one wholly above it passes.",
        )
    ]


def _counts(runs: int) -> list[int]:
    """From three runs where there are more: the interval of two would dwarf the rest."""
    counts = np.linspace(min(3, runs), runs, _MOST_STEPS).round()
    return sorted({int(count) for count in counts if count >= 2})


def _samples(series: Mapping[str, tuple[Sequence[float], float]]) -> list[Trace]:
    traces: list[Trace] = []
    for (name, (values, centre)), colour in zip(series.items(), _COLOURS, strict=False):
        dots = {"x": list(range(1, len(values) + 1)), "y": values, "marker": {"color": colour, "size": 8}}
        traces.append({"type": "scatter", "mode": "markers", "name": chart_text(name), **dots})
        traces.append(_level(name, centre, len(values), colour))
    return traces


def _level(name: str, value: float, runs: int, colour: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": chart_text(name),
        "x": [0.5, runs + 0.5],
        "y": [value, value],
        "line": {"color": colour, "dash": "dash", "width": 1.5},
        "showlegend": False,
    }


def _intervals(steps: Mapping[int, Figure]) -> Trace:
    figures = steps.values()
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "Estimate and interval",
        "x": list(steps),
        "y": [figure.value for figure in figures],
        "line": {"color": PURPLE},
        "error_y": {
            "array": [None if f.high is None else f.high - f.value for f in figures],
            "arrayminus": [None if f.low is None else f.value - f.low for f in figures],
            "color": PURPLE,
        },
    }


def _layout(x_title: str, y_title: str, runs: int) -> dict[str, Any]:
    return {
        "xaxis": {"title": {"text": x_title}, "dtick": max(1, runs // 10), "range": [0.5, runs + 0.5]},
        "yaxis": {"title": {"text": y_title}, "hoverformat": ".4~r"},
    }
