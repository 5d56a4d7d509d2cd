"""The admin port: its access rules, /metrics and /healthz."""

import base64
import binascii
import hmac
import ipaddress
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rumline_aggregator.web.responses import failure_response, json_response
from rumline_core.errors import InputError, RumlineError
from rumline_core.settings import Settings

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_LOGIN_HINT = "Reload to log in: give any user name, and the token as the password."


def check_admin_exposure(settings: Settings) -> None:
    if not (settings.admin_on_loopback or settings.admin_token or settings.admin_no_token):
        raise InputError(
            f"the admin port would be open to all on {settings.admin_host}: set RUMLINE_ADMIN_TOKEN, or pass "
            "--admin-no-token if no token is wanted"
        )


def admin_app(
    settings: Settings, routes: Sequence[BaseRoute], metrics: Sequence[Callable[[], bytes]]
) -> ASGIApp:
    def scrape(_: Request) -> Response:
        return Response(b"".join(read() for read in metrics), media_type=_METRICS_TYPE)

    async def healthz(_: Request) -> Response:
        return PlainTextResponse("ok\n")

    return Starlette(
        routes=[Route("/metrics", scrape), Route("/healthz", healthz), *routes],
        middleware=[Middleware(_Guard, settings), Middleware(GZipMiddleware, compresslevel=1)],
        exception_handlers={RumlineError: failure_response, HTTPException: _http_failure},
    )


async def _http_failure(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = json_response({"error": error.detail}, error.status_code)
    response.headers.update(error.headers or {})
    return response


class _Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.admin_token.get_secret_value().encode() if settings.admin_token else None
        self._only_local_names = not self._token and not settings.admin_no_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._check(scope) if scope["type"] == "http" and scope["path"] != "/healthz" else None
        await (refusal or self._app)(scope, receive, send)

    def _check(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._token and not hmac.compare_digest(_offered_token(headers), self._token):
            response = _refusal(headers, 401, "this needs the admin token (RUMLINE_ADMIN_TOKEN)", _LOGIN_HINT)
            # Basic, so that a browser asks for it.
            response.headers["www-authenticate"] = 'Basic realm="Rumline", charset="UTF-8"'
            return response
        # A web page can point a name of its own at 127.0.0.1 and then read this port as its own origin.
        if self._only_local_names and not _is_local_name(headers.get("host", "localhost")):
            message = "to reach the admin port under another name, set admin_token or admin_no_token"
            return _refusal(headers, 403, message)
        return None


def _refusal(headers: Headers, status: int, message: str, hint: str = "") -> Response:
    """JSON for a program, and a page for a person."""
    if "text/html" not in headers.get("accept", ""):
        return json_response({"error": message}, status)
    return HTMLResponse(
        '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
        f"<title>No access · Rumline</title><h1>No access</h1><p>{message[0].upper()}{message[1:]}.<p>{hint}",
        status,
    )


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    offered = value.strip().encode("latin-1")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(offered).partition(b":")[2]
        except binascii.Error:
            return b""
    return offered if scheme.lower() == "bearer" else b""


def _is_local_name(host: str) -> bool:
    """An address, or a name that nobody can register."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return (
            "." not in name or name.endswith((".localhost", ".internal")) or bool(ipaddress.ip_address(name))
        )
    except ValueError:
        return False
