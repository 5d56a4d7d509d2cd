"""Two limits that uvicorn's HTTP protocol lacks: the size of a request's head, and its time to arrive.

Connections that are late or idle are found by a sweep, which costs far less than a timer for each request.
A beacon that arrives in one read is answered within that read: the task and the ASGI messages that uvicorn
makes for a request cost as much as the beacon's own work.
"""

import logging
import time
from collections.abc import Callable

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from rumline_collector.app import PublicApp
from rumline_collector.formats.beacon import Format
from rumline_collector.intake import Intake, with_reply_headers
from rumline_core.connections import ConnectionLimit, LimitedProtocol
from rumline_core.resources import file_limit

log = logging.getLogger("rumline")

_FILES_FOR_THE_SPOOL = 128


class GuardedProtocol(LimitedProtocol):
    """`guarded_protocol` sets the limits."""

    head_limit_bytes: int
    count_too_large: Callable[[], None]
    intake: Intake
    formats: dict[bytes, Format]  # by route, those that can be answered within a read

    _held: Format | None = None  # of the request that is kept from uvicorn, in case it ends within this read
    _held_query = _held_body = b""
    _head_bytes = 0  # all but the body, so also chunk sizes and trailers
    _incomplete = True
    _noticed_s: float | None = None  # when a sweep first saw this request incomplete
    _idle_s: float | None = None  # when a sweep first saw the connection idle

    # These run for every beacon, so they name the base class: super() costs more than the rest of them.

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._incomplete, self._idle_s = True, None
        HttpToolsProtocol.data_received(self, data)
        if self._held and not self.transport.is_closing():
            self._held = None
            HttpToolsProtocol.on_headers_complete(self)
            HttpToolsProtocol.on_body(self, self._held_body)
        if self._head_bytes > self.head_limit_bytes and not self.transport.is_closing():
            if not self._answering:
                self.count_too_large()
            self._refuse(b"431 Request Header Fields Too Large", b"the address or headers are too long\n")

    def on_headers_complete(self) -> None:
        route, _, query = self.url.partition(b"?")
        if (
            route in self.formats
            and self.parser.get_method() == b"POST"
            and (self.cycle is None or self.cycle.response_complete)
            and not (self.flow.write_paused or self.parser.should_upgrade() or b"#" in query)
        ):
            self._held, self._held_query, self._held_body = self.formats[route], query, b""
        else:
            HttpToolsProtocol.on_headers_complete(self)

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        if self._held:
            self._held_body += body
        else:
            HttpToolsProtocol.on_body(self, body)

    def on_message_complete(self) -> None:
        self._head_bytes, self._incomplete, self._noticed_s = 0, False, None
        if form := self._held:
            self._held = None
            self._answer(form)
        else:
            HttpToolsProtocol.on_message_complete(self)

    def _answer(self, form: Format) -> None:
        if self.transport.is_closing():
            return
        body, self._held_body = self._held_body, b""
        try:
            reply, headers = self.intake.answer(form, self.scope, self._held_query, body)  # type: ignore[arg-type]
        except Exception:  # the parser would report it as the sender's bad request
            log.exception("a beacon could not be handled")
            self._refuse(b"500 Internal Server Error", b"the beacon could not be handled\n")
            return
        keep_alive = self.parser.should_keep_alive() and self.parser.get_http_version() != "1.0"
        head = STATUS_LINE[reply.status]
        for header in (*self.server_state.default_headers, *with_reply_headers(reply, headers)):
            head += b"%b: %b\r\n" % header
        self.transport.write(head + (b"\r\n" if keep_alive else b"connection: close\r\n\r\n") + reply.body)
        if not keep_alive:
            self.transport.close()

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


def guarded_protocol(
    limit_bytes: int, on_too_large: Callable[[], None], app: PublicApp
) -> type[GuardedProtocol]:
    class Limited(GuardedProtocol):
        limit = ConnectionLimit("public port", max(file_limit() - _FILES_FOR_THE_SPOOL, file_limit() // 2))
        head_limit_bytes = limit_bytes
        count_too_large = staticmethod(on_too_large)
        intake = app.intake
        formats = {route.encode(): form for route, form in app.formats.items() if not form.takes_turns}  # noqa: RUF012

    return Limited
