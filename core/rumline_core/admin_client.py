"""A client of the admin API, for the commands."""

import ipaddress
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx
import orjson

from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.owner_secret import HINT_HEADER, find_owner_secret
from rumline_core.text import quoted

WARNING_HEADER = "rumline-warning"  # for an answer whose body has no place for notes

_TIMEOUT_S = 120
_BUSY_PAUSE_S = 2
_TOKEN_VARIABLES = {kind: f"RUMLINE_{kind.upper()}_TOKEN" for kind in ("read", "push", "admin")}
_PUSH_PATH = "/api/ci/results"


class _BusyError(NotMeasuredError):
    pass


class AdminClient:
    """Unless a token is given, each request takes the least one in the environment that allows it.

    Where the server has no admin token, the owner of its data directory needs none.

    A parameter that is None is left out, and one that is a list is repeated.
    """

    def __init__(self, url: str, token: str | None = None) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if "@" in url:
            raise InputError("the URL must hold no password; put the token in RUMLINE_ADMIN_TOKEN")
        if not valid or parts.query or parts.fragment or not url.isascii() or " " in url:
            raise InputError(
                f"the URL must be the admin port's, such as http://127.0.0.1:8471, not {quoted(url)}"
            )
        self.url = parts.geturl().rstrip("/")
        self._token = (token or "").strip()
        tokens = (self._token, *(os.environ.get(name, "").strip() for name in _TOKEN_VARIABLES.values()))
        if not all(token.isprintable() for token in tokens):
            raise InputError("the token holds a line break or a control character")
        self._use_proxy = not is_loopback(parts.hostname or "")

    def get(self, path: str, /, **parameters: object) -> Any:
        """While the server says that it is busy, it is asked again."""
        deadline_s = time.monotonic() + _TIMEOUT_S
        while True:
            try:
                return self._document("GET", path, parameters)
            except _BusyError:
                if time.monotonic() > deadline_s:
                    raise
            time.sleep(_BUSY_PAUSE_S)

    def post(self, path: str, document: object, /, **parameters: object) -> Any:
        return self._document(
            "POST", path, parameters, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
        )

    def delete(self, path: str, /, **parameters: object) -> Any:
        return self.change("DELETE", path, **parameters)

    def change(self, method: str, path: str, /, **parameters: object) -> Any:
        """A request with no body, which may take as long as it needs."""
        return self._document(method, path, parameters, patient=True)

    def stream(self, path: str, warn: Callable[[str], object], /, **parameters: object) -> Iterator[bytes]:
        """A body of JSON Lines, in pieces that end with a whole line."""
        with self._open("GET", path, parameters) as response:
            if not response.headers.get("content-type", "").startswith("application/x-ndjson"):
                raise self._not_rumline()
            if warning := response.headers.get(WARNING_HEADER):
                warn(warning)
            rest = b""
            for chunk in response.iter_bytes(1 << 20):
                lines, newline, rest = (rest + chunk).rpartition(b"\n")
                if newline:
                    yield lines + newline

    def download(self, path: str, /, **parameters: object) -> Iterator[bytes]:
        """The body of a POST's answer, which may take long to begin."""
        with self._open("POST", path, parameters, patient=True) as response:
            yield from response.iter_bytes(1 << 20)

    def _document(
        self,
        method: str,
        path: str,
        parameters: dict[str, object],
        body: bytes | None = None,
        patient: bool = False,
    ) -> Any:
        with self._open(method, path, parameters, body, patient) as response:
            try:
                return orjson.loads(response.read())
            except orjson.JSONDecodeError:
                raise self._not_rumline() from None

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        parameters: dict[str, object],
        body: bytes | None = None,
        patient: bool = False,
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in parameters.items() if value is not None}
        url = f"{self.url}{path}?{urlencode(given, doseq=True, errors='replace')}".removesuffix("?")
        timeout = httpx.Timeout(_TIMEOUT_S, read=None if patient else _TIMEOUT_S)
        token = self._token or _token_from_environment(method, path)
        try:
            # No redirect is followed: it would carry the token to wherever it points.
            with httpx.Client(timeout=timeout, trust_env=self._use_proxy) as client:
                with client.stream(method, url, content=body, headers=_headers(token, body)) as response:
                    if response.is_success:
                        yield response
                        return
                    if not (secret := _owner_secret(response)):
                        raise self._refusal(response)
                with client.stream(method, url, content=body, headers=_headers(secret, body)) as response:
                    if not response.is_success:
                        raise self._refusal(response)
                    yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise NotMeasuredError(f"cannot reach {self.url}: {error}. Is Rumline running there?") from None
        except httpx.RequestError:
            raise NotMeasuredError(f"the answer from {self.url} broke off; see that server's log") from None

    def _refusal(self, response: httpx.Response) -> Exception:
        message, status = None, response.status_code
        with suppress(httpx.RequestError, ValueError, KeyError, TypeError):
            document = orjson.loads(response.read())
            message = str(document["error"])
            if document.get("busy"):
                return _BusyError(message)
        if status >= 500 or status == 422:
            return NotMeasuredError(message or f"{self.url} answered {status} {response.reason_phrase}")
        if status in (404, 405) or message is None:
            return self._not_rumline(f" (it answered {status})")
        return InputError(message)

    def _not_rumline(self, detail: str = "") -> InputError:
        return InputError(
            f"{self.url} is not the admin port of `rumline serve` or `rumline aggregator`{detail}; that is "
            "port 8471 by default"
        )


def _token_from_environment(method: str, path: str) -> str:
    least = "read" if method == "GET" else "push" if path == _PUSH_PATH else "admin"
    tokens = (os.environ.get(_TOKEN_VARIABLES[kind], "").strip() for kind in (least, "admin"))
    return next(filter(None, tokens), "")


def _headers(token: str, body: bytes | None) -> dict[bytes, bytes]:
    headers = {HINT_HEADER.encode(): b"wanted"}
    if token:
        headers[b"authorization"] = f"Bearer {token}".encode()
    if body is not None:
        headers[b"content-type"] = b"application/json"
    return headers


def _owner_secret(refusal: httpx.Response) -> str | None:
    if not (hint := refusal.headers.get(HINT_HEADER)):
        return None
    server = refusal.extensions["network_stream"].get_extra_info("server_addr")
    return find_owner_secret(hint, server) if server else None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
