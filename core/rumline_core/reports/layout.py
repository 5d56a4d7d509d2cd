"""Where the parts of a chart go. Positions are percentages, so a chart fits any width without a script."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rumline_core.reports.charts import Axis, BarChart, Marker, Plot, Point, Series
from rumline_core.reports.numbers import number

# The width of a plot on a phone, and from the page's breakpoint up.
_NARROW_PX, _WIDE_PX = 260, 640
_CHARACTER_PX, _GAP_PX = 6.6, 12
_MAX_LABEL_CHARACTERS = 36
_MAX_LABEL_ROWS = 4
_PADDING = 0.04
_TICKS = 5
# A mark with a tooltip takes about 100 bytes, and a bare one 10.
_MAX_TOOLTIPS = 400


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    whole: bool  # it counts something, so a tick at a half would mean nothing
    downward: bool = False

    @classmethod
    def over(cls, values: Iterable[float | None], downward: bool = False) -> "Scale":
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        padding = max(high * _PADDING - low * _PADDING, abs(high) * 1e-9) if high > low else abs(high) / 10
        padding = padding or 1
        return cls(low - padding, high + padding, all(value % 1 == 0 for value in finite), downward)

    def __call__(self, value: float) -> float:
        """An endless error bar runs to the edge."""
        share = min(max(0.0, (value - self.low) / (self.high - self.low)), 1.0)
        return round(100 * (1 - share if self.downward else share), 2)

    def ticks(self) -> dict[float, str]:
        rough = self.high / _TICKS - self.low / _TICKS
        power = 10.0 ** math.floor(math.log10(rough))
        step = min((power * factor for factor in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / rough)))
        step = max(step, 1) if self.whole else step
        digits = max(0, -math.floor(math.log10(step)))
        values = (at * step for at in range(math.ceil(self.low / step), math.floor(self.high / step) + 1))
        plain = digits <= 5 and max(-self.low, self.high) < 1e9
        return {value: number(value, digits) if plain else f"{value:.4g}" for value in values}


@dataclass(frozen=True)
class Label:
    text: str
    at: float
    anchor: str
    row: int = 0
    wide_only: bool = False


class PlotLayout:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        points = [point for series in plot.series for point in self.points(series)]
        marked = [x for marker in plot.markers for x in (marker.x, marker.until)]
        self.x = Scale.over([*plot.x.include, *marked, *(point.x for point in points)])
        heights = [y for point in points for y in (point.y, point.low, point.high)]
        self.y = Scale.over([*plot.y.include, *(level.y for level in plot.levels), *heights], downward=True)
        self.y_labels = [Label(text, at, "end") for at, text in _ticks(plot.y, self.y)]
        self.margin_px = round(_width_px(max((label.text for label in self.y_labels), key=len, default="")))

    @staticmethod
    def points(series: Series) -> list[Point]:
        return [point for point in series.points if math.isfinite(point.x) and math.isfinite(point.y)]

    @staticmethod
    def is_dense(series: Series) -> bool:
        return len(series.points) > _MAX_TOOLTIPS

    def with_tooltips(self, series: Series) -> list[Point]:
        """Of a dense series, an even selection."""
        return self.points(series)[:: math.ceil(len(series.points) / _MAX_TOOLTIPS) or 1]

    def path(self, series: Series) -> str:
        """The line, or the band's outline, in a square of 1,000."""
        corners = [(point.x, point.y) for point in self.points(series)]
        if series.style == "band":
            lows = [(point.x, point.low) for point in series.points if point.low is not None]
            corners = lows + [
                (point.x, point.high) for point in series.points[::-1] if point.high is not None
            ]
        return "".join(f"{'L' if at else 'M'}{self._spot(*corner)}" for at, corner in enumerate(corners))

    def dots_path(self, series: Series) -> str:
        """Strokes of no length, whose round caps are the dots."""
        return "".join(dict.fromkeys(f"M{self._spot(point.x, point.y)}h0" for point in self.points(series)))

    def x_labels(self) -> Iterator[Label]:
        wide = _spaced([_centred(text, at) for at, text in _ticks(self._plot.x, self.x)], _WIDE_PX)
        narrow = _spaced(wide, _NARROW_PX)
        for label in wide:
            yield Label(label.text, label.at, label.anchor, wide_only=label not in narrow)

    def marker_labels(self) -> list[tuple[Marker, Label]]:
        """Each in the first row that has room for it on a phone."""
        placed: list[tuple[Marker, Label]] = []
        for marker in self._plot.markers:
            label = _centred(marker.label, self.x(marker.x))
            taken = {other.row for _, other in placed if _overlap(label, other, _NARROW_PX)}
            if free := [row for row in range(_MAX_LABEL_ROWS) if row not in taken]:
                placed.append((marker, Label(label.text, label.at, label.anchor, free[0])))
        return placed

    def _spot(self, x: float, y: float) -> str:
        return f"{10 * self.x(x):.0f} {10 * self.y(y):.0f}"


def bar_scale(chart: BarChart) -> Scale:
    return Scale.over([0, *(bar.value for bar in chart.bars)])


def _ticks(axis: Axis, scale: Scale) -> list[tuple[float, str]]:
    return [(scale(value), text) for value, text in sorted((axis.labels or scale.ticks()).items())]


def _width_px(text: str) -> float:
    return len(text) * _CHARACTER_PX + _GAP_PX


def _centred(text: str, at: float) -> Label:
    """Unless it would then stick out of a phone's plot."""
    text = text if len(text) <= _MAX_LABEL_CHARACTERS else text[: _MAX_LABEL_CHARACTERS - 1] + "…"
    half = 100 * (_width_px(text) / 2 - 2 * _GAP_PX) / _NARROW_PX
    return Label(text, at, "start" if at < half else "end" if at > 100 - half else "middle")


def _overlap(one: Label, other: Label, plot_px: int) -> bool:
    def ends_px(label: Label) -> tuple[float, float]:
        width = _width_px(label.text)
        left = label.at / 100 * plot_px - width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
        return left, left + width

    lefts, rights = zip(ends_px(one), ends_px(other), strict=True)
    return bool(max(lefts) < min(rights))


def _spaced(labels: Sequence[Label], plot_px: int) -> Sequence[Label]:
    """Every nth, counted from the last, with the least n that keeps them apart."""
    for stride in range(1, len(labels)):
        kept = labels[(len(labels) - 1) % stride :: stride]
        if not any(_overlap(one, other, plot_px) for one, other in pairwise(kept)):
            return kept
    return labels[-1:]
