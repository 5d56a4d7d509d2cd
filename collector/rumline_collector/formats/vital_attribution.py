"""From the `attribution` object of the web-vitals library to attribution entries and phases."""

from typing import Any

from rumline_collector.formats.urls import is_third_party
from rumline_core.model.vitals import PHASES

_ELEMENT_KEYS = ("target", "element", "interactionTarget", "eventTarget", "largestShiftTarget")
# Version 3 of the library has resourceLoadTime.
_PHASE_OF_KEY = {
    "timeToFirstByte": "ttfb",
    "resourceLoadDelay": "load_delay",
    "resourceLoadTime": "load_duration",
    "resourceLoadDuration": "load_duration",
    "elementRenderDelay": "render_delay",
    "inputDelay": "input_delay",
    "processingDuration": "processing",
    "presentationDelay": "presentation",
}


def vital_entries(attribution: dict[str, Any], page_url: str) -> list[dict[str, Any]]:
    """The element, and the image that LCP waited for or the script that held up INP."""
    entries = [
        {"type": "element", "target": attribution[key]} for key in _ELEMENT_KEYS if attribution.get(key)
    ]
    script = _object(attribution.get("longestScript"))
    for kind, url, ms in (
        ("resource", attribution.get("url"), vital_phases("LCP", attribution).get("load_duration")),
        ("script", _object(script.get("entry")).get("sourceURL"), script.get("intersectingDuration")),
    ):
        if url and type(url) is str and ms is not None:
            entries.append(
                {"type": kind, "target": url, "ms": ms, "third_party": is_third_party(url, page_url)}
            )
    return entries


def vital_phases(metric: str, attribution: dict[str, Any]) -> dict[str, Any]:
    wanted = PHASES.get(metric, ())
    return {
        phase: attribution[key]
        for key, phase in _PHASE_OF_KEY.items()
        if phase in wanted and key in attribution
    }


def _object(value: Any) -> dict[str, Any]:
    return value if type(value) is dict else {}
