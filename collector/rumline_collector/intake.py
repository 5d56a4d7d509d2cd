"""A beacon's way from the request to the spool.

This is plain ASGI: Starlette's request and response objects would cost a third of each beacon's time. Most
beacons arrive in one piece, and the HTTP protocol hands those to `answer` with no task at all.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from time import time_ns

from starlette.types import Receive, Scope, Send

from rumline_collector.agents import AGENT_BYTES, Agents
from rumline_collector.apps import Apps
from rumline_collector.counters import (
    ACCEPTED,
    BEACONS,
    DROPS,
    EARLIEST_NS,
    SPOOLED_PARTS,
    SharedCounters,
)
from rumline_collector.formats.beacon import NATIVE_REPLIES, Beacon, Format, Headers, Reply, UnusableError
from rumline_collector.formats.decoding import decompress
from rumline_collector.notices import Notices
from rumline_collector.records import events_record, parts_record, vitals_record
from rumline_collector.sdk_turns import SdkTurns
from rumline_collector.senders import Sender, Senders
from rumline_collector.tags import Tags
from rumline_collector.visitors import Visitors
from rumline_collector.writer import SpoolWriter, explain_refusal
from rumline_core.clock import now_ms
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings
from rumline_core.text import quoted

ReplyHeaders = list[tuple[bytes, bytes]]

_STATUSES = {
    Drop.APP_NOT_ALLOWED: 403,
    Drop.ORIGIN_NOT_ALLOWED: 403,
    Drop.TOO_MANY_APPS: 403,
    Drop.SLOW_BODY: 408,
    Drop.TOO_LARGE: 413,
    Drop.RATE_LIMITED: 429,
    Drop.SPOOL_FULL: 503,
}
_RETRY_AFTER_S = {429: b"1", 503: b"5"}
_UNKNOWN_PROXY = (
    "Beacons were refused because a proxy's visitors all share its rate limit. List the proxy's addresses in "
    "trusted_proxies, and name the header that it sends in address_header."
)
_NO_TAGS: dict[str, str] = {}
_NOT_CACHED = (b"cache-control", b"no-store")
# sendBeacon always sends credentials, and a wildcard origin fails its preflight. No cookie is ever read.
_WITH_CREDENTIALS = (b"access-control-allow-credentials", b"true")


class Intake:
    def __init__(
        self, settings: Settings, spool: SpoolWriter, shared: SharedCounters, worker: int, rate_key: bytes
    ) -> None:
        self._spool = spool
        self._counters = shared.row(worker)
        self._from_parent = shared.parent
        self._senders = Senders(settings, shared, rate_key)
        self._agents = Agents(settings.keep_bots)
        self._sdk_turns = SdkTurns(shared)
        self._visitors = Visitors(shared)
        self._notices = Notices(shared, worker)
        self._apps = Apps(settings, self._notices)
        self._tags = Tags(settings, self._notices)

    def report(self) -> None:
        """Call this every second or so. It tells the parent and the other workers what this one has seen."""
        time_ms = now_ms()
        self._notices.replace("addresses", self._visitors.review(time_ms), time_ms)
        self._notices.publish(time_ms)
        with suppress(OSError):  # a full disk is told by the spool
            for places in (self._apps.places, *self._tags.key_places.values()):
                places.save(time_ms)

    def answer(self, form: Format, scope: Scope, query: bytes, body: bytes) -> tuple[Reply, ReplyHeaders]:
        """For a POST that has arrived whole, in a format that takes no turns."""
        headers = dict(scope["headers"])
        reply_headers = _cors_headers(headers)
        try:
            sender, address = self._admit(scope, headers)
            beacons = _read(form, query, body, headers)
        except UnusableError as error:
            return self._refuse(form, error, (), headers), reply_headers
        return self._take(form, beacons, headers, sender, address, reply_headers), reply_headers

    async def __call__(self, form: Format, scope: Scope, receive: Receive, send: Send) -> None:
        """For any request."""
        headers = dict(scope["headers"])
        reply_headers = _cors_headers(headers)
        method = scope["method"]
        if method != "POST":
            if method not in form.methods:
                await _send(_reply_to_other_method(form, method, headers, reply_headers), reply_headers, send)
                return
            reply_headers.append(_NOT_CACHED)
        try:
            sender, address = self._admit(scope, headers)
            length = headers.get(b"content-length", b"")
            if length.isdigit() and float(length) > form.max_bytes:
                raise _too_large(form.max_bytes)
            body = await _receive_body(receive, form.max_bytes)
            async with self._sdk_turns.turn() if form.takes_turns else nullcontext():
                beacons = _read(form, scope["query_string"], body, headers)
        except UnusableError as error:
            reply = self._refuse(form, error, (), headers)
        else:
            reply = self._take(form, beacons, headers, sender, address, reply_headers)
        await _send(reply, reply_headers, send)

    def _admit(self, scope: Scope, headers: Headers) -> tuple[Sender, str]:
        """Who sent it, and the address by which its visitor is known."""
        self._counters[BEACONS] += 1
        peer, header_list = client[0] if (client := scope["client"]) else "::1", scope["headers"]
        sender = self._senders.admit(peer, header_list, time_ns() // 10**9)
        if sender is None:
            raise self._rate_limited(peer, header_list, headers)
        return sender, self._senders.client_address(peer, header_list, headers)

    def _take(
        self,
        form: Format,
        beacons: Sequence[Beacon],
        headers: Headers,
        sender: Sender,
        address: str,
        reply_headers: ReplyHeaders,
    ) -> Reply:
        try:
            self._spool_beacons(beacons, headers, sender, address)
        except UnusableError as error:
            return self._refuse(form, error, beacons, headers)
        if form.replies is NATIVE_REPLIES and len(beacons) == 1 and not beacons[0].dropped:
            return NATIVE_REPLIES.success  # the usual case, without the cost of two more calls
        if dropped := self._count_drops(beacons):
            reply_headers.append((b"rumline-dropped", dropped))
        return form.replies.accepted(beacons, headers)

    def _refuse(
        self, form: Format, error: UnusableError, beacons: Sequence[Beacon], headers: Headers
    ) -> Reply:
        # Bad events are counted when the beacon is sent again, so a refusal counts only the good ones.
        self._counters[DROPS[error.reason]] += max(1, sum(beacon.measurements for beacon in beacons))
        return form.replies.refused(_STATUSES.get(error.reason, 400), error.cause, headers)

    def _spool_beacons(
        self, beacons: Sequence[Beacon], headers: Headers, sender: Sender, address: str
    ) -> None:
        """In one write, so that a full spool refuses all of a request or none of it."""
        agent = headers.get(b"user-agent", b"")[:AGENT_BYTES]
        audience = self._agents.audience(agent, sender.country)
        if audience is None:
            for beacon in beacons:
                if beacon.measurements:
                    beacon.drop(Drop.BOT, beacon.measurements)
            return
        now_ns = time_ns()
        if now_ns < self._from_parent[EARLIEST_NS]:
            now_ns = self._from_parent[EARLIEST_NS]
        time_ms = now_ns // 1_000_000
        lines, accepted = b"", 0
        waits = []
        refusals = []
        try:
            for beacon in beacons:
                if beacon.problem and not beacon.measurements:
                    continue
                try:
                    self._apps.admit(beacon.app, headers, sender.rate_cell, time_ms)
                except UnusableError as error:
                    self._notices.count(
                        "refused", error.cause, f"Beacons were refused: {error.cause}.", time_ms
                    )
                    refusals.append((beacon, error))
                    continue
                tags = self._tags.admit(beacon, sender.rate_cell, time_ms) if beacon.tags else _NO_TAGS
                waits += beacon.waits
                if beacon.old_sdk:
                    message = f"The app {quoted(beacon.app)} sends with {beacon.old_sdk}."
                    self._notices.count("sdk", message, message, time_ms)
                if not (beacon.events or beacon.vitals or beacon.parts):
                    continue
                visitor = self._visitors.identify(beacon, address, agent, time_ms)
                envelope = (beacon.app, beacon.release, audience, beacon.visit, tags, visitor)
                if beacon.vitals:
                    lines += vitals_record(envelope, now_ns, beacon.vitals)
                    accepted += len(beacon.vitals)
                if beacon.events:
                    lines += events_record(envelope, time_ms, beacon.events)
                    accepted += len(beacon.events)
                if beacon.parts:
                    lines += parts_record(envelope, time_ms, beacon.sent_at_ms, beacon.parts)
                    self._counters[SPOOLED_PARTS] += len(beacon.parts)
            if lines:
                self._spool.append(lines)
        except OSError as error:
            raise UnusableError(Drop.SPOOL_FULL, f"{explain_refusal(error)}; try again later") from None
        for beacon, refusal in refusals:
            if not lines:
                raise refusal
            if beacon.measurements:  # a request for several apps is accepted for the others
                beacon.drop(refusal.reason, beacon.measurements, refusal.cause)
        self._counters[ACCEPTED] += accepted
        for column, count in waits:
            self._counters[column] += count

    def _rate_limited(self, peer: str, headers: ReplyHeaders, by_name: Headers) -> UnusableError:
        cause = "too many requests from this address"
        if self._senders.is_unknown_proxy(peer, headers, by_name):
            cause += "; if it is a proxy, list it in trusted_proxies"
            self._notices.count("proxy", "", _UNKNOWN_PROXY, now_ms())
        return UnusableError(Drop.RATE_LIMITED, cause)

    def _count_drops(self, beacons: Sequence[Beacon]) -> bytes:
        """Returns them as the reply lists them."""
        dropped = Counter[Drop]()
        for beacon in beacons:
            dropped.update(beacon.dropped)
        for reason, count in dropped.items():
            self._counters[DROPS[reason]] += count
        return ", ".join(f"{reason}={count}" for reason, count in dropped.items()).encode()


def _read(form: Format, query: bytes, body: bytes, headers: Headers) -> Sequence[Beacon]:
    if len(body) > form.max_bytes:
        raise _too_large(form.max_bytes)
    if b"content-encoding" in headers:
        body = decompress(body, headers[b"content-encoding"], form.max_bytes)
    return form.read(query, body, headers)


async def _receive_body(receive: Receive, max_bytes: int) -> bytes:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > max_bytes:
            raise _too_large(max_bytes)
        if not message.get("more_body"):
            return bytes(body)
    raise UnusableError(Drop.SLOW_BODY, "the body did not arrive in time")


def _cors_headers(headers: Headers) -> ReplyHeaders:
    origin = headers.get(b"origin")
    if origin and origin.isascii() and origin.decode().isprintable():
        return [(b"access-control-allow-origin", origin), _WITH_CREDENTIALS]
    return []


def _too_large(max_bytes: int) -> UnusableError:
    return UnusableError(Drop.TOO_LARGE, f"the body is over {max_bytes} bytes")


def _reply_to_other_method(form: Format, method: str, headers: Headers, reply_headers: ReplyHeaders) -> Reply:
    methods = ", ".join((*form.methods, "OPTIONS")).encode()
    reply_headers.append((b"allow", methods))
    if method != "OPTIONS":
        return form.replies.refused(405, f"send beacons by {' or '.join(reversed(form.methods))}", headers)
    asked = headers.get(b"access-control-request-headers", b"")
    reply_headers += [
        (b"access-control-allow-methods", methods),
        (b"access-control-allow-headers", asked if asked.decode("latin-1").isprintable() else b""),
        (b"access-control-max-age", b"86400"),
        (b"vary", b"origin"),
    ]
    return Reply(204)


def with_reply_headers(reply: Reply, headers: ReplyHeaders) -> ReplyHeaders:
    """Adds those that its body and its status call for."""
    if reply.status != 204:
        headers += [
            (b"content-type", reply.content_type),
            (b"content-length", b"%d" % len(reply.body)),
            (b"x-content-type-options", b"nosniff"),
        ]
    if reply.status in _RETRY_AFTER_S:
        headers += [
            (b"retry-after", _RETRY_AFTER_S[reply.status]),
            (b"access-control-expose-headers", b"retry-after"),
        ]
    return headers


async def _send(reply: Reply, headers: ReplyHeaders, send: Send) -> None:
    await send(
        {"type": "http.response.start", "status": reply.status, "headers": with_reply_headers(reply, headers)}
    )
    await send({"type": "http.response.body", "body": reply.body})
