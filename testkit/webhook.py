"""A webhook on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "T0KEN-in-the-path"


class Webhook(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/{SECRET}"
        self.taken, self.attempts = [], 0
        self.status = 200  # or a function of the request's body
        self.headers = {}  # of each answer
        self.answering = threading.Event()  # cleared, it keeps each sender waiting
        self.answering.set()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server.status
        status = status(body) if callable(status) else status
        self.server.attempts += 1
        self.server.answering.wait()
        if status == 200:
            self.server.taken.append(body)
        self.send_response(status)
        for name, value in {"content-length": "0", **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def running_webhook(port=0):
    with serving(Webhook(port)) as webhook:
        try:
            yield webhook
        finally:
            webhook.answering.set()
