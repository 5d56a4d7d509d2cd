"""A loopback proxy that delays an app's requests, and adds Rumline's tags to its pages."""

import re
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx

# The body is passed on whole, and nothing is cached, so that every request is delayed.
REPLACED_HEADERS = {"content-length", "transfer-encoding", "connection", "cache-control"}


@contextmanager
def _serving(handler):
    class Quiet(ThreadingHTTPServer):
        request_queue_size = 128

    with Quiet(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def static_site(directory):
    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    return _serving(partial(Files, directory=directory))


@contextmanager
def delaying_proxy(upstream, tags, delay_s):
    """`delay_s` gives the delay for a path."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = httpx.Request(
                self.command, upstream + self.path, headers=self.headers.items(), content=sent
            )
            request.headers["Accept-Encoding"] = "identity"
            answer = transport.handle_request(request)
            body = answer.read()
            if "html" in answer.headers.get("Content-Type", ""):
                body = re.sub(rb"<head>", lambda head: head[0] + tags.encode(), body, count=1)
            time.sleep(delay_s(self.path))
            kept = [header for header in answer.headers.multi_items() if header[0] not in REPLACED_HEADERS]
            # Tabs are closed with requests under way.
            with suppress(ConnectionError):
                self.send_response_only(answer.status_code)
                for name, value in (*kept, ("Content-Length", len(body)), ("Cache-Control", "no-store")):
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = forward

        def log_message(self, *_):
            pass

    with httpx.HTTPTransport() as transport, _serving(Proxy) as url:
        yield url
