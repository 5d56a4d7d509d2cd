"""The charts of a report, as plain data. Only the HTML page shows them. Every string is plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Colour = Literal["blue", "orange", "green", "red", "purple", "grey"]


@dataclass(frozen=True)
class Point:
    """`low` and `high` are the ends of an error bar. A point that is not finite is left out."""

    x: float
    y: float
    tooltip: str = ""
    low: float | None = None
    high: float | None = None
    shape: Literal["dot", "diamond"] = "dot"
    hollow: bool = False


@dataclass(frozen=True)
class Series:
    """Those with a name are listed in the legend. A band fills from the points' `low` to their `high`."""

    points: Sequence[Point]
    name: str = ""
    colour: Colour = "blue"
    style: Literal["dots", "line", "dots-and-line", "band"] = "dots"


@dataclass(frozen=True)
class Level:
    """A dashed horizontal line, such as a tolerance."""

    y: float
    name: str = ""
    colour: Colour = "grey"


@dataclass(frozen=True)
class Marker:
    """A vertical line under a label, shaded up to `until`. Where labels crowd, the first ones are shown."""

    x: float
    label: str
    colour: Colour = "red"
    tooltip: str = ""
    until: float | None = None
    dotted: bool = False


@dataclass(frozen=True)
class Axis:
    """It spans the data and `include`. Of `labels`, by position, as many are shown as fit."""

    title: str = ""
    labels: Mapping[float, str] = field(default_factory=dict)
    include: Sequence[float] = ()


@dataclass(frozen=True)
class Plot:
    title: str
    series: Sequence[Series]
    x: Axis = Axis()
    y: Axis = Axis()
    levels: Sequence[Level] = ()
    markers: Sequence[Marker] = ()
    caption: str = ""
    height_px: int = 200


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str  # the value, as it is written beside the bar
    colour: Colour = "blue"


@dataclass(frozen=True)
class BarChart:
    """Horizontal bars, to the left and right of zero."""

    title: str
    bars: Sequence[Bar]
    caption: str = ""


@dataclass(frozen=True)
class Heatmap:
    """Each row has a value from 0 (blue) to 1 (red), or None, for each column. A cell takes 50 bytes."""

    title: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[float | None]]
    caption: str = ""
