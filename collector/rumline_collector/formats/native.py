"""Rumline's own beacon, version 1: JSON, or the flat form of one event."""

from typing import Any

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.decoding import form_number, is_json, read_form, read_json
from rumline_core.model.drops import Drop
from rumline_core.text import quoted

VERSION = 1

_DROPPED_IN_BROWSER = (Drop.HIDDEN, Drop.CLOCK, Drop.OVERFLOW, Drop.UNMEASURED, Drop.DIALOG, Drop.NO_PAINT)
_MOST_DROPPED_IN_BROWSER = 10_000
_FLAT_TEXTS = ("app", "release", "id", "name", "kind", "outcome")
_FLAT_NUMBERS = ("v", "age", "total")
_FLAT_NETWORK = "network."


def read_native(checks: Checks, query: bytes, body: bytes) -> Beacon:
    document = read_json(body) if body[:1] == b"{" or is_json(body) else _from_flat(query, body)
    if type(document) is not dict:
        raise UnusableError(Drop.MALFORMED, "a beacon must be a JSON object with app and events")
    version = document.get("v")
    if version != VERSION and version is not None:
        raise UnusableError(Drop.UNSUPPORTED_VERSION, f"v must be {VERSION}")
    beacon = checks.beacon(document.get("app"), document.get("release"))

    events = document.get("events")
    if "dropped" in document:
        _count_dropped_in_browser(beacon, document["dropped"])
    if "vitals" in document and document["vitals"] is not None:
        if type(document["vitals"]) is list:
            checks.add_vitals(beacon, document["vitals"])
        else:
            beacon.drop(Drop.MALFORMED, cause="vitals must be a list")
        events = [] if events is None else events
    if type(events) is not list or not (events or beacon.dropped or beacon.vitals):
        raise UnusableError(Drop.MALFORMED, "events must be a list of at least one event")
    if len(events) > checks.most_events:
        beacon.drop(Drop.TOO_MANY_EVENTS, len(events) - checks.most_events)
        del events[checks.most_events :]
    for fields in events:
        try:
            beacon.events.append(checks.event(beacon, fields))
            if "route" in fields:
                beacon.route_changes += fields["route"] is True
        except UnusableError as error:
            beacon.drop(error.reason, cause=error.cause)
    return beacon


def _count_dropped_in_browser(beacon: Beacon, counts: Any) -> None:
    for reason in _DROPPED_IN_BROWSER if type(counts) is dict else ():
        count = counts.get(reason)
        if type(count) is int and 0 < count <= _MOST_DROPPED_IN_BROWSER:
            beacon.drop(reason, count)


def _from_flat(query: bytes, body: bytes) -> dict[str, Any]:
    if body.strip() and b"=" not in body:
        raise UnusableError(Drop.MALFORMED, "the body is neither a JSON object nor a form")
    pairs = read_form(query) + read_form(body)
    if not pairs:
        raise UnusableError(Drop.MALFORMED, "the request is empty: send JSON, or app, name and total")
    fields: dict[str, Any] = {}
    stages: dict[str, Any] = {}
    network: dict[str, Any] = {}
    for key, text in pairs:
        if not text:
            continue
        if key in _FLAT_TEXTS or key in _FLAT_NUMBERS:
            value = text if key in _FLAT_TEXTS else form_number(text)
            if fields.setdefault(key, value) != value:
                raise UnusableError(Drop.MALFORMED, f"{quoted(key)} is given twice")
        elif key.startswith(_FLAT_NETWORK):
            network[key.removeprefix(_FLAT_NETWORK)] = form_number(text)
        else:
            stages[key] = _accumulated(stages.get(key, 0.0), form_number(text))
    return fields | {"events": [fields | {"stages": stages, "network": network}]}


def _accumulated(*durations: float | str) -> float | str:
    """A repeated stage adds up. A bad part is kept as it is, for the checks to refuse."""
    total = 0.0
    for duration in durations:
        if isinstance(duration, str) or duration < 0:
            return duration
        total += duration
    return total
