"""A client of the admin API, for the commands."""

import ipaddress
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx
import orjson

from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import quoted

WARNING_HEADER = "rumline-warning"  # for an answer whose body has no place for notes

_TIMEOUT_S = 120


class AdminClient:
    """The token is RUMLINE_ADMIN_TOKEN unless one is given.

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
        token = (token or os.environ.get("RUMLINE_ADMIN_TOKEN", "")).strip()
        if not token.isprintable():
            raise InputError("the admin token holds a line break or a control character")
        self._headers = {b"authorization": f"Bearer {token}".encode()} if token else {}
        self._use_proxy = not is_loopback(parts.hostname or "")

    def get(self, path: str, /, **parameters: object) -> Any:
        return self._document(path, parameters, None)

    def post(self, path: str, document: object, /, **parameters: object) -> Any:
        return self._document(path, parameters, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY))

    def stream(self, path: str, warn: Callable[[str], object], /, **parameters: object) -> Iterator[bytes]:
        """A body of JSON Lines, in pieces that end with a whole line."""
        with self._open(path, parameters, None) as response:
            if not response.headers.get("content-type", "").startswith("application/x-ndjson"):
                raise self._not_rumline()
            if warning := response.headers.get(WARNING_HEADER):
                warn(warning)
            rest = b""
            for chunk in response.iter_bytes(1 << 20):
                lines, newline, rest = (rest + chunk).rpartition(b"\n")
                if newline:
                    yield lines + newline

    def _document(self, path: str, parameters: dict[str, object], body: bytes | None) -> Any:
        with self._open(path, parameters, body) as response:
            try:
                return orjson.loads(response.read())
            except orjson.JSONDecodeError:
                raise self._not_rumline() from None

    @contextmanager
    def _open(self, path: str, parameters: dict[str, object], body: bytes | None) -> Iterator[httpx.Response]:
        given = {name: value for name, value in parameters.items() if value is not None}
        try:
            # No redirect is followed: it would carry the token to wherever it points.
            with httpx.stream(
                "GET" if body is None else "POST",
                f"{self.url}{path}?{urlencode(given, doseq=True, errors='replace')}".removesuffix("?"),
                content=body,
                headers=self._headers | ({} if body is None else {b"content-type": b"application/json"}),
                timeout=_TIMEOUT_S,
                trust_env=self._use_proxy,
            ) as response:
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
            message = str(orjson.loads(response.read())["error"])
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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
