"""A report as one HTML page that needs no network."""

import html
from collections.abc import Iterable
from importlib.resources import files

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rumline_core.reports.layout import PlotLayout, bar_scale
from rumline_core.reports.model import Block, Chart, Details, Report, as_text
from rumline_core.text import printable

# Legible on both backgrounds, and apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#3b82d6", "#e08a1e", "#2a9d78", "#d9484f", "#9a6fd0", "#8a919c"


def chart_text(text: str) -> str:
    """Users' text for a chart's label or hover text, where Plotly would read tags and templates."""
    return html.escape(printable(text), quote=False).replace("%{", "%&#123;")


def render_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(as_text=as_text, plotly=_figure, kind=lambda block: type(block).__name__)
    environment.globals.update(PlotLayout=PlotLayout, bar_scale=bar_scale)
    template = environment.get_template("page.html")
    library = _chart_library() if _has_chart(report.blocks) else None
    return template.render(report=report, library=library, colours=[BLUE, ORANGE, GREEN, RED, PURPLE, GREY])


def _shown(value: object) -> object:
    """A macro's output is markup, made of values that have passed through here."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _figure(chart: Chart) -> str:
    figure = {"data": list(chart.traces), "layout": chart.layout}
    return orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY, default=_as_list).decode()


def _as_list(values: object) -> object:
    """orjson takes only contiguous arrays by itself."""
    if hasattr(values, "tolist"):
        return values.tolist()
    raise TypeError(type(values))


def _has_chart(blocks: Iterable[Block]) -> bool:
    return any(
        isinstance(block, Chart) or (isinstance(block, Details) and _has_chart(block.blocks))
        for block in blocks
    )


def _chart_library() -> Markup:
    return Markup(files("plotly").joinpath("package_data", "plotly.min.js").read_text("utf-8"))
