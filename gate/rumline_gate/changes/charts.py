"""A series with its changes, as a plot."""

from collections.abc import Sequence

import numpy as np

from rumline_core.reports.charts import Axis, Colour, Marker, Plot, Point
from rumline_core.reports.charts import Series as Trace
from rumline_core.reports.numbers import counted
from rumline_gate.changes import axis as history
from rumline_gate.changes.figures import figure, magnitude
from rumline_gate.changes.history import Series
from rumline_gate.stats.changes.detector import Change

_MAX_MARKERS = 12
_TICKS = 7
_COLOURS: dict[str, Colour] = {"worse": "red", "better": "green", "neither": "orange"}


def series_chart(axis: history.Axis, series: Series, changes: Sequence[Change], max_points: int) -> Plot:
    """Points stand side by side in their order, so that several runs of one commit are all seen."""
    size = len(series.values)
    drawn = _extremes(series.values, max_points)
    points = [
        Point(at, value, f"{axis.describe(int(series.slots[at]))}: {figure(value, series.unit)}")
        for at, value in zip(drawn, series.values[drawn].tolist(), strict=True)
    ]
    # The first markers keep their labels where there is no room for all.
    marked = sorted(changes, key=lambda change: (not change.is_regression, -change.index))[:_MAX_MARKERS]
    caption = [
        counted(size, "point") + (", of which the highs and lows are drawn." if len(drawn) < size else "."),
        f"{'Higher' if series.higher_is_better else 'Lower'} is"
        f"{'' if series.direction_known else ' taken to be'} better.",
        "Blue: the median between changes.",
        "Red: worse. Green: better. Orange: mixed. Dotted: provisional." if changes else "",
        f"{len(marked)} of {len(changes)} changes are marked." if len(marked) < len(changes) else "",
    ]
    ticks = np.linspace(0, size - 1, _TICKS).astype(int).tolist()
    return Plot(
        series.name,
        [Trace(points, colour="grey"), Trace(_medians(series, changes), style="line")],
        x=Axis(labels={at: axis.label(int(series.slots[at])) for at in ticks}),
        y=Axis(series.unit),
        markers=[_marker(axis, series, change) for change in marked],
        caption=" ".join(filter(None, caption)),
    )


def _extremes(values: np.ndarray, max_points: int) -> list[int]:
    """Every point, or the lowest and highest of each stretch, so that thinning hides no spike."""
    if len(values) <= max_points:
        return list(range(len(values)))
    stretches = np.array_split(np.arange(len(values)), max_points // 2)
    return sorted({int(each[pick(values[each])]) for each in stretches for pick in (np.argmin, np.argmax)})


def _marker(axis: history.Axis, series: Series, change: Change) -> Marker:
    place = axis.describe(int(series.slots[change.index]))
    return Marker(
        change.index,
        place,
        _COLOURS[change.direction],
        f"{change.kind} {magnitude(change)} at {place}, {change.status}",
        until=change.end if change.end > change.index else None,
        dotted=change.status == "provisional",
    )


def _medians(series: Series, changes: Sequence[Change]) -> list[Point]:
    starts = [0, *(change.end for change in changes)]
    stops = [*(change.index for change in changes), len(series.values)]
    return [
        Point(at, float(np.median(series.values[start:stop])))
        for start, stop in zip(starts, stops, strict=True)
        if stop > start
        for at in (start, stop - 1)
    ]
