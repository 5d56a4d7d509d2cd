"""The flat form: one event as the fields of a query string or form."""

import math
from typing import Any

from rumline_collector.formats.beacon import UnusableError
from rumline_collector.formats.decoding import TAG_PREFIX, form_json, form_number, form_tags, read_form
from rumline_core.model.drops import Drop
from rumline_core.text import quoted

_TEXTS = ("app", "release", "id", "name", "kind", "outcome")
_NUMBERS = ("v", "age", "total")
# With a duration for a value these are stages, as any other key is.
_TEXTS_OR_STAGES = ("visit", "visitor", "trace", "attribution", "end", "navigation", "cache")
_NETWORK_PREFIX = "network."
# Any key may be a stage, so a number this many times the total is taken for something else, such as an id.
_MAX_STAGE_TO_TOTAL = 10


def from_flat(query: bytes, body: bytes) -> tuple[dict[str, Any], int]:
    """The beacon in the form of version 1, and the number of stages that were left out as too long."""
    if body.strip() and b"=" not in body:
        raise UnusableError(Drop.MALFORMED, "the body is neither a JSON object nor a form")
    pairs = read_form(query) + read_form(body)
    if not pairs:
        raise UnusableError(Drop.MALFORMED, "the request is empty: send JSON, or app, name and total")
    fields: dict[str, Any] = {}
    stages: dict[str, Any] = {}
    network: dict[str, Any] = {}
    for key, text in pairs:
        if not text or key.startswith(TAG_PREFIX):
            continue
        if key in _TEXTS or key in _NUMBERS:
            value = text if key in _TEXTS else form_number(text)
            if fields.setdefault(key, value) != value:
                raise UnusableError(Drop.MALFORMED, f"{quoted(key)} is given twice")
        elif key.startswith(_NETWORK_PREFIX):
            network[key.removeprefix(_NETWORK_PREFIX)] = form_number(text)
        else:
            stages[key] = _accumulated(stages.get(key, 0.0), form_number(text))

    total = fields.get("total")
    max_ms = _MAX_STAGE_TO_TOTAL * total if isinstance(total, float) and total >= 0 else math.inf
    texts = dict(pairs)
    for key in _TEXTS_OR_STAGES:
        if isinstance(value := stages.get(key, 0), str) or value > max_ms:
            del stages[key]
            fields[key] = form_json(texts[key]) if key == "attribution" else texts[key]
    kept = {key: ms for key, ms in stages.items() if isinstance(ms, str) or ms <= max_ms}
    event = fields | {"stages": kept, "network": network}
    return fields | {"tags": form_tags(pairs), "events": [event]}, len(stages) - len(kept)


def _accumulated(*durations: float | str) -> float | str:
    """A repeated stage adds up. A bad part is kept as it is, for the checks to refuse."""
    total = 0.0
    for duration in durations:
        if isinstance(duration, str) or duration < 0:
            return duration
        total += duration
    return total
