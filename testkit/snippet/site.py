"""Two loopback servers: a site that serves test pages, and a collector that records what arrives."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from testkit.shared import ROOT

STATIC = ROOT / "collector/rumline_collector/static"
PACKAGE = ROOT / "js-snippet"
WEB_VITALS = PACKAGE / "node_modules/web-vitals/dist/web-vitals.iife.js"
WAIT_S = 60
# An answer of the collector: the connection is closed with no response.
HANG_UP = (0, {})

# For a test of the snippet's own arithmetic, to which a second browser would add only time.
one_browser = pytest.mark.parametrize("site", ["chromium"], indirect=True)


def within(*bounds):
    """Equals any sum of durations that lie between the driver's bounds, give or take rounding."""
    low, high = map(sum, zip(*bounds, strict=True))
    return pytest.approx((low + high) / 2, abs=(high - low) / 2 + 3 * len(bounds))


@dataclass(frozen=True)
class Reply:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay_s: float = 0
    body_delay_s: float = 0
    early_hints: bool = False
    tail: str = ""  # the rest of the body, which comes later
    tail_delay_s: float = 0


@dataclass(frozen=True)
class Beacon:
    body: dict
    size_bytes: int
    headers: dict
    path: str
    status: int
    arrived_s: float


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            # Tabs are closed with requests under way.
            self.close_connection = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.respond(self, body)
        self.close_connection = True
        if not reply.status:
            return
        if reply.early_hints:
            self.wfile.write(
                b"HTTP/1.1 103 Early Hints\r\nLink: </driver.js>; rel=preload; as=script\r\n\r\n"
            )
        time.sleep(reply.delay_s)
        script = urlsplit(self.path).path.endswith(("js", "mjs"))
        headers = {
            "Content-Type": "text/javascript" if script else "text/html; charset=utf-8",
            "Content-Length": len((reply.body + reply.tail).encode()),
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Expose-Headers": "Retry-After",
            "Connection": "close",
        }
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        time.sleep(reply.body_delay_s)
        self.wfile.write(reply.body.encode())
        time.sleep(reply.tail_delay_s)
        self.wfile.write(reply.tail.encode())

    do_GET = do_POST = do_OPTIONS = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Site:
    """One test's site and collector, on two origins. Pages drive themselves with driver.js."""

    def __init__(self, browser):
        self.browser = browser
        self.beacons = []
        self.notes = {}
        self.answers = []
        self.preflights = 0
        self.script_delay_s = 0
        self.replies = {"/driver.js": Reply(Path(__file__).with_name("driver.js").read_text())}
        self._changed = threading.Condition()
        self._site = Server(self._serve)
        self._collector = Server(self._collect)
        self.url, self.collector_url = self._site.url, self._collector.url

    def close(self):
        self._site.close()
        self._collector.close()

    def _serve(self, request, body):
        path = urlsplit(request.path).path
        if path == "/beacon":
            return self._collect(request, body)
        if path == "/note":
            with self._changed:
                self.notes.update(json.loads(body))
                self._changed.notify_all()
            return Reply()
        if path == "/notes":
            return Reply(json.dumps(self.notes.copy()))
        if path == "/press":
            self.browser.screen.press(body.decode())
            return Reply()
        if path == "/beacons":
            return Reply(str(len(self.beacons)))
        return self.replies.get(path, Reply(status=404))

    def _collect(self, request, body):
        if request.command == "GET":
            return Reply((STATIC / urlsplit(request.path).path[1:]).read_text(), delay_s=self.script_delay_s)
        with self._changed:
            if request.command == "OPTIONS":
                self.preflights += 1
                return Reply(status=204)
            status, headers = self.answers.pop(0) if self.answers else (204, {})
            lowered = {name.lower(): value for name, value in request.headers.items()}
            self.beacons.append(
                Beacon(json.loads(body), len(body), lowered, request.path, status, time.monotonic())
            )
            self._changed.notify_all()
        return Reply(status=status, headers=headers)

    def tag(self, flags="", file="rumline.js", **data):
        attributes = " ".join(f'data-{name}="{value}"' for name, value in ({"app": "mail"} | data).items())
        return f'<script src="{self.collector_url}/{file}" {attributes} {flags}></script>'

    def page(self, path, script="", *, head=None, before="", body="<h1>Inbox</h1>", data=None, **reply):
        """Serves a page whose script runs as an async function. Unless told, no load is measured."""
        head = self.tag(**({"load": "off"} if data is None else data)) if head is None else head
        script_path = f"/script-{len(self.replies)}.js"
        self.replies[script_path] = Reply(f"drive(async () => {{ {script} }});")
        self.replies[path] = Reply(
            '<!doctype html><link rel="icon" href="/driver.js"><script src="/driver.js"></script>'
            + (f"<script>{before}</script>" if before else "")
            + f'{head}<body>{body}<script src="{script_path}"></script>',
            **reply,
        )

    def open(self, path="/"):
        self.browser.open(self.url + path)

    def run(self, script="", *, path="/", **page):
        """Opens a page and waits until its script has returned and its beacons have been answered."""
        self.page(urlsplit(path).path, script, **page)
        self.open(path)
        return self.note("done")

    def wait(self, condition):
        with self._changed:
            met = self._changed.wait_for(lambda: "error" in self.notes or condition(), WAIT_S)
        assert "error" not in self.notes, self.notes["error"]
        assert met, f"waited in vain; notes {self.notes}, beacons {[beacon.body for beacon in self.beacons]}"

    def note(self, name):
        self.wait(lambda: name in self.notes)
        return self.notes[name]

    @property
    def accepted(self):
        return [beacon.body for beacon in self.beacons if beacon.status == 204]

    @property
    def events(self):
        return [event for body in self.accepted for event in body["events"]]

    @property
    def vitals(self):
        return [vital for body in self.accepted for vital in body.get("vitals", [])]

    @property
    def dropped(self):
        counts = {}
        for body in self.accepted:
            for reason, amount in body.get("dropped", {}).items():
                counts[reason] = counts.get(reason, 0) + amount
        return counts

    def event(self, name):
        self.wait(lambda: any(event["name"] == name for event in self.events))
        [found] = [event for event in self.events if event["name"] == name]
        return found
