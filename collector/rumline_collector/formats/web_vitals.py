"""What the recipes of Google's web-vitals library send: one metric, or a list of them."""

from typing import Any

from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.decoding import form_number, form_tags, is_json, read_form, read_json
from rumline_collector.formats.urls import page_origin, page_path
from rumline_core.model.drops import Drop
from rumline_core.model.vitals import NO_PAGE

# `page` is a name that the site chose. A metric may be sent long after the address has changed, so the
# library's own navigationURL goes before an address that was read at sending.
_PAGE_KEYS = ("page", "navigationURL", "page_location", "url", "href")


def read_web_vitals(checks: Checks, query: bytes, body: bytes, headers: Headers) -> tuple[Beacon]:
    parameters = dict(read_form(query))
    if is_json(body):
        document = read_json(body)
    elif body.strip() and b"=" not in body:
        raise UnusableError(Drop.MALFORMED, "the body is neither JSON nor a form")
    else:
        parameters = dict(read_form(body)) | parameters
        document = parameters | {
            key: form_number(parameters[key]) for key in {"value", "age"} & set(parameters)
        }
    if not parameters.get("app"):
        raise UnusableError(Drop.BAD_APP, "app is missing: send to /beacon/web-vitals?app=NAME")
    beacon = checks.beacon(
        parameters["app"],
        parameters.get("release"),
        parameters.get("visit"),
        form_tags(parameters.items()),
        parameters.get("visitor"),
    )
    metrics = document if type(document) is list else [document]
    if not metrics:
        raise UnusableError(Drop.MALFORMED, "the list of metrics is empty")
    checks.add_vitals(beacon, [_as_vital(metric) for metric in metrics], page_origin(headers))
    return (beacon,)


def _as_vital(metric: Any) -> Any:
    if type(metric) is not dict:
        return metric
    get = metric.get
    return {
        "id": get("id"),
        "metric": get("name"),
        "value": get("value"),
        "age": get("age"),
        "name": metric_page(metric),
        "attribution": get("attribution"),
        "navigationType": get("navigationType"),
        "cache": get("cache"),
    }


def metric_page(metric: dict[str, Any]) -> str:
    for page in (*map(metric.get, _PAGE_KEYS), _loaded_url(metric)):
        if type(page) is str and page:
            return page_path(page)
    return NO_PAGE


def _loaded_url(metric: dict[str, Any]) -> Any:
    """Older versions of the library name the page only in the navigation entry, where they give one."""
    attribution, entries = metric.get("attribution"), metric.get("entries")
    for entry in (
        attribution.get("navigationEntry") if type(attribution) is dict else None,
        entries[0] if type(entries) is list and entries else None,
    ):
        if type(entry) is dict and entry.get("entryType") == "navigation":
            return entry.get("name")
    return None
