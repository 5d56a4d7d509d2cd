"""From a template and its values to a response."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from rumline_aggregator.page.assets import asset_url, unwanted_style_ids
from rumline_aggregator.page.view import WINDOWS, Values, View, Visit
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, format_time
from rumline_core.model.dimensions import OTHER
from rumline_core.reports.numbers import MISSING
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
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def render(template: str, visit: Visit, views: Sequence[View], values: Values, status: int = 200) -> Response:
    frame = {"visit": visit, "views": {view.path: view for view in views}}
    html = _TEMPLATES.get_template(template).render({**values, **frame})
    return HTMLResponse(html, status, _HEADERS | ({"retry-after": "5"} if status == 503 else {}))


def _number(value: float | None) -> str:
    return MISSING if value is None else f"{round(value):,}"


def _ms(value: float | None) -> str:
    return MISSING if value is None else f"{round(value):,}\N{NO-BREAK SPACE}ms"


def _percent(share: float | None) -> str:
    """A share is never rounded to none or to all."""
    if share is None:
        return MISSING
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.{0 if share in (0, 1) else 1}%}"


def _moment(time: int | str) -> str:
    """Milliseconds, or a time as the API spells it."""
    return (time if isinstance(time, str) else format_time(time))[:19].replace("T", " ")


def _span(span_ms: int) -> str:
    units = {"d": DAY_MS, "h": HOUR_MS, "min": MINUTE_MS}
    unit = next((unit for unit, ms in units.items() if span_ms >= 2 * ms), "s")
    return f"{max(0, span_ms) // units.get(unit, SECOND_MS)}\N{NO-BREAK SPACE}{unit}"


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
_TEMPLATES.filters |= {"number": _number, "ms": _ms, "percent": _percent, "moment": _moment, "span": _span}
_TEMPLATES.globals |= {
    "asset": asset_url,
    "unwanted_style_ids": unwanted_style_ids,
    "WINDOWS": WINDOWS,
    "OTHER": OTHER,
    "MISSING": MISSING,
}
