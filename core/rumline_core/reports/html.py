"""A report as one HTML page that needs no network and no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rumline_core.reports.layout import PlotLayout, bar_scale
from rumline_core.reports.model import Report, as_text
from rumline_core.text import printable


def render_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(as_text=as_text, kind=lambda block: type(block).__name__)
    environment.globals.update(PlotLayout=PlotLayout, bar_scale=bar_scale)
    return environment.get_template("page.html").render(report=report)


def _shown(value: object) -> object:
    """A macro's output is markup, made of values that have passed through here."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
