"""A series with its changes, as a plot."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rumline_core.clock import format_time
from rumline_core.reports.html import BLUE, GREEN, GREY, ORANGE, RED, chart_text
from rumline_core.reports.model import Chart
from rumline_core.stats.changes.detector import Change
from rumline_gate.changes.axis import Axis
from rumline_gate.changes.history import Series

_MOST_POINTS = 6000
_TICKS = 6
_COLOURS = {"worse": RED, "better": GREEN, "neither": ORANGE}


def slot_label(axis: Axis, slot: int) -> str:
    if (commit := axis.commit(slot)) is not None:
        return commit[:10] if re.fullmatch(r"[0-9a-f]{20,}", commit) else commit
    time_ms = axis.time_ms(slot)
    return str(slot) if time_ms is None else format_time(time_ms)[:16].replace("T", " ")


def series_chart(axis: Axis, series: Series, changes: Sequence[Change], note: str = "") -> Chart:
    size = len(series.values)
    stride = -(-size // _MOST_POINTS)
    slots = series.slots[::stride]
    traces: list[dict[str, Any]] = [
        {
            "name": "runs",
            "mode": "markers",
            "x": slots,
            "y": series.values[::stride],
            "text": [chart_text(slot_label(axis, slot)) for slot in slots.tolist()],
            "hovertemplate": "%{text}: %{y}<extra></extra>",
            "marker": {"size": 4 if size < 1500 else 2.5, "color": GREY},
        },
        _levels(series, changes),
    ]
    shapes = []
    for change in changes:
        first, last = int(series.slots[change.index]), int(series.slots[change.end])
        colour = _COLOURS[change.direction]
        line = {"color": colour, "width": 1.5, "dash": "solid" if change.status == "confirmed" else "dot"}
        span = {"x0": first, "x1": last, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        shapes.append({"type": "line", **span, "x1": first, "line": line})
        if last > first:
            shapes.append(
                {"type": "rect", **span, "fillcolor": colour, "opacity": 0.15, "line": {"width": 0}}
            )
    layout: dict[str, Any] = {"shapes": shapes, "showlegend": False, "xaxis": {"zeroline": False}}
    if axis.commits or axis.times_ms is not None:
        ticks = np.unique(np.linspace(slots[0], slots[-1], _TICKS).astype(int)).tolist()
        layout["xaxis"] |= {"tickvals": ticks, "ticktext": [chart_text(slot_label(axis, at)) for at in ticks]}
    caption = [
        f"{size:,} points{f', of which one in {stride} is drawn' if stride > 1 else ''}.",
        f"{'Higher' if series.higher_is_better else 'Lower'} is better.",
        "Blue: the median between changes.",
        "Red: worse. Green: better. Orange: mixed. Dotted: provisional." if changes else "",
        note,
    ]
    return Chart(series.name, traces, layout, " ".join(filter(None, caption)), height_px=260)


def _levels(series: Series, changes: Sequence[Change]) -> dict[str, Any]:
    starts = [0, *(change.end for change in changes)]
    stops = [*(change.index for change in changes), len(series.values)]
    x: list[int | None] = []
    y: list[float | None] = []
    for start, stop in zip(starts, stops, strict=True):
        if stop > start:
            median = float(np.median(series.values[start:stop]))
            x += [int(series.slots[start]), int(series.slots[stop - 1]), None]
            y += [median, median, None]
    return {"name": "median", "mode": "lines", "x": x, "y": y, "line": {"color": BLUE, "width": 2}}
