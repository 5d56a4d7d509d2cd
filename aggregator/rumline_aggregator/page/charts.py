"""Charts over time, as the documents that page.js hands to Plotly.

A colour may be a name from page.css. page.js looks it up there, so charts follow dark mode.
"""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from rumline_aggregator.query.attribution import TargetFigures
from rumline_aggregator.query.query import TIME
from rumline_aggregator.query.releases import Release
from rumline_aggregator.query.results import Group, Summary, VitalGroup
from rumline_core.clock import format_time
from rumline_core.model.dimensions import NO_RELEASE
from rumline_core.text import printable

Chart = dict[str, Any]
Trace = dict[str, Any]
Point = TypeVar("Point", Group, VitalGroup, TargetFigures)

MS_AXIS = {"ticksuffix": " ms", "tickformat": ",~f", "hoverformat": ",.0f"}
FEW_EVENTS = 20  # a point that rests on fewer is drawn hollow, and a bar pale

_LETTER_PX = 6
_LABEL_LENGTH = 24
_LABELS_ACROSS = 7
_SHADE: dict[str, Any] = {
    "type": "rect",
    "yref": "paper",
    "y0": 0,
    "y1": 1,
    "layer": "below",
    "line": {"width": 0},
    "fillcolor": "var(--poor)",
    "opacity": 0.15,
}


def label(text: str) -> str:
    """Plotly reads tags and entities in its texts."""
    shown = printable(text)
    return html.escape(shown if len(shown) <= _LABEL_LENGTH else shown[: _LABEL_LENGTH - 1] + "…", False)


def _css(colour: str) -> str:
    return colour if colour.startswith("#") else f"var(--{colour})"


def axis_time(time_ms: int) -> str:
    """In UTC, as Plotly reads it. page.js moves it to the reader's time zone."""
    return format_time(time_ms).removesuffix("Z")


@dataclass(frozen=True)
class Timeline(Generic[Point]):
    """A range cut into steps. A step with no point is a gap, never a zero."""

    start_ms: int
    end_ms: int
    step_ms: int
    points: Mapping[int, Point]  # by the start of their step
    releases: Sequence[Release] = ()
    incidents_ms: Sequence[tuple[int, int]] = ()  # when each began and ended
    marks_ms: Mapping[str, int] = field(default_factory=dict)  # other moments, by their label

    @classmethod
    def of(
        cls, series: Summary[Point], releases: Sequence[Release], incidents_ms: Sequence[tuple[int, int]] = ()
    ) -> Self:
        query = series.query
        assert query.step_ms
        points = {group.key[TIME]: group for group in series.groups}
        return cls(query.start_ms, query.end_ms, query.step_ms, points, releases, incidents_ms)

    def line(
        self,
        name: str,
        colour: str,
        value: Callable[[Point], float | None],
        rests_on: Callable[[Point], float],
        **style: Any,
    ) -> Trace:
        """`rests_on` gives the number of events that were read for a point."""
        values: list[float | None] = self.values(value)
        few = self._few(rests_on)
        beside = zip([None, *values], [*values[1:], None], strict=False)
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(name),
            "x": self._middles(),
            "y": values,
            "line": {"color": _css(colour), "width": 2},
            # A point between two gaps has no line to show it.
            "marker": {
                "size": [
                    6 if rare or pair == (None, None) else 0 for pair, rare in zip(beside, few, strict=True)
                ],
                "symbol": ["circle-open" if rare else "circle" for rare in few],
                "line": {"width": 1.5, "color": _css(colour)},
            },
        } | style

    def bars(
        self,
        name: str,
        colour: str,
        value: Callable[[Point], float | None],
        rests_on: Callable[[Point], float],
    ) -> Trace:
        return {
            "type": "bar",
            "name": label(name),
            "x": self._middles(),
            "y": self.values(value),
            "width": [0.9 * (end_ms - start_ms) for _, start_ms, end_ms in self._steps()],
            "marker": {
                "color": _css(colour),
                "line": {"width": 0},
                "opacity": [0.55 if rare else 1 for rare in self._few(rests_on)],
            },
        }

    def chart(
        self, traces: Iterable[Trace], y_axis: Mapping[str, Any], levels: Mapping[str, float] | None = None
    ) -> Chart:
        """`levels` are horizontal lines, such as a target, by their label."""
        rule = {"type": "line", "line": {"color": "var(--muted)", "width": 1, "dash": "dot"}}
        # The background keeps a line from striking through the label.
        note = {"showarrow": False, "font": {"size": 11}, "yanchor": "bottom", "bgcolor": "var(--card)"}
        shapes, notes = [], []
        for text, y in (levels or {}).items():
            shapes.append(rule | {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y})
            # In the margin, where it covers no point.
            beside = {"xref": "paper", "x": 1, "xanchor": "left", "yanchor": "middle"}
            notes.append(note | beside | {"text": label(text), "y": y})
        for text, time_ms in self.marks_ms.items():
            x, early = axis_time(time_ms), 2 * time_ms < self.start_ms + self.end_ms
            dashed = {"line": {"color": "var(--text)", "width": 1, "dash": "dash"}}
            shapes.append(rule | dashed | {"yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1})
            inwards = {"xanchor": "left" if early else "right", "xshift": 2 if early else -2}
            notes.append(note | inwards | {"text": label(text), "x": x, "yref": "paper", "y": 0})
        for start_ms, end_ms in self.incidents_ms:
            span = {"x0": axis_time(max(start_ms, self.start_ms)), "x1": axis_time(min(end_ms, self.end_ms))}
            shapes.append(_SHADE | span)
        labelled_ms = None
        for release in sorted(self.releases, key=lambda release: -release.first_ms):
            if release.release == NO_RELEASE or not self.start_ms <= release.first_ms < self.end_ms:
                continue
            x = axis_time(release.first_ms)
            shapes.append(rule | {"yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1})
            # Where labels would collide, the later release keeps its label.
            room_ms = (self.end_ms - self.start_ms) / _LABELS_ACROSS
            if labelled_ms is None or labelled_ms - release.first_ms > room_ms:
                labelled_ms = release.first_ms
                notes.append(
                    note | {"text": label(release.release), "x": x, "yref": "paper", "y": 1, "yshift": 5}
                )
        data = list(traces)
        layout = {
            "xaxis": {"type": "date", "range": [axis_time(self.start_ms), axis_time(self.end_ms)]},
            "yaxis": {"rangemode": "tozero", **y_axis},
            "margin": {"r": 12 + _LETTER_PX * max(map(len, levels or ()), default=0)},
            "shapes": shapes,
            "annotations": notes,
            "showlegend": len(data) > 1,
        }
        return {"data": data, "layout": layout}

    def _steps(self) -> list[tuple[int, int, int]]:
        """Each step's start, and the start and end of its part of the range."""
        starts = range(self.start_ms - self.start_ms % self.step_ms, self.end_ms, self.step_ms)
        return [(ms, max(ms, self.start_ms), min(ms + self.step_ms, self.end_ms)) for ms in starts]

    def _middles(self) -> list[str]:
        return [axis_time((start_ms + end_ms) // 2) for _, start_ms, end_ms in self._steps()]

    def _few(self, rests_on: Callable[[Point], float]) -> list[bool]:
        return [count is not None and count < FEW_EVENTS for count in self.values(rests_on)]

    def values(self, value: Callable[[Point], float | None]) -> list[float | None]:
        return [value(self.points[ms]) if ms in self.points else None for ms, _, _ in self._steps()]
