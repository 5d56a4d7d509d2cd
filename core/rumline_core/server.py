"""Running an ASGI app beside other work in one process."""

import socket
import threading
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from rumline_core.connections import ConnectionLimit, LimitedProtocol
from rumline_core.errors import NotMeasuredError
from rumline_core.resources import file_limit


class ThreadedServer:
    """Serves an app on a listening socket for the length of a `with` block."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        class Protocol(LimitedProtocol):
            # The rest are for the store, which opens a file for each column that it reads.
            limit = ConnectionLimit("admin port", file_limit() // 4)

        config = uvicorn.Config(
            app,
            http=Protocol,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="http", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        while not self._server.started:
            self._thread.join(0.01)
            if not self._thread.is_alive():
                raise NotMeasuredError("the HTTP server did not start")
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()
