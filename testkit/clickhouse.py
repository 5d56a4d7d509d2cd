"""A ClickHouse server to test against, and a proxy that makes it fail."""

import http.client
import os
import random
import ssl
import subprocess
import sys
import threading
from collections import deque, namedtuple
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

from testkit.clickhouse_front import read_body
from testkit.shared import ROOT
from testkit.store import REAL_SERVER, drop_database, new_database


@contextmanager
def running_front(directory, *, password="", port=0, config=None, engine=None):
    """The URL of a test-only HTTP front on the embedded engine. Any user name is accepted.

    `engine`, or else RUMLINE_TEST_ENGINE, is the folder of another version, from scripts/setup-clickhouse.
    """
    engine = engine or os.environ.get("RUMLINE_TEST_ENGINE")
    command = [sys.executable, "-m", "testkit.clickhouse_front", directory, port, password]
    with subprocess.Popen(
        list(map(str, [*command, *([config] if config else [])])),
        cwd=ROOT,
        env=os.environ | ({"PYTHONPATH": str(engine)} if engine else {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            yield f"http://default:{quote(password, safe='')}@127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


@contextmanager
def clickhouse_server(directory, *, password=""):
    """The URL, with credentials, of a new database: on RUMLINE_TEST_CLICKHOUSE_URL, or else on a front."""
    if REAL_SERVER:
        yield (url := new_database(REAL_SERVER))
        drop_database(url)
    else:
        with running_front(directory, password=password) as front:
            yield new_database(front)


Request = namedtuple("Request", "fields body")


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        proxy, body = self.server, read_body(self)
        proxy.requests.append(Request(dict(parse_qsl(urlsplit(self.path).query)), body))
        proxy.flowing.wait()
        if proxy.down:
            self.close_connection = True
            return
        headers = {k: v for k, v in self.headers.items() if k.lower() not in ("transfer-encoding", "host")}
        connect = (
            http.client.HTTPSConnection if proxy.target.scheme == "https" else http.client.HTTPConnection
        )
        with closing(connect(proxy.target.hostname, proxy.target.port)) as upstream:
            upstream.request(self.command, self.path, body, headers)
            reply = upstream.getresponse()
            content = reply.read()
        is_insert = "INSERT INTO" in unquote_plus(self.path) or b"INSERT INTO" in body[:20_000]
        if is_insert and proxy.random.random() < proxy.losing:
            proxy.lost += 1
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("transfer-encoding", "content-length", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST


class FaultyProxy(ThreadingHTTPServer):
    """Set `down` to cut every request off, clear `flowing` to stall them, and set `losing` to the share
    of inserts that are carried out but never answered. `requests` holds the latest that were sent."""

    def __init__(self, target_url, certificate=None):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = urlsplit(target_url)
        self.down, self.losing, self.lost = False, 0, 0
        self.requests = deque(maxlen=1000)
        self.random = random.Random(1)
        self.flowing = threading.Event()
        self.flowing.set()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        credentials = "".join(self.target.netloc.rpartition("@")[:2])
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://{credentials}127.0.0.1:{self.server_port}{self.target.path}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed in the middle of requests here."""
