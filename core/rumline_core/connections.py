"""A bound on a server's open connections, so that they leave file descriptors for its other work."""

import asyncio
import logging
import time
from itertools import islice

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

log = logging.getLogger("rumline")

_OLDEST_LOOKED_AT = 32
_WARNING_INTERVAL_S = 60


class ConnectionLimit:
    """At the limit the oldest idle connection is closed, so idle ones cannot keep a real request out."""

    def __init__(self, port_name: str, max_connections: int) -> None:
        self._port_name = port_name
        self._max_connections = max_connections
        self._open: dict[HttpToolsProtocol, None] = {}  # oldest first
        self._next_warning_s = 0.0

    def add(self, connection: HttpToolsProtocol) -> None:
        self._open[connection] = None
        if len(self._open) <= self._max_connections:
            return
        oldest = islice(self._open, _OLDEST_LOOKED_AT)
        surplus = next(
            (old for old in oldest if old.cycle is None or old.cycle.response_complete), connection
        )
        self.remove(surplus)
        surplus.transport.abort()
        if time.monotonic() >= self._next_warning_s:
            self._next_warning_s = time.monotonic() + _WARNING_INTERVAL_S
            log.warning(
                "the %s has %d connections, all that the limit of open files (ulimit -n) leaves room for; "
                "the surplus is closed",
                self._port_name,
                self._max_connections,
            )

    def remove(self, connection: HttpToolsProtocol) -> None:
        self._open.pop(connection, None)


class LimitedProtocol(HttpToolsProtocol):
    """uvicorn's own limit_concurrency answers 503 and keeps the descriptor of a connection that is silent."""

    limit: ConnectionLimit

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.limit.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.limit.remove(self)
        super().connection_lost(exc)
