"""The public port. Nothing on it reads stored data."""

import gzip
from functools import partial
from hashlib import sha256
from importlib.resources import files

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from rumline_collector.counters import SharedCounters
from rumline_collector.formats.beacon import Format
from rumline_collector.formats.boomerang import read_boomerang
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.faro.reader import FaroReplies, read_faro
from rumline_collector.formats.native import read_native
from rumline_collector.formats.otlp.logs import read_logs
from rumline_collector.formats.otlp.replies import LOG_REPLIES, TRACE_REPLIES
from rumline_collector.formats.otlp.traces import read_traces
from rumline_collector.formats.sdk import SdkChecks
from rumline_collector.formats.web_vitals import read_web_vitals
from rumline_collector.intake import Intake
from rumline_collector.writer import SpoolWriter, explain_refusal
from rumline_core.settings import Settings


def beacon_formats(settings: Settings) -> dict[str, Format]:
    """By route."""
    checks, max_bytes = Checks(settings), settings.limits.body_bytes
    sdk_checks = SdkChecks(settings)
    sdk_format = partial(
        Format, max_bytes=settings.limits.sdk_body_bytes, methods=("POST",), takes_turns=True
    )
    return {
        "/beacon": Format(partial(read_native, checks), max_bytes),
        "/beacon/web-vitals": Format(partial(read_web_vitals, checks), max_bytes),
        "/beacon/boomerang": Format(partial(read_boomerang, checks), max_bytes),
        "/beacon/faro": sdk_format(partial(read_faro, sdk_checks), replies=FaroReplies()),
        "/v1/traces": sdk_format(partial(read_traces, sdk_checks), replies=TRACE_REPLIES),
        "/v1/logs": sdk_format(partial(read_logs, sdk_checks), replies=LOG_REPLIES),
    }


class PublicApp(Starlette):
    def __init__(
        self, settings: Settings, spool: SpoolWriter, shared: SharedCounters, worker: int, rate_key: bytes
    ) -> None:
        async def healthz(_: Request) -> Response:
            return PlainTextResponse("ok\n")

        async def readyz(_: Request) -> Response:
            if spool.refusal is None:
                return PlainTextResponse("ready\n")
            return PlainTextResponse(f"{explain_refusal(spool.refusal)}\n", 503, {"retry-after": "5"})

        static = (files(__package__) / "static").iterdir()
        scripts = [_script(file.name, file.read_bytes()) for file in static if file.is_file()]
        super().__init__(routes=[Route("/healthz", healthz), Route("/readyz", readyz), *scripts])
        # A browser does not follow a redirect with its beacon, so the trailing slash is a route too.
        self.formats = {
            route + slash: form for route, form in beacon_formats(settings).items() for slash in ("", "/")
        }
        self.intake = Intake(settings, spool, shared, worker, rate_key)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if form := self.formats.get(scope.get("path", "")):
            await self.intake(form, scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


def _script(name: str, source: bytes) -> Route:
    packed = gzip.compress(source, mtime=0)
    tag = f'"{sha256(source).hexdigest()[:16]}"'
    headers = {
        "etag": f"W/{tag}",
        "cache-control": "public, max-age=3600, stale-while-revalidate=86400",
        "vary": "accept-encoding",
        "access-control-allow-origin": "*",
        "cross-origin-resource-policy": "cross-origin",
        "x-content-type-options": "nosniff",
    }

    async def serve(request: Request) -> Response:
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(packed, 200, headers | {"content-encoding": "gzip"}, "text/javascript")
        return Response(source, 200, headers, "text/javascript")

    return Route(f"/{name}", serve)
