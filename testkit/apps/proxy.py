"""A loopback proxy that delays or fails an app's requests, and adds Rumline's tag to its pages."""

import re
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx

# Nothing is cached, so that every request meets its fault.
REPLACED_HEADERS = {
    "content-length",
    "transfer-encoding",
    "connection",
    "cache-control",
    "etag",
    "last-modified",
}
ERROR_PAGE = "<!doctype html><html><head></head><body><h1>Internal Server Error</h1></body></html>"


@dataclass(frozen=True)
class Fault:
    delay_s: float = 0
    status: int | None = None  # with one, the proxy answers in the app's place


@contextmanager
def _serving(handler):
    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def static_site(directory):
    class Files(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")
            super().end_headers()

        def log_message(self, *_):
            pass

    return _serving(partial(Files, directory=directory))


@contextmanager
def faulty_proxy(upstream, tag, fault_of):
    """`fault_of` is given each request, with its `command`, `path` and `headers`, and returns a Fault."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            # Tabs are closed, and apps stopped, with requests under way.
            with suppress(ConnectionError, httpx.TransportError):
                if self.headers.get("Upgrade"):
                    return self.tunnel()
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                fault = fault_of(self)
                time.sleep(fault.delay_s)
                if fault.status:
                    return self.pass_on(httpx.Response(fault.status, html=ERROR_PAGE))
                request = httpx.Request(
                    self.command, upstream + self.path, headers=self.headers.items(), content=sent
                )
                request.headers["Accept-Encoding"] = "identity"
                answer = transport.handle_request(request)
                try:
                    return self.pass_on(answer)
                finally:
                    answer.close()

        def pass_on(self, answer):
            """Piece by piece, so that a page that is streamed stays so."""
            self.send_response_only(answer.status_code)
            for name, value in answer.headers.multi_items():
                if name not in REPLACED_HEADERS:
                    self.send_header(name, value)
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            untagged = "html" in answer.headers.get("Content-Type", "")
            for piece in answer.iter_bytes():
                if untagged:
                    piece, found = re.subn(rb"<head>", lambda head: head[0] + tag.encode(), piece, count=1)
                    untagged = not found
                self.wfile.write(piece)

        def tunnel(self):
            """For a WebSocket."""
            address = urlsplit(upstream)
            with socket.create_connection((address.hostname, address.port)) as app:
                headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
                app.sendall(f"{self.requestline}\r\n{headers}\r\n".encode())
                other_end = {app: self.connection, self.connection: app}
                while ready := select.select(other_end, [], [], 60)[0]:
                    if not (data := ready[0].recv(65536)):
                        return
                    other_end[ready[0]].sendall(data)

        do_GET = do_POST = do_PUT = do_DELETE = forward

        def log_message(self, *_):
            pass

    with httpx.HTTPTransport() as transport, _serving(Proxy) as url:
        yield url
