"""A beacon's way from the request to the spool.

This is plain ASGI: Starlette's request and response objects would cost a third of each beacon's time.
"""

from time import time_ns

from starlette.types import Receive, Scope, Send

from rumline_collector.agents import Agents
from rumline_collector.apps import Apps
from rumline_collector.counters import ACCEPTED, BEACONS, DROPS, ROUTE_CHANGES, SharedCounters
from rumline_collector.formats.beacon import Beacon, Format, UnusableError
from rumline_collector.formats.decoding import decompress
from rumline_collector.records import events_record, vitals_record
from rumline_collector.senders import Senders
from rumline_collector.writer import SpoolFullError, SpoolWriter
from rumline_core.model.drops import Drop
from rumline_core.model.events import EnvelopeRow
from rumline_core.settings import Settings

Headers = list[tuple[bytes, bytes]]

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
_METHODS = b"GET, POST, OPTIONS"
_NO_BODY = {"type": "http.response.body"}
_NOT_CACHED = (b"cache-control", b"no-store")
# sendBeacon always sends credentials, and a wildcard origin fails its preflight. No cookie is ever read.
_WITH_CREDENTIALS = (b"access-control-allow-credentials", b"true")


class Intake:
    def __init__(
        self, settings: Settings, spool: SpoolWriter, shared: SharedCounters, worker: int, rate_key: bytes
    ) -> None:
        self._body_bytes = settings.limits.body_bytes
        self._spool = spool
        self._counters = shared.row(worker)
        self._senders = Senders(settings, shared, rate_key)
        self._agents = Agents(settings.keep_bots)
        self._apps = Apps(settings)

    async def __call__(self, read: Format, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        origin = headers.get(b"origin")
        reply: Headers = []
        if origin and origin.isascii() and origin.decode().isprintable():
            reply = [(b"access-control-allow-origin", origin), _WITH_CREDENTIALS]
        method = scope["method"]
        if method == "GET":
            reply.append(_NOT_CACHED)
        elif method != "POST":
            await _answer_other_method(method, headers, reply, send)
            return

        counters = self._counters
        counters[BEACONS] += 1
        beacon = None
        try:
            peer = scope["client"]
            country = self._senders.admit(peer[0] if peer else "::1", scope["headers"], time_ns() // 10**9)
            if country is None:
                raise UnusableError(Drop.RATE_LIMITED, "too many requests from this address")
            length = headers.get(b"content-length", b"")
            if length.isdigit() and float(length) > self._body_bytes:
                raise self._too_large()
            message = await receive()
            body = message.get("body", b"")
            if message.get("more_body") or message["type"] != "http.request":
                body = await self._rest_of_body(message["type"], body, receive)
            if len(body) > self._body_bytes:
                raise self._too_large()
            if b"content-encoding" in headers:
                body = decompress(body, headers[b"content-encoding"], self._body_bytes)
            beacon = read(scope["query_string"], body)
            if beacon.events or beacon.vitals or not beacon.problem:
                self._spool_beacon(beacon, headers, country)
        except UnusableError as error:
            # Bad events are counted when the beacon is sent again, so a refusal counts only the good ones.
            counters[DROPS[error.reason]] += max(1, beacon.measurements) if beacon else 1
            await _refuse(_STATUSES.get(error.reason, 400), error.cause, reply, send)
            return

        if beacon.dropped:
            for reason, count in beacon.dropped.items():
                counters[DROPS[reason]] += count
            listed = ", ".join(f"{reason}={count}" for reason, count in beacon.dropped.items())
            reply.append((b"rumline-dropped", listed.encode()))
            if beacon.problem and not beacon.measurements:
                await _refuse(400, beacon.problem, reply, send)
                return
        await send({"type": "http.response.start", "status": 204, "headers": reply})
        await send(_NO_BODY)

    def _spool_beacon(self, beacon: Beacon, headers: dict[bytes, bytes], country: str) -> None:
        agent = self._agents.describe(headers.get(b"user-agent", b""))
        if agent is None:
            if beacon.measurements:
                beacon.drop(Drop.BOT, beacon.measurements)
            return
        now_ms = time_ns() // 1_000_000
        try:
            self._apps.admit(beacon.app, headers, now_ms)
            envelope: EnvelopeRow = (beacon.app, beacon.release, (*agent[:2], country, *agent[2:]), "", {})
            if beacon.vitals:
                self._spool_with_vitals(beacon, envelope, now_ms)
            elif beacon.events:
                self._spool.append(events_record(envelope, now_ms, beacon.events))
        except (SpoolFullError, OSError):
            raise UnusableError(Drop.SPOOL_FULL, "the spool is full; try again later") from None
        self._counters[ACCEPTED] += len(beacon.events)
        if beacon.route_changes:
            self._counters[ROUTE_CHANGES] += beacon.route_changes

    def _spool_with_vitals(self, beacon: Beacon, envelope: EnvelopeRow, now_ms: int) -> None:
        """In one write, so that a full spool refuses all of the beacon or none of it."""
        lines = vitals_record(envelope, time_ns(), beacon.vitals)
        if beacon.events:
            lines += events_record(envelope, now_ms, beacon.events)
        self._spool.append(lines)
        self._counters[ACCEPTED] += len(beacon.vitals)

    async def _rest_of_body(self, message_type: str, start: bytes, receive: Receive) -> bytes:
        body = bytearray(start)
        while message_type == "http.request":
            if len(body) > self._body_bytes:
                raise self._too_large()
            message = await receive()
            message_type = message["type"]
            body += message.get("body", b"")
            if message_type == "http.request" and not message.get("more_body"):
                return bytes(body)
        raise UnusableError(Drop.SLOW_BODY, "the body did not arrive in time")

    def _too_large(self) -> UnusableError:
        return UnusableError(Drop.TOO_LARGE, f"the body is over {self._body_bytes} bytes")


async def _answer_other_method(method: str, headers: dict[bytes, bytes], reply: Headers, send: Send) -> None:
    reply.append((b"allow", _METHODS))
    if method != "OPTIONS":
        await _refuse(405, "send beacons by POST or GET", reply, send)
        return
    asked = headers.get(b"access-control-request-headers", b"")
    reply += [
        (b"access-control-allow-methods", _METHODS),
        (b"access-control-allow-headers", asked if asked.decode("latin-1").isprintable() else b""),
        (b"access-control-max-age", b"86400"),
        (b"vary", b"origin"),
    ]
    await send({"type": "http.response.start", "status": 204, "headers": reply})
    await send(_NO_BODY)


async def _refuse(status: int, cause: str, reply: Headers, send: Send) -> None:
    body = f"{cause}\n".encode()
    reply += [
        (b"content-type", b"text/plain; charset=utf-8"),
        (b"content-length", b"%d" % len(body)),
        (b"x-content-type-options", b"nosniff"),
    ]
    if status in _RETRY_AFTER_S:
        reply += [
            (b"retry-after", _RETRY_AFTER_S[status]),
            (b"access-control-expose-headers", b"retry-after"),
        ]
    await send({"type": "http.response.start", "status": status, "headers": reply})
    await send({"type": "http.response.body", "body": body})
