"""Kinds of route change, each played on page.html with a real click. It measures the true time itself."""

import json
import threading
import time
import tomllib
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from testkit.snippet.screen import HEIGHT_PX, WIDTH_PX
from testkit.snippet.site import STATIC, Reply, Server

HERE = Path(__file__).parent
# Long enough for a page's polls and clocks to have shown themselves.
IDLE_MS = 1500
# The add-on waits 8 s when in doubt.
WAIT_S = 40
# How long a page is watched that must report nothing.
SILENCE_S = 4
# Pages that are played together lie on one another, each with a strip of this width showing.
STRIP_PX = 40
MAX_TOGETHER = WIDTH_PX // STRIP_PX
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400"><circle r="400"/></svg>'

# The link covers the window, so that no browser's toolbars need be measured.
MONITOR = f"""
<script src="/rumline.js" data-app="cases" data-load="off"></script>
<script src="/rumline-spa.js"></script>
<style>html {{ background: white }}
#link::after {{ content: ""; position: fixed; inset: 0; z-index: 9 }}</style>
<script>{{
  const tell = (what) => navigator.sendBeacon("/told", JSON.stringify(what));
  addEventListener("load", () => setTimeout(() => tell({{ready: true}}), {IDLE_MS}));
  addEventListener("click", () => tell({{clicked: true}}), true);
  // What the add-on hands to attribution.
  const start = rumline.start;
  rumline.start = (...given) => {{
    const measurement = start(...given), end = measurement.end;
    measurement.end = (ending) => {{
      tell({{waited: ending.waitedFor.map((timing) => new URL(timing.name).pathname)}});
      end(ending);
    }};
    return measurement;
  }};
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  Object.defineProperty(window, "truth", {{async set(truth_ms) {{
    await frame(); await frame();
    tell({{truth_ms, frame_ms: [truthDom, performance.now() - t0]}});
  }}}});
  // The test is over when its site is gone.
  if (top == self) new EventSource("/open").onerror = () => close();
}}</script>"""


@dataclass(frozen=True)
class Case:
    name: str
    click: str
    setup: str = ""
    outcome: str = "ok"
    waited: list | None = None


@dataclass(frozen=True)
class Result:
    case: Case
    truth_ms: float | None
    # The frame with the content ended between these times.
    frame_ms: list | None
    event: dict | None
    unmeasured: int
    waited: list | None

    @property
    def outcome(self):
        return self.event["outcome"] if self.event else "unmeasured" if self.unmeasured else "none"

    @property
    def right_outcome(self):
        return self.outcome == self.case.outcome

    @property
    def right_time(self):
        """Within 50 ms or 10%."""
        measured = self.event and self.truth_ms is not None
        return bool(measured) and abs(self.event["total"] - self.truth_ms) <= max(50, self.truth_ms / 10)

    @property
    def right_requests(self):
        return self.case.waited is None or sorted(self.waited or []) == sorted(self.case.waited)

    @property
    def right_frame(self):
        """What holds on a busy machine too, where two readings of one frame's end can be far apart."""
        return (
            bool(self.event and self.frame_ms) and self.frame_ms[0] <= self.event["total"] <= self.frame_ms[1]
        )

    @property
    def right(self):
        timed = self.case.outcome in ("ok", "error")
        return (
            self.right_outcome and (self.right_time or self.right_frame or not timed) and self.right_requests
        )

    def __str__(self):
        measured = f"{self.event['total']} ms {self.event['stages']}" if self.event else ""
        truth = "none" if self.truth_ms is None else f"{self.truth_ms:.0f} ms"
        return f"{self.case.name}: truth {truth}, {self.outcome} {measured} after {self.waited}"


def read_cases(file):
    text = (HERE / file).read_text()
    if file.endswith(".toml"):
        return [Case(name, **case) for name, case in tomllib.loads(text).items()]
    return [Case(**case) for case in json.loads(text)]


class _CaseSite:
    """The page of one case, with its back end and its collector."""

    def __init__(self, case):
        self.case = case
        self._told, self._events, self._unmeasured = {}, [], 0
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._server = Server(self._respond)
        self.url = self._server.url

    def close(self):
        self._closed.set()
        self._server.close()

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
            page = (HERE / "page.html").read_text().replace("<!--MONITOR-->", MONITOR)
            return Reply(page.replace("/*SETUP*/", self.case.setup).replace("/*CLICK*/", self.case.click))
        if path.startswith("/rumline"):
            return Reply((STATIC / path[1:]).read_text())
        if path == "/stream":
            return Reply("{}", headers=headers, body_delay_s=delay_s)
        self._closed.wait(delay_s)
        if path == "/reset":
            return Reply(status=0)
        if path.endswith(".png"):
            return Reply(PICTURE, headers=headers | {"Content-Type": "image/svg+xml"})
        text = "export default 1" if path == "/chunk.js" else "{}"
        return Reply(text, status=int(asked.get("status", 200)), headers=headers)

    def _take(self, path, body):
        with self._changed:
            if path == "/told":
                self._told.update(body)
            else:
                self._events += body["events"]
                self._unmeasured += body.get("dropped", {}).get("unmeasured", 0)
            self._changed.notify_all()

    def _wait(self, condition, timeout_s=WAIT_S):
        with self._changed:
            return self._changed.wait_for(condition, timeout_s)

    def click(self, screen, x):
        assert self._wait(lambda: "ready" in self._told), f"{self.case.name} did not load"
        screen.click(x, HEIGHT_PX // 2)
        assert self._wait(lambda: "clicked" in self._told), f"{self.case.name} was not clicked"
        self._clicked_s = time.monotonic()

    def result(self):
        expected = self.case.outcome
        wait_s = (SILENCE_S if expected == "none" else WAIT_S) + self._clicked_s - time.monotonic()
        self._wait(lambda: self._events or self._unmeasured, wait_s)
        if self._events:
            self._wait(lambda: "truth_ms" in self._told)
        event = self._events[-1] if self._events else None
        return Result(
            self.case,
            self._told.get("truth_ms"),
            self._told.get("frame_ms"),
            event,
            self._unmeasured,
            self._told.get("waited"),
        )


def play(browser, case):
    """One case in a tab of its own."""
    with closing(_CaseSite(case)) as site:
        browser.open(site.url)
        site.click(browser.screen, WIDTH_PX // 4)
        return site.result()


def play_together(browser, cases):
    """Several cases in frames of one tab, clicked one after another, so that their waits overlap."""
    assert len(cases) <= MAX_TOGETHER
    with ExitStack() as stack:
        sites = [stack.enter_context(closing(_CaseSite(case))) for case in cases]
        frames = "".join(
            f'<iframe src="{site.url}" width={WIDTH_PX} height=760'
            f' style="position:fixed;top:0;left:{number * STRIP_PX}px;border:0"></iframe>'
            for number, site in enumerate(sites)
        )
        closer = f'<script>new EventSource("{sites[0].url}/open").onerror = () => close()</script>'
        browser.open(stack.enter_context(closing(Server(lambda *_: Reply(frames + closer)))).url)
        for number, site in enumerate(sites):
            site.click(browser.screen, number * STRIP_PX + STRIP_PX // 2)
        return [site.result() for site in sites]
