"""From the resources of an OTLP request to beacons. Only those of browsers are read."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.otlp.messages import ResourceItems
from rumline_collector.formats.sdk import MAX_ITEMS, Attributes, SdkChecks, Source
from rumline_collector.formats.sdk_versions import BROWSER_INSTRUMENTATION, OPENTELEMETRY
from rumline_core.model.drops import Drop

BACK_END = "Rumline takes only what browsers send"

# Takes a source, its resource's attributes, and its items, each with the name of its scope.
ReadItems = Callable[[Source, Attributes, list[tuple[str, Any]]], None]


def read_beacons(
    checks: SdkChecks, query: bytes, resources: Sequence[ResourceItems], read: ReadItems
) -> list[Beacon]:
    sources = []
    unread = Beacon("", "")  # counts what belongs to no app
    room = MAX_ITEMS
    for resource in resources:
        count = sum(len(scope.items) for scope in resource.scopes)
        if not count:
            continue
        attributes = resource.resource.values
        try:
            source = _source(checks, query, attributes)
        except UnusableError as error:
            unread.drop(error.reason, count, error.cause)
            continue
        source.check_version(OPENTELEMETRY, attributes.get("telemetry.sdk.version"))
        for scope in resource.scopes:
            if scope.scope.name.startswith("@opentelemetry/browser-instrumentation"):
                source.check_version(BROWSER_INSTRUMENTATION, scope.scope.version)
        if count > room:
            source.beacon.drop(Drop.TOO_MANY_EVENTS, count - room, f"a request may hold {MAX_ITEMS} items")
        items = ((scope.scope.name, item) for scope in resource.scopes for item in scope.items)
        read(source, attributes, list(islice(items, room)))
        room = max(0, room - count)
        sources.append(source)
    sent_at_ms = max((source.newest_at_ms for source in sources), default=0)
    beacons = [beacon for source in sources for beacon in source.beacons(sent_at_ms)]
    return [*beacons, unread] if unread.dropped else beacons


def _source(checks: SdkChecks, query: bytes, attributes: Attributes) -> Source:
    # A page that sets its own resource leaves the language out.
    if attributes.get("telemetry.sdk.language", "webjs") != "webjs" or "process.pid" in attributes:
        raise UnusableError(Drop.IGNORED, BACK_END)
    app = attributes.get("service.name")
    if type(app) is str and app.startswith("unknown_service"):
        app = None
    return Source(checks, query, app, attributes.get("service.version"), attributes)
