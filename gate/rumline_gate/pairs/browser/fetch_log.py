"""The size and the time of each of a tab's requests."""

from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import CDPSession

from rumline_core.routes import Routes
from rumline_gate.pairs.measuring.harness import Fetched
from rumline_gate.pairs.measuring.redaction import Redaction

_FILES = ("script", "stylesheet", "font", "image", "media")
_REQUESTS = {"document": "document", "fetch": "fetch", "xhr": "fetch"}


class FetchLog:
    def __init__(self, session: CDPSession, address: str, redact: Redaction) -> None:
        self.fetched: list[Fetched] = []
        self._app_host, self._redact, self._routes = _host(address), redact, Routes()
        self._open: dict[str, tuple[Fetched, float]] = {}
        session.on("Network.requestWillBeSent", self._began)
        for progress in ("responseReceived", "dataReceived"):
            session.on(f"Network.{progress}", self._advanced)
        session.on("Network.loadingFinished", self._finished)

    def _began(self, event: dict[str, Any]) -> None:
        url, kind = event["request"]["url"], event.get("type", "").lower()
        if not url.startswith(("http:", "https:")):
            return
        # No query, and no id in a request's path: either may be a secret.
        path = self._redact(urlsplit(url).path)
        name = ("" if _host(url) == self._app_host else _host(url)) + (
            path if kind in _FILES else self._routes.name(path)
        )
        self.fetched.append(Fetched(kind if kind in _FILES else _REQUESTS.get(kind, "other"), name))
        self._open[event["requestId"]] = self.fetched[-1], event["timestamp"]

    def _advanced(self, event: dict[str, Any]) -> None:
        """Chromium reports no end for a body that the page never reads."""
        if event["requestId"] in self._open:
            fetched, began_s = self._open[event["requestId"]]
            fetched.bytes += int(event.get("encodedDataLength", 0))
            fetched.ms = max(fetched.ms, (event["timestamp"] - began_s) * 1000)

    def _finished(self, event: dict[str, Any]) -> None:
        """This event has the whole length."""
        if event["requestId"] in self._open:
            self._open[event["requestId"]][0].bytes = 0
            self._advanced(event)


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
