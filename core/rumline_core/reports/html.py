"""A report as one HTML page that needs no network."""

import html
from collections.abc import Iterable
from importlib.resources import files

import orjson
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from rumline_core.reports.model import Block, Chart, Details, Report, as_text
from rumline_core.text import printable

# Legible on both backgrounds, and apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#3b82d6", "#e08a1e", "#2a9d78", "#d9484f", "#9a6fd0", "#8a919c"


def chart_text(text: str) -> str:
    """Users' text for a chart's label or hover text, where Plotly would read tags and templates."""
    return html.escape(printable(text), quote=False).replace("%{", "%&#123;")


def render_html(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        printable=printable, as_text=as_text, figure=_figure, kind=lambda block: type(block).__name__
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    library = _chart_library() if _has_chart(report.blocks) else None
    return template.render(report=report, library=library, colours=[BLUE, ORANGE, GREEN, RED, PURPLE, GREY])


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
