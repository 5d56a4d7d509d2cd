"""From a Faro payload to parts."""

from rumline_collector.formats.attribution import trace_id
from rumline_collector.formats.beacon import Beacon, Headers, Replies, Reply
from rumline_collector.formats.decoding import read_json
from rumline_collector.formats.faro.payload import (
    Item,
    Meta,
    Navigation,
    Payload,
    Resource,
    RouteChange,
    TracedRequest,
    UserAction,
    VitalContext,
)
from rumline_collector.formats.sdk import (
    MAX_ITEMS,
    SdkChecks,
    Source,
    entry_navigation,
    is_server_error,
    parsed,
    sender_key,
)
from rumline_collector.formats.sdk_versions import FARO
from rumline_collector.formats.urls import page_path
from rumline_collector.joining.faro import (
    FaroException,
    FaroNavigation,
    FaroRequest,
    FaroTransition,
    FaroVital,
)
from rumline_collector.joining.parts import Part, part_key
from rumline_core.model.drops import Drop
from rumline_core.model.vitals import VITALS

# Faro's names for the keys of web-vitals' attribution.
_ATTRIBUTION_KEYS = {
    "element": "target",
    "interaction_target": "target",
    "largest_shift_target": "target",
    "resource_url": "url",
}
_PHASE_KEYS = {
    "time_to_first_byte": "timeToFirstByte",
    "resource_load_delay": "resourceLoadDelay",
    "resource_load_duration": "resourceLoadDuration",
    "element_render_delay": "elementRenderDelay",
    "input_delay": "inputDelay",
    "processing_duration": "processingDuration",
    "presentation_delay": "presentationDelay",
}
_QUIET_MS = 100  # Faro reports a navigation when the page has been still for this long


class FaroReplies(Replies):
    success = Reply(202)


def read_faro(checks: SdkChecks, query: bytes, body: bytes, headers: Headers) -> list[Beacon]:
    payload = parsed(Payload, read_json(body), "Faro's payload")
    reader = _Reader(checks, query, payload.meta, headers)
    source = reader.source
    items = [
        (read, item)
        for read, sent in (
            (reader.measurement, payload.measurements),
            (reader.event, payload.events),
            (reader.exception, payload.exceptions),
            (lambda _: None, payload.logs),
        )
        for item in sent or ()
    ]
    if len(items) > MAX_ITEMS:
        source.beacon.drop(Drop.TOO_MANY_EVENTS, len(items) - MAX_ITEMS)
    for read, sent in items[:MAX_ITEMS]:
        with source.item():
            item = parsed(Item, sent, "an item")
            source.saw(item.at_ms)
            if part := read(item):
                source.add(part, item.context | item.attributes)
            else:
                source.beacon.drop(Drop.IGNORED)
    return list(source.beacons(source.newest_at_ms))


class _Reader:
    """Each method gives the part that an item is, or None for one that is ignored."""

    def __init__(self, checks: SdkChecks, query: bytes, meta: Meta, headers: Headers) -> None:
        attributes = {"environment": meta.app.environment, "view": meta.view.name}
        for context in (meta.user, meta.session, meta.page):
            attributes |= context.attributes or {}
        self.source = Source(checks, query, meta.app.name, meta.app.version or meta.app.release, attributes)
        self.source.check_version(FARO, meta.sdk.version)
        self._checks = checks
        self._page_url = meta.page.url if type(meta.page.url) is str else ""
        self._has_session = type(meta.session.id) is str
        app = self.source.app
        self._key = part_key("faro", app, meta.session.id if self._has_session else sender_key(app, headers))

    def measurement(self, item: Item) -> Part | None:
        metric = next((metric for metric in VITALS if metric.lower() in item.values), None)
        if item.type != "web-vitals" or metric is None:
            return None
        context, given = parsed(VitalContext, item.context, "a vital's context"), item.values | item.context
        attribution = {name: given[key] for key, name in _ATTRIBUTION_KEYS.items() if key in given}
        if _PHASE_KEYS.keys() & given.keys():
            # Faro leaves out a phase that took no time, such as the download of a text.
            attribution |= {name: given.get(key, 0) for key, name in _PHASE_KEYS.items()}
        attribution["longestScript"] = {
            "entry": {"sourceURL": given.get("longest_script_source_url")},
            "intersectingDuration": given.get("longest_script_intersecting_duration"),
        }
        fields = {
            "id": item.context.get("id"),
            "metric": metric,
            "value": item.values[metric.lower()],
            "name": page_path(self._page_url) or None,
            "attribution": attribution,
            "navigationType": context.navigation_type,
        }
        row = self._checks.vital(self.source.beacon, fields, self._page_url)
        ttfb_ms = item.values.get("time_to_first_byte", item.values.get("ttfb"))
        return FaroVital(
            key=self._key,
            row=row,
            reported_at_ms=item.at_ms,
            navigation_id=context.navigation_entry_id,
            ttfb_ms=ttfb_ms if type(ttfb_ms) in (int, float) else None,
            of_first_load=context.navigation_type not in ("back-forward-cache", "soft-navigation"),
        )

    def exception(self, item: Item) -> Part | None:
        uncaught = not (type(item.value) is str and item.value.startswith("console.error"))
        return FaroException(self._key, item.action.parent_id) if uncaught and item.action.parent_id else None

    def event(self, item: Item) -> Part | None:
        match item.name:
            case "faro.performance.navigation":
                return self._navigation(item)
            case "faro.user.action":
                return self._user_action(item)
            case "faro.navigation":
                return self._route_change(item)
            # With no session, a request that names no action could be another user's.
            case "faro.performance.resource" if self._has_session or item.action.parent_id:
                return self._resource(item)
            case "faro.tracing.fetch" | "faro.tracing.xml-http-request" if (
                self._has_session or item.action.parent_id
            ):
                return self._traced_request(item)
        return None

    def _navigation(self, item: Item) -> Part:
        timing = parsed(Navigation, item.attributes, item.name)
        self.source.saw(item.at_ms + timing.duration)
        # The times of a page that was prerendered and opened after its first byte are not the user's wait.
        waited = timing.ttfb > 0 or not timing.request_time
        phases = {
            "redirect": timing.redirect_time,
            "dns": timing.dns_lookup_time,
            "connect": timing.tcp_handshake_time,
            "server": timing.request_time,
        }
        return FaroNavigation(
            key=self._key,
            id=timing.faro_navigation_id,
            previous_id=timing.faro_previous_navigation_id,
            page=self._checks.page(self.source.app, timing.name),
            started_at_ms=item.at_ms,
            ttfb_ms=timing.ttfb,
            dom_loading_ms=timing.dom_loading_ms if waited else 0,
            network=self.source.network(phases, timing.dom_loading_ms or 0) if waited else {},
            failed=is_server_error(timing.response_status),
            trace=self._trace(item),
            navigation=entry_navigation(timing.type),
        )

    def _user_action(self, item: Item) -> Part:
        action = parsed(UserAction, item.attributes, item.name)
        name = self._checks.title(self.source.app, action.user_action_name)
        ended_at_ms = item.at_ms + action.user_action_duration
        self.source.saw(ended_at_ms)
        return FaroTransition(
            self._key, item.at_ms, ended_at_ms, item.action.id or self._id(item), name, is_action=True
        )

    def _route_change(self, item: Item) -> Part:
        change = parsed(RouteChange, item.attributes, item.name)
        name, ended_at_ms = self._checks.page(self.source.app, change.to_url), item.at_ms - _QUIET_MS
        return FaroTransition(
            self._key, ended_at_ms - change.duration, ended_at_ms, self._id(item), name, is_action=False
        )

    def _resource(self, item: Item) -> Part | None:
        timing = parsed(Resource, item.attributes, item.name)
        if timing.initiator_type not in ("fetch", "xmlhttprequest"):
            return None
        # A status of 0 here may only mean that another origin hides it.
        request = self.source.request(timing.name, self._page_url, timing.response_status, errored=False)
        interval = (self._key, item.at_ms, item.at_ms + timing.duration)
        return FaroRequest(*interval, *request, item.action.parent_id, self._trace(item), traced=False)

    def _traced_request(self, item: Item) -> Part:
        duration_ms = parsed(TracedRequest, item.attributes, item.name).duration_ns / 1e6
        request = self.source.http_request(item.attributes, self._page_url)
        interval = (self._key, item.at_ms - duration_ms, item.at_ms)
        return FaroRequest(*interval, *request, item.action.parent_id, self._trace(item), traced=True)

    def _trace(self, item: Item) -> str:
        return trace_id(self.source.beacon, item.trace.get("trace_id", ""))

    def _id(self, item: Item) -> str:
        """For an item with none of its own: the same each time that it is sent."""
        return f"{part_key(self._key, item.name, item.at_ms):x}"
