"""Watching one tab's network: what is in flight, what failed, and what must not leave."""

import base64
import json
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import CDPSession, Error, Page, Request, Response

from rumline_gate.pairs.measuring.redaction import Redaction

_COLLECTOR_PATH = re.compile(r"/beacon(/web-vitals|/boomerang|/faro)?$")
_COLLECTOR_PATTERNS = (
    "*/beacon",
    r"*/beacon\?*",
    "*/beacon/web-vitals*",
    "*/beacon/boomerang*",
    "*/beacon/faro*",
)
_ENDLESS = ("eventsource", "websocket", "media")
_CODE = ("script", "stylesheet")


class TabTraffic:
    def __init__(
        self,
        page: Page,
        session: CDPSession,
        snippets: Mapping[str, bytes],
        block: Sequence[str],
        redact: Redaction,
    ) -> None:
        self.events: list[dict[str, Any]] = []  # the snippet's
        self.error_page: str | None = None
        self.missing_code: set[str] = set()
        self.errors: set[str] = set()
        self._page, self._session, self._snippets = page, session, snippets
        self._redact = redact
        self._in_flight: set[Request] = set()
        self._active_s = time.monotonic()
        self._last_path = ""

        page.on("request", self._began)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._failed)
        page.on("response", self._answered)
        page.on(
            "pageerror", lambda error: self.errors.add(f"throws {error.name}: {redact(error.message)[:100]}")
        )
        session.on("Runtime.bindingCalled", self._reported)
        session.on("Network.dataReceived", lambda _: self.note_activity())
        session.send("Network.enable")
        session.send("Runtime.enable")
        session.send("Runtime.addBinding", {"name": "__rumlineGateReport"})
        # Not Playwright's routes: they would hold up every request, and turn the cache off.
        session.on("Fetch.requestPaused", self._paused)
        patterns = [*_COLLECTOR_PATTERNS, *(f"*/{name}" for name in snippets), *block]
        session.send("Fetch.enable", {"patterns": [{"urlPattern": pattern} for pattern in patterns]})

    def note_activity(self) -> None:
        self._active_s = time.monotonic()

    def quiet_ms(self) -> float:
        """How long nothing has been in flight; negative while something is."""
        return -1 if self._in_flight else (time.monotonic() - self._active_s) * 1000

    def busy_with(self) -> str:
        return self._redact(_path(next(iter(self._in_flight)).url) if self._in_flight else self._last_path)

    def _began(self, request: Request) -> None:
        if request.resource_type not in _ENDLESS:
            self._in_flight.add(request)

    def _ended(self, request: Request) -> None:
        self._in_flight.discard(request)
        self._last_path = _path(request.url)
        self.note_activity()

    def _failed(self, request: Request) -> None:
        self._ended(request)
        if not re.search("ERR_ABORTED|ERR_BLOCKED_BY_CLIENT", request.failure or ""):
            self._note_failure(request, request.failure or "no answer")

    def _answered(self, response: Response) -> None:
        request = response.request
        if request.resource_type in ("fetch", "xhr"):
            # Chromium reports no end for a body that the page never reads. Data that arrives still counts.
            self._ended(request)
        if response.status >= 400:
            self._note_failure(request, str(response.status))

    def _note_failure(self, request: Request, answer: str) -> None:
        what = f"{answer} for {self._redact(_path(request.url))}"
        if request.is_navigation_request() and request.frame == self._page.main_frame:
            self.error_page = self.error_page or what
        elif (
            request.resource_type in _CODE
            and self._is_same_host(request.url)
            and not self._snippet(request.url)
        ):
            self.missing_code.add(what)
        elif _path(request.url) != "/favicon.ico":
            self.errors.add(f"gets {what}")

    def _reported(self, call: dict[str, Any]) -> None:
        with suppress(ValueError, KeyError, TypeError):  # also the calls of other bindings
            self.events += json.loads(call["payload"])["events"]

    def _paused(self, paused: dict[str, Any]) -> None:
        url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
        snippet = self._snippet(url)
        with suppress(Error):  # the tab may have closed
            if (paused["resourceType"] == "Document" and self._is_same_host(url)) or (
                snippet and self._is_same_host(url)
            ):
                self._session.send("Fetch.continueRequest", request)
            elif snippet:
                # CI often cannot reach the collector, and its distance is no part of either build.
                self._fulfil(request, 200, snippet)
            elif _COLLECTOR_PATH.search(_path(url)):
                self._fulfil(request, 204, b"")
            else:
                self._session.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})

    def _fulfil(self, request: dict[str, Any], status: int, body: bytes) -> None:
        headers = {"Content-Type": "text/javascript", "Access-Control-Allow-Origin": "*"}
        answer = {
            "responseCode": status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(body).decode(),
        }
        self._session.send("Fetch.fulfillRequest", request | answer)

    def _snippet(self, url: str) -> bytes | None:
        return self._snippets.get(_path(url).rpartition("/")[2])

    def _is_same_host(self, url: str) -> bool:
        hosts = [urlsplit(address).netloc.rpartition("@")[2] for address in (url, self._page.url)]
        return self._page.url == "about:blank" or hosts[0] == hosts[1]


def _path(url: str) -> str:
    return urlsplit(url).path
