"""Who may do what on the admin port."""

import base64
import binascii
import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Receive, Scope, Send

from rumline_aggregator.web.access import SAFE_METHODS, Access, needed_access
from rumline_aggregator.web.responses import json_response
from rumline_core.errors import InputError
from rumline_core.owner_secret import HINT_HEADER, OwnerSecret
from rumline_core.settings import Settings

_EVERYTHING = frozenset(Access)
_LOGIN_HINT = "Reload to sign in: give any user name, and the secret or token as the password."
# The beginnings of the names of headers that proxies, tunnels and CDNs add.
_PROXY_HEADERS = (
    *("forwarded", "via", "x-forwarded", "x-real-ip", "x-original-", "x-client-ip", "x-cluster-client-ip"),
    *("true-client-ip", "cdn-loop", "cf-", "fastly-", "fly-", "cloudfront-", "x-amzn-trace-id", "x-azure-"),
    *("x-envoy-", "x-varnish", "x-auth-request-", "tailscale-"),
)


@dataclass(frozen=True)
class _Refusal:
    status: int
    message: str


def check_admin_exposure(settings: Settings) -> None:
    if not (settings.admin_on_loopback or settings.readers_sign_in or settings.admin_no_token):
        raise InputError(
            f"the admin port would be open to all on {settings.admin_host}: set RUMLINE_ADMIN_TOKEN or "
            "RUMLINE_READ_TOKEN, or pass --admin-no-token if no token is wanted"
        )


class Guard:
    """Lets a request through if its credentials give the access that its route needs."""

    def __init__(
        self, app: ASGIApp, settings: Settings, routes: Sequence[BaseRoute], secret: OwnerSecret | None
    ) -> None:
        self._app = app
        self._settings = settings
        self._routes = routes
        self._secret = None if settings.admin_token else secret
        tokens = (
            (settings.admin_token, _EVERYTHING),
            (settings.read_token, frozenset({Access.READ})),
            (settings.push_token, frozenset({Access.PUSH})),
        )
        self._tokens = {token.get_secret_value().encode(): given for token, given in tokens if token}
        if self._secret:
            self._tokens[self._secret.value.encode()] = _EVERYTHING
        self._proxy_headers = (*_PROXY_HEADERS, settings.address_header.lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._check(request := Request(scope))):
            await self._response(request, refusal)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _check(self, request: Request) -> _Refusal | None:
        route = next((route for route in self._routes if route.matches(request.scope)[0] == Match.FULL), None)
        # Where no route matches, the answer is 404 or 405, which any reader may learn.
        needed = needed_access(route, request.method) if route else Access.READ
        if needed is Access.OPEN:
            return None
        if request.method not in SAFE_METHODS and self._is_cross_site(request):
            cure = "if it is Rumline's own page behind a proxy, set admin_url"
            return _Refusal(403, f"a page of another site cannot change anything here; {cure}")
        granted = self._granted(request)
        if needed in granted:
            return None
        if not granted and self._needs_no_token(needed):
            return self._check_directness(request)
        # A browser asks for another password only after a 401.
        return _Refusal(403 if granted and not _wants_html(request) else 401, self._requirement(needed))

    def _granted(self, request: Request) -> frozenset[Access]:
        offered = _offered_token(request)
        matches = [given for token, given in self._tokens.items() if hmac.compare_digest(offered, token)]
        return frozenset({Access.READ} if self._is_signed_in(request) else ()).union(*matches)

    def _is_signed_in(self, request: Request) -> bool:
        header, peer = self._settings.auth_header, _peer(request)
        if not (header and peer and request.headers.get(header, "").strip()):
            return False
        # A page that points its own name at this port can set any header, and may share the proxy's address.
        host, server = request.headers.get("host", ""), request.scope.get("server")
        direct = server and host.endswith(f":{server[1]}")
        if direct and not _is_local_name(host) and host != urlsplit(self._settings.admin_url or "").netloc:
            return False
        return any(peer in network for network in self._settings.trusted_proxies)

    def _needs_no_token(self, needed: Access) -> bool:
        settings = self._settings
        if settings.readers_sign_in or needed is Access.ADMIN:
            return False
        return needed is Access.READ or not settings.push_token

    def _check_directness(self, request: Request) -> _Refusal | None:
        """With no token, all that protects the port is that only this machine reaches it."""
        if self._settings.admin_no_token:
            return None
        cure = "set read_token, admin_token or auth_header, or admin_no_token if it is guarded elsewhere"
        # nginx adds no header by default, but it speaks HTTP/1.0, which no browser or client library does.
        old_protocol = request.scope["http_version"] == "1.0"
        if old_protocol or any(name.startswith(self._proxy_headers) for name in request.headers):
            return _Refusal(403, f"to reach the admin port through a proxy, {cure}")
        # A web page can point a name of its own at 127.0.0.1 and then read this port as its own origin.
        if not _is_local_name(request.headers.get("host", "localhost")):
            return _Refusal(403, f"to reach the admin port under another name, {cure}")
        return None

    def _is_cross_site(self, request: Request) -> bool:
        """A browser adds the password that it remembers to any site's request, but also says whose it is."""
        if site := request.headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        # Over plain HTTP, browsers send only the origin.
        if (origin := request.headers.get("origin")) is None:
            return False
        hosts = {request.headers.get("host", ""), urlsplit(self._settings.admin_url or "").netloc} - {""}
        return origin.partition("://")[2] not in hosts

    def _requirement(self, needed: Access) -> str:
        settings, options = self._settings, []
        if needed is Access.READ and settings.auth_header:
            options.append("a sign-in through the proxy")
        if needed is Access.READ and settings.read_token:
            options.append("the read token (RUMLINE_READ_TOKEN)")
        if needed is Access.PUSH and settings.push_token:
            options.append("the push token (RUMLINE_PUSH_TOKEN)")
        if settings.admin_token:
            options.append("the admin token (RUMLINE_ADMIN_TOKEN)")
        elif self._secret and not options:
            options.append(f"the secret in the file {self._secret.path.name} of the data directory")
        token = "push_token" if needed is Access.PUSH else "admin_token"
        return f"this needs {' or '.join(options) or f'a token, and the server has no {token}'}"

    def _response(self, request: Request, refusal: _Refusal) -> Response:
        """JSON for a program, and a page for a person."""
        message, status = refusal.message, refusal.status
        response = json_response({"error": message}, status)
        if _wants_html(request):
            sentence = escape(message[0].upper() + message[1:])
            response = HTMLResponse(
                '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
                f"<title>No access · Rumline</title><h1>No access</h1><p>{sentence}."
                f"<p>{_LOGIN_HINT if status == 401 else ''}",
                status,
            )
        if status == 401:
            # Basic, so that a browser asks for it.
            response.headers["www-authenticate"] = 'Basic realm="Rumline", charset="UTF-8"'
        server, peer = request.scope.get("server"), _peer(request)
        is_local = server and peer and (peer.is_loopback or str(peer) == server[0])
        if self._secret and server and is_local and HINT_HEADER in request.headers:
            response.headers[HINT_HEADER] = self._secret.hint(server)
        return response


def _wants_html(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _peer(request: Request) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(request.client.host.removeprefix("::ffff:") if request.client else "")
    except ValueError:
        return None


def _offered_token(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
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
