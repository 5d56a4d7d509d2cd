"""Rumline's own beacon, version 1: JSON, or the flat form of one event."""

from typing import Any, TypeGuard

from rumline_collector.counters import MEASURED, UNMEASURED
from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.decoding import is_json, read_json
from rumline_collector.formats.flat import from_flat
from rumline_collector.formats.urls import page_origin
from rumline_core.model.drops import Drop

VERSION = 1

_DROPPED_IN_BROWSER = (Drop.HIDDEN, Drop.CLOCK, Drop.OVERFLOW, Drop.DIALOG, Drop.NO_PAINT)
_MAX_DROPPED_IN_BROWSER = 10_000


def read_native(checks: Checks, query: bytes, body: bytes, headers: Headers) -> tuple[Beacon]:
    if body[:1] == b"{" or is_json(body):
        document, bad_stages = read_json(body), 0
    else:
        document, bad_stages = from_flat(query, body)
    if type(document) is not dict:
        raise UnusableError(Drop.MALFORMED, "a beacon must be a JSON object with app and events")
    version = document.get("v")
    if version != VERSION and version is not None:
        raise UnusableError(Drop.UNSUPPORTED_VERSION, f"v must be {VERSION}")
    get = document.get
    beacon = checks.beacon(get("app"), get("release"), get("visit"), get("tags"), get("visitor"))
    if bad_stages:
        beacon.drop(Drop.BAD_STAGE, bad_stages)

    events = get("events")
    if "dropped" in document:
        _count_dropped_in_browser(beacon, document["dropped"])
    if "unmeasured" in document:
        _count_unmeasured(beacon, document["unmeasured"])
    if "vitals" in document and document["vitals"] is not None:
        if type(document["vitals"]) is list:
            checks.add_vitals(beacon, document["vitals"], page_origin(headers))
        else:
            beacon.drop(Drop.MALFORMED, cause="vitals must be a list")
        events = [] if events is None else events
    if type(events) is not list or not (events or beacon.dropped or beacon.vitals):
        raise UnusableError(Drop.MALFORMED, "events must be a list of at least one event")
    if len(events) > checks.max_events:
        beacon.drop(Drop.TOO_MANY_EVENTS, len(events) - checks.max_events)
        del events[checks.max_events :]
    for fields in events:
        try:
            beacon.events.append(event := checks.event(beacon, fields))
            if event[1] != "transition" or fields.get("route") is True:
                beacon.waits.append((MEASURED[event[1]], 1))
        except UnusableError as error:
            beacon.drop(error.reason, cause=error.cause)
    return (beacon,)


def _count_dropped_in_browser(beacon: Beacon, counts: Any) -> None:
    if type(counts) is dict:
        for reason in _DROPPED_IN_BROWSER:
            if _is_count(count := counts.get(reason)):
                beacon.drop(reason, count)
        _count_unmeasured(beacon, {"transition": counts.get(Drop.UNMEASURED)})


def _count_unmeasured(beacon: Beacon, by_kind: Any) -> None:
    for kind, column in UNMEASURED.items() if type(by_kind) is dict else ():
        if _is_count(count := by_kind.get(kind)):
            beacon.drop(Drop.UNMEASURED, count)
            beacon.waits.append((column, count))


def _is_count(value: Any) -> TypeGuard[int]:
    return type(value) is int and 0 < value <= _MAX_DROPPED_IN_BROWSER
