"""The admin API, from the command line."""

import http.client
import ipaddress
import os
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson

from rumline.commands.options import DEFAULT_URL
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import quoted

_PATIENCE_S = 120
_CHUNK_BYTES = 1 << 20


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token to wherever it points."""

    def redirect_request(self, *_: Any) -> None:
        return None


class AdminClient:
    """The token is RUMLINE_ADMIN_TOKEN unless one is given. A parameter that is None is left out."""

    def __init__(self, url: str, token: str | None = None) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if "@" in url:
            raise InputError("the URL must hold no password; put the token in RUMLINE_ADMIN_TOKEN")
        if not valid or parts.query or parts.fragment or not url.isascii() or " " in url:
            raise InputError(f"the URL must be the admin port's, such as {DEFAULT_URL}, not {quoted(url)}")
        self.url = parts.geturl().rstrip("/")
        self._token = (token or os.environ.get("RUMLINE_ADMIN_TOKEN", "")).strip()
        if not self._token.isprintable():
            raise InputError("the admin token holds a line break or a control character")
        proxies = urllib.request.ProxyHandler({} if _is_loopback(parts.hostname or "") else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def get(self, path: str, /, **parameters: object) -> Any:
        return self._document(path, parameters, None)

    def post(self, path: str, document: object, /, **parameters: object) -> Any:
        return self._document(path, parameters, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY))

    def stream(self, path: str, /, **parameters: object) -> Iterator[bytes]:
        """A body of JSON Lines, in pieces that end with a whole line."""
        with self._open(path, parameters, None) as response:
            if response.headers.get_content_type() != "application/x-ndjson":
                raise self._not_rumline()
            rest = b""
            while chunk := response.read(_CHUNK_BYTES):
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
    def _open(
        self, path: str, parameters: dict[str, object], body: bytes | None
    ) -> Iterator[http.client.HTTPResponse]:
        query = urlencode(
            {name: value for name, value in parameters.items() if value is not None}, errors="replace"
        )
        headers = {"Content-Type": "application/json"} if body is not None else {}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token.encode().decode('latin-1')}"
        request = urllib.request.Request(f"{self.url}{path}{'?' if query else ''}{query}", body, headers)
        try:
            with self._opener.open(request, timeout=_PATIENCE_S) as response:
                yield response
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except urllib.error.URLError as error:
            cause = getattr(error.reason, "strerror", None) or error.reason
            raise NotMeasuredError(f"cannot reach {self.url}: {cause}. Is Rumline running there?") from None
        except (OSError, http.client.HTTPException):
            raise NotMeasuredError(f"the answer from {self.url} broke off; see that server's log") from None

    def _refusal(self, error: urllib.error.HTTPError) -> Exception:
        message = None
        with suppress(OSError, http.client.HTTPException, ValueError, KeyError, TypeError):
            message = str(orjson.loads(error.read())["error"])
        if error.code >= 500 or error.code == 422:
            return NotMeasuredError(message or f"{self.url} answered {error.code} {error.reason}")
        if error.code in (404, 405) or message is None:
            return self._not_rumline(f" (it answered {error.code})")
        return InputError(message)

    def _not_rumline(self, detail: str = "") -> InputError:
        return InputError(
            f"{self.url} is not the admin port of `rumline serve` or `rumline aggregator`{detail}; that is "
            "port 8471 by default"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
