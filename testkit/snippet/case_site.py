"""The page of one case, with its back end and its collector. The page measures the true time itself.

Every route first waits ?ms=N, and answers with ?status=N. A path that ends in .js is a script, or HTML with
?html=1. /stream sends its headers at once, /reset closes the connection, and /socket is a WebSocket that
answers each message after that many milliseconds. The name localhost leads here too, as another site.
"""

import base64
import hashlib
import json
import threading
import tomllib
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import parse_qsl, urlsplit

from testkit.snippet.screen import HEIGHT_PX, WIDTH_PX
from testkit.snippet.site import STATIC, Reply, Server

# The script waits up to 12 s when in doubt.
WAIT_S = 40
# Pages that are played together lie on one another, each with a strip of this width showing.
STRIP_PX = 40
MAX_TOGETHER = WIDTH_PX // STRIP_PX
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400"><circle r="400"/></svg>'
SOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

# For a script of the page: how it tells the test what happened.
TELL = """
  const tell = (what) => navigator.sendBeacon("/told", JSON.stringify(what));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  addEventListener("click", () => tell({clicked: true}), true);
  // The test is over when its site is gone.
  if (top == self) new EventSource("/open").onerror = () => close();
"""


def read_cases(path, case_type):
    if path.suffix == ".toml":
        return [case_type(name, **case) for name, case in tomllib.loads(path.read_text()).items()]
    return [case_type(**case) for case in json.loads(path.read_text())]


class CaseSite:
    def __init__(self, page: Reply, script_delay_s=0):
        self.told, self.events, self.unmeasured = {}, [], Counter()
        self._page, self._script_delay_s = page, script_delay_s
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._server = Server(self._respond)
        self.url = self._server.url

    def close(self):
        self._closed.set()
        self._server.close()

    def wait(self, condition, timeout_s=WAIT_S):
        with self._changed:
            return self._changed.wait_for(condition, timeout_s)

    def click(self, screen, x):
        assert self.wait(lambda: "ready" in self.told), "the page did not load"
        screen.click(x, HEIGHT_PX // 2)
        assert self.wait(lambda: "clicked" in self.told), "the page was not clicked"

    def _respond(self, request, body):
        _, _, path, query, _ = urlsplit(request.path)
        asked = dict(parse_qsl(query))
        delay_s = int(asked.get("ms", 0)) / 1000
        headers = {"Cache-Control": "no-store"}
        if path in ("/told", "/beacon"):
            self._take(path, json.loads(body))
            return Reply(status=204)
        if path == "/open":
            self._closed.wait()
            return Reply(status=404)
        if path == "/":
            return self._page
        if path == "/left":
            return Reply(f"<script>{TELL} tell({{left: true}})</script>")
        if path.startswith("/rumline"):
            return Reply((STATIC / path[1:]).read_text(), delay_s=self._script_delay_s)
        if path == "/stream":
            return Reply("{}", headers=headers, body_delay_s=delay_s)
        if path == "/socket":
            return self._answer_messages(request, delay_s)
        self._closed.wait(delay_s)
        if path == "/reset":
            return Reply(status=0)
        if path.endswith(".png"):
            return Reply(PICTURE, headers=headers | {"Content-Type": "image/svg+xml"})
        if "html" in asked:
            return Reply("<!doctype html><h1>Home</h1>", headers=headers | {"Content-Type": "text/html"})
        text = "export default 1" if path == "/chunk.js" else "{}"
        return Reply(text, status=int(asked.get("status", 200)), headers=headers)

    def _answer_messages(self, request, delay_s):
        digest = hashlib.sha1((request.headers["Sec-WebSocket-Key"] + SOCKET_GUID).encode()).digest()
        request.wfile.write(
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: " + base64.b64encode(digest) + b"\r\n\r\n"
        )
        # Only short text frames: two bytes of header, four of mask and the text.
        while (header := request.rfile.read(2))[:1] == b"\x81":
            request.rfile.read(4 + (header[1] & 0x7F))
            self._closed.wait(delay_s)
            request.wfile.write(b"\x81\x02{}")
        return Reply(status=0)

    def _take(self, path, body):
        with self._changed:
            if path == "/told":
                self.told.update(body)
            else:
                self.events += body["events"]
                self.unmeasured += Counter(body.get("unmeasured", {}))
                self.unmeasured["transition"] += body.get("dropped", {}).get("unmeasured", 0)
            self._changed.notify_all()


@contextmanager
def opened(browser, sites):
    """Gives where to click on each. Several lie in frames of one tab, so that their waits overlap."""
    assert len(sites) <= MAX_TOGETHER
    with ExitStack() as stack:
        for site in sites:
            stack.enter_context(closing(site))
        if len(sites) == 1:
            browser.open(sites[0].url)
            yield [WIDTH_PX // 4]
            return
        frames = "".join(
            f'<iframe src="{site.url}" width={WIDTH_PX} height=760'
            f' style="position:fixed;top:0;left:{number * STRIP_PX}px;border:0"></iframe>'
            for number, site in enumerate(sites)
        )
        closer = f'<script>new EventSource("{sites[0].url}/open").onerror = () => close()</script>'
        browser.open(stack.enter_context(closing(Server(lambda *_: Reply(frames + closer)))).url)
        yield [number * STRIP_PX + STRIP_PX // 2 for number in range(len(sites))]


def target_paths(event):
    """Of the downloads that the event names, longest first."""
    return [
        "/" + target["target"].partition("/")[2]
        for target in event.get("attribution", [])
        if target["type"] in ("request", "resource")
    ]
