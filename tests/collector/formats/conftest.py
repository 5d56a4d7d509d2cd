import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from testkit.service import running_service

CONFIG = """
keep_bots = true
refresh = 6
workers = 2

[limits]
apps = 100
"""


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """Tests share it, each under apps of its own."""
    with running_service(tmp_path_factory.mktemp("peers"), config=CONFIG) as running:
        yield running


@pytest.fixture(scope="module")
def site():
    """Its address, and its files by path. Those under /slow take 400 ms."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path
            body = files.get(path, "").encode()
            time.sleep(0.4 * path.startswith("/slow"))
            self.send_response(200)
            self.send_header(
                "content-type", f"text/{'javascript' if path.endswith('.js') else 'html'}; charset=utf-8"
            )
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://localhost:{server.server_port}", files
        server.shutdown()


@pytest.fixture
def page(chromium):
    opened = chromium.new_page()
    opened.set_default_timeout(120_000)
    yield opened
    opened.close()
