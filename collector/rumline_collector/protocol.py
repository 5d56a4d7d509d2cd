"""Two limits that uvicorn's HTTP protocol lacks: the size of a request's head, and its time to arrive.

Connections that are late or idle are found by a sweep, which costs far less than a timer for each request.
"""

import time
from collections.abc import Callable

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from rumline_core.connections import ConnectionLimit, LimitedProtocol
from rumline_core.resources import file_limit

_FILES_FOR_THE_SPOOL = 128


class GuardedProtocol(LimitedProtocol):
    """`guarded_protocol` sets the limits."""

    head_limit_bytes: int
    count_too_large: Callable[[], None]

    _head_bytes = 0  # all but the body, so also chunk sizes and trailers
    _incomplete = True
    _noticed_s: float | None = None  # when a sweep first saw this request incomplete
    _idle_s: float | None = None  # when a sweep first saw the connection idle

    # These run for every beacon, so they name the base class: super() costs more than the rest of them.

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._incomplete, self._idle_s = True, None
        HttpToolsProtocol.data_received(self, data)
        if self._head_bytes > self.head_limit_bytes and not self.transport.is_closing():
            if not self._answering:
                self.count_too_large()
            self._refuse(b"431 Request Header Fields Too Large", b"the address or headers are too long\n")

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        HttpToolsProtocol.on_body(self, body)

    def on_message_complete(self) -> None:
        self._head_bytes, self._incomplete, self._noticed_s = 0, False, None
        HttpToolsProtocol.on_message_complete(self)

    def on_response_complete(self) -> None:
        """With no request waiting, all that uvicorn would do is start its keep-alive timer."""
        if self.pipeline or self.flow.read_paused:
            super().on_response_complete()

    def sweep(self, limit_s: float) -> None:
        """Call this for every connection now and then. `limit_s` is a request's time to arrive."""
        if self.transport.is_closing():
            return
        now_s = time.monotonic()
        # A request can begin in the same read in which the one before it ends.
        if self._incomplete or (self._answering and self.cycle.more_body):
            self._noticed_s = self._noticed_s or now_s
            if now_s - self._noticed_s <= limit_s:
                return
            if self._answering:
                self._refuse(b"408 Request Timeout", b"the body did not arrive in time\n")
            else:
                self.transport.abort()
        elif self.cycle is None or self.cycle.response_complete:
            self._idle_s = self._idle_s or now_s
            if now_s - self._idle_s > self.timeout_keep_alive:
                self.transport.close()

    @property
    def _answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_started

    def _refuse(self, status: bytes, cause: bytes) -> None:
        head = b"HTTP/1.1 %b\r\ncontent-type: text/plain\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(head % (status, len(cause)) + cause)
        self.transport.close()


def guarded_protocol(limit_bytes: int, on_too_large: Callable[[], None]) -> type[GuardedProtocol]:
    class Limited(GuardedProtocol):
        limit = ConnectionLimit("public port", max(file_limit() - _FILES_FOR_THE_SPOOL, file_limit() // 2))
        head_limit_bytes = limit_bytes
        count_too_large = staticmethod(on_too_large)

    return Limited
