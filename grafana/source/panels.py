"""The kinds of panel: a figure, a graph and a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import TypeVar, cast

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat
from grafana_foundation_sdk.models.table import Options as TableOptions

from grafana.source.dashboard import DATASOURCE
from rumline_core.model.apdex import RATINGS, SMALL_SAMPLE

_Panel = TypeVar("_Panel", stat.Panel, timeseries.Panel, tables.Panel)


@dataclass(frozen=True)
class Scale:
    """How a value is written and coloured."""

    unit: str  # Grafana's id for it
    decimals: int | None = None
    colour: str = "text"
    steps: tuple[tuple[float, str], ...] = ()  # from each value up, another colour
    highest: float | None = None
    missing: str = "No data"

    def thresholds(self) -> dashboard.ThresholdsConfig:
        steps = [model.Threshold(value, colour) for value, colour in ((None, self.colour), *self.steps)]
        return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


_RATING_COLOURS = {"Excellent": "blue", "Good": "green", "Fair": "yellow", "Poor": "orange"}
# A score is rounded before it is rated, so each colour begins half a hundredth early.
_RATING_STEPS = tuple(((low - 0.5) / 100, _RATING_COLOURS[name]) for name, low in reversed(RATINGS) if low)

APDEX = Scale("none", 2, "red", _RATING_STEPS, highest=1, missing="NS")
SECONDS = Scale("s")
SHARE = Scale("percentunit", 1)
COUNT = Scale("locale", 0)
SAMPLE = Scale("locale", 0, "orange", ((SMALL_SAMPLE, "text"),))


@dataclass(frozen=True)
class Column:
    title: str
    promql: str
    scale: Scale


def figure(title: str, description: str, promql: str, scale: Scale, *, width: int = 4) -> stat.Panel:
    """The value at the end of the time range. It is an instant query, so an old value never stands in."""
    return (
        _scaled(_panel(stat.Panel(), title, description, width, 4), scale)
        .with_target(_query(0, promql).instant())
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.THRESHOLDS))
        .graph_mode(options.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["last"]))
    )


def graph(
    title: str,
    description: str,
    lines: Mapping[str, str],
    scale: Scale,
    *,
    width: int = 12,
    stacked: bool = False,
    colours: Mapping[str, str] | None = None,
) -> timeseries.Panel:
    """`lines` maps a legend, such as `{{stage}}`, to its query."""
    panel = (
        _scaled(_panel(timeseries.Panel(), title, description, width, 8), scale)
        .legend(common.VizLegendOptions().show_legend(True).placement(options.LegendPlacement.BOTTOM))
        .tooltip(
            common.VizTooltipOptions()
            .mode(options.TooltipDisplayMode.MULTI)
            .sort(options.SortOrder.DESCENDING)
        )
        .axis_soft_min(0)
    )
    for index, (legend, promql) in enumerate(lines.items()):
        panel.with_target(_query(index, promql).range().legend_format(legend))
    if scale.highest is not None:
        panel.max(scale.highest)
    if stacked:
        panel.stacking(common.StackingConfig().mode(options.StackingMode.NORMAL)).fill_opacity(70)
    if scale.steps:
        shading = common.GraphThresholdsStyleConfig().mode(options.GraphThresholdsStyleMode.AREA)
        panel.thresholds_style(shading)
    for legend, colour in (colours or {}).items():
        panel.override_by_name(legend, _properties({"color": {"mode": "fixed", "fixedColor": colour}}))
    return panel


def table(
    title: str,
    description: str,
    keys: Sequence[str],
    columns: Sequence[Column],
    *,
    width: int = 24,
    sort_by: str | None = None,
    descending: bool = True,
    link: dashboard.DashboardLink | None = None,
) -> tables.Panel:
    """A row for each value of the labels `keys`, which every column's query must give, and no others."""
    panel = _panel(tables.Panel(), title, description, width, 9)
    titles = {}
    for index, column in enumerate(columns):
        panel.with_target(_query(index, column.promql).instant().format(PromQueryFormat.TABLE))
        panel.override_by_name(column.title, _cell(column.scale))
        titles[f"Value #{ascii_uppercase[index]}" if len(columns) > 1 else "Value"] = column.title
    arrangement = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate([*keys, *titles])},
        "renameByName": titles,
    }
    panel.with_transformation(model.DataTransformerConfig(id_val="merge", options={}))
    panel.with_transformation(model.DataTransformerConfig(id_val="organize", options=arrangement))
    if link:
        target = link.build()
        panel.override_by_name(keys[0], _properties({"links": [{"title": target.title, "url": target.url}]}))
    order = common.TableSortByFieldState().display_name(sort_by or columns[0].title).desc(descending)
    panel.sort_by([order])
    # The SDK adds a footer option that Grafana's schema no longer has.
    cast(TableOptions, panel.build().options).footer = None
    return panel


def _panel(panel: _Panel, title: str, description: str, width: int, height: int) -> _Panel:
    return panel.title(title).description(description).datasource(DATASOURCE).span(width).height(height)


def _scaled(panel: _Panel, scale: Scale) -> _Panel:
    panel.unit(scale.unit).thresholds(scale.thresholds()).no_value(scale.missing)
    return panel if scale.decimals is None else panel.decimals(scale.decimals)


def _query(index: int, promql: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ascii_uppercase[index]).datasource(DATASOURCE).expr(promql)


def _cell(scale: Scale) -> list[model.DynamicConfigValue]:
    properties: dict[str, object] = {"unit": scale.unit, "noValue": scale.missing}
    if scale.decimals is not None:
        properties["decimals"] = scale.decimals
    if scale.steps:
        properties["thresholds"] = scale.thresholds().build()
        properties["color"] = {"mode": "thresholds"}
        properties["custom.cellOptions"] = {"type": "color-text"}
    return _properties(properties)


def _properties(values: Mapping[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(name, value) for name, value in values.items()]
