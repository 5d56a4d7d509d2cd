"""Serving one side on loopback: its files as they are, or through its own command."""

import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from rumline_core.clock import format_span
from rumline_gate.pairs.measuring.interruption import POLL_S, Interruption
from rumline_gate.pairs.measuring.shell import running
from rumline_gate.pairs.record import Refusal

_HOST = "127.0.0.1"
_STARTING = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE)


class _Server(ThreadingHTTPServer):
    # The default of 5 drops some of a browser's parallel connections, each at the cost of a second.
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


@contextmanager
def serving_files(folder: Path, fallback: str | None, base_path: str = "/") -> Iterator[str]:
    """`fallback` is the page for addresses that are no file, as a single-page app needs."""

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=str(folder))

        def translate_path(self, path: str) -> str:
            path = "/" + path.removeprefix(base_path) if path.startswith(base_path) else path
            file = Path(found := super().translate_path(path))
            if file.exists():
                return found
            if (page := Path(f"{file}.html")).is_file():
                return str(page)
            is_page = self.headers.get("Sec-Fetch-Dest") == "document"
            return str(folder / fallback) if fallback and is_page else found

        def list_directory(self, path: Any) -> None:
            # A listing would be measured in place of the missing page, and pass.
            self.send_error(HTTPStatus.NOT_FOUND)

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    with _Server((_HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(POLL_S,), daemon=True).start()
        try:
            yield f"http://{_HOST}:{server.server_port}{base_path}"
        finally:
            server.shutdown()


@contextmanager
def serving_by_command(
    side: str,
    command: str,
    folder: Path,
    variables: Mapping[str, str],
    timeout_ms: int,
    interruption: Interruption,
) -> Iterator[str]:
    port = free_port()
    deadline_s = time.monotonic() + timeout_ms / 1000
    with running(command, folder, {**variables, "PORT": str(port)}) as job:
        while not (host := _answering_host(port)):
            interruption.check()
            if job.ended.wait(POLL_S):
                fault = f"exited with {job.process.returncode} before it answered on $PORT"
            elif time.monotonic() > deadline_s:
                fault = f"did not answer on $PORT ({port}) within {format_span(timeout_ms)}"
            else:
                continue
            raise Refusal("serve-failed", f"the serve command of the {side} {fault}{job.last_output()}")
        yield f"http://{host}:{port}/"


def free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _answering_host(port: int) -> str | None:
    # A Node server that listens on "localhost" often takes only the IPv6 address.
    for host in (_HOST, "[::1]"):
        connection = HTTPConnection(f"{host}:{port}", timeout=5)
        with suppress(OSError, HTTPException):
            try:
                connection.request("GET", "/")
                if connection.getresponse().status not in _STARTING:
                    return host
            finally:
                connection.close()
    return None
