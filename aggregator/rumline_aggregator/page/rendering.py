"""From a template and its values to a response."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.answers.comparison_text import finding_detail
from rumline_aggregator.page.assets import asset_url, unwanted_style_ids
from rumline_aggregator.page.colours import FRONT_END_COLOUR, NETWORK_COLOURS, stage_colour
from rumline_aggregator.page.view import WINDOWS, PageRequest, Values, View
from rumline_aggregator.query.targets import HOST, NETWORK_STAGE
from rumline_core.clock import format_time
from rumline_core.model.dimensions import AUDIENCES, DIMENSIONS, OTHER
from rumline_core.model.vitals import CORE_VITALS, DEVICE_TITLES, VITALS, phase_title
from rumline_core.reports import numbers
from rumline_core.script_tag import script_tag
from rumline_core.text import printable

# The chart library adds empty style elements and fills them from script. The hash is that of no text.
_POLICY = (
    "default-src 'none'; script-src 'self'; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def render(
    template: str, page: PageRequest, views: Sequence[View], values: Values, status: int = 200
) -> Response:
    frame = {"page": page, "views": {view.path: view for view in views}}
    html = _TEMPLATES.get_template(template).render({**values, **frame})
    return HTMLResponse(html, status, _HEADERS | ({"retry-after": "5"} if status == 503 else {}))


def _unbroken(text: str) -> str:
    """A number stays on one line with its unit."""
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _time(time: int | str) -> Markup:
    """In UTC, which page.js turns into the reader's time zone."""
    instant = time if isinstance(time, str) else format_time(time)
    return Markup('<time datetime="{}">{} UTC</time>').format(instant, numbers.moment(time))


def undated(finding: Finding) -> Finding:
    """Its sentence would give a time in UTC, beside the same time on the reader's clock."""
    return replace(finding, since_ms=None)


def _shown(value: object) -> object:
    """Escaping stops markup, but not the characters that reorder a line."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = Environment(
    loader=PackageLoader("rumline_aggregator.page"),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "number": numbers.number,
    "counted": numbers.counted,
    "signed": numbers.signed,
    "signed_percent": numbers.signed_percent,
    "moment": numbers.moment,
    "time": _time,
    "undated": undated,
    "total_time": lambda total_ms: _unbroken(numbers.total_time(total_ms)),
    "phase_title": phase_title,
    "percent": partial(numbers.percent, digits=1),
    "ms": lambda value: _unbroken(numbers.milliseconds(value)),
    "span": lambda span_ms: _unbroken(numbers.duration(span_ms)),
}
_TEMPLATES.globals |= {
    "asset": asset_url,
    "finding_detail": finding_detail,
    "script_tag": script_tag,
    "unwanted_style_ids": unwanted_style_ids,
    "WINDOWS": WINDOWS,
    "DEVICE_TITLES": DEVICE_TITLES,
    "HOST": HOST,
    "NETWORK_STAGE": NETWORK_STAGE,
    "OTHER": OTHER,
    "VITALS": VITALS,
    "CORE_VITALS": CORE_VITALS,
    "DIMENSIONS": DIMENSIONS,
    "AUDIENCES": AUDIENCES,
    "MISSING": numbers.MISSING,
    "stage_colour": stage_colour,
    "NETWORK_COLOURS": NETWORK_COLOURS,
    "FRONT_END_COLOUR": FRONT_END_COLOUR,
}
