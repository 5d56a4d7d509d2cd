"""Two limits that uvicorn's HTTP protocol lacks: the size of a request's head, and its time to arrive."""

import time
from collections.abc import Callable

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class GuardedProtocol(HttpToolsProtocol):
    """`guarded_protocol` sets the limit."""

    head_limit_bytes: int
    count_too_large: Callable[[], None]

    _head_bytes = 0  # all but the body, so also chunk sizes and trailers
    _incomplete = True
    _noticed_s: float | None = None

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._incomplete = True
        super().data_received(data)
        if self._head_bytes > self.head_limit_bytes and not self.transport.is_closing():
            if not self._answering:
                self.count_too_large()
            self._refuse(b"431 Request Header Fields Too Large", b"the address or headers are too long\n")

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes, self._incomplete, self._noticed_s = 0, False, None
        super().on_message_complete()

    def close_if_late(self, limit_s: float) -> None:
        """Called for every connection now and then, which costs far less than a timer for each request."""
        if not self._incomplete or self.transport.is_closing():
            return
        if self._noticed_s is None:
            self._noticed_s = time.monotonic()
        elif time.monotonic() - self._noticed_s > limit_s:
            if self._answering:
                self._refuse(b"408 Request Timeout", b"the body did not arrive in time\n")
            else:
                self.transport.abort()

    @property
    def _answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_started

    def _refuse(self, status: bytes, cause: bytes) -> None:
        head = b"HTTP/1.1 %b\r\ncontent-type: text/plain\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(head % (status, len(cause)) + cause)
        self.transport.close()


def guarded_protocol(limit_bytes: int, on_too_large: Callable[[], None]) -> type[GuardedProtocol]:
    class Limited(GuardedProtocol):
        head_limit_bytes = limit_bytes
        count_too_large = staticmethod(on_too_large)

    return Limited
