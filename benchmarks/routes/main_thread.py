"""The main thread's CPU time in Chromium, for route changes, with and without /rumline-auto.js.

python -m benchmarks.routes.main_thread [--changes N] [PAGE ...]
"""

import argparse
import json
from contextlib import ExitStack, closing
from statistics import median
from typing import Any

from playwright.sync_api import Browser

from rumline_core.chromium import launch_chromium
from testkit.snippet.site import STATIC, Reply, Server

# The script decides 2 to 3 s after the content, and sends 1.2 s later.
WATCH_MS = 5000

PAGE = """<!doctype html><meta charset=utf-8>
{tag}
<nav><a id=link href="/next">Next</a></nav><div id=feed></div><main id=out><h1>Home</h1></main>
<script>
  const cells = (n) => [`Order ${{n}}`, "Ada Lovelace", "Shipped", (n * 1.37).toFixed(2)];
  const row = (n) => `<tr>${{cells(n).map((cell) => `<td>${{cell}}</td>`).join("")}}</tr>`;
  const table = (rows) => `<table>${{Array.from({{length: rows}}, (_, n) => row(n)).join("")}}</table>`;
  {setup}
  link.onclick = async (event) => {{
    event.preventDefault();
    history.pushState(null, "", `/page/${{history.length}}`);
    out.innerHTML = "<p>Loading…</p>";
    await (await fetch("/api")).json();
    {draw}
  }};
</script>"""

TICKER = """
  feed.innerHTML = "<span>0</span> ".repeat(100);
  var turns = 0;
  const tick = () => {{
    for (const span of feed.children) span.textContent = Math.random().toFixed(3);
    turns++;
    {again}
  }};
"""
ARTICLE = (
    'out.innerHTML = "<h1>Report</h1>" + `<p>${"Orders rose in every region. ".repeat(12)}</p>`.repeat(4);'
)

# The name, then the page's setup and what its route draws.
PAGES = {
    "5000-nodes-at-once": ("", "out.innerHTML = table(1000);"),
    "5000-nodes-one-by-one": (
        "",
        """out.innerHTML = "<table></table>";
        for (let n = 0; n < 1000; n++) {
          const tr = out.firstChild.appendChild(document.createElement("tr"));
          for (const cell of cells(n)) tr.appendChild(document.createElement("td")).textContent = cell;
        }""",
    ),
    "mutating-every-frame": (TICKER.format(again="requestAnimationFrame(tick);") + "tick();", ARTICLE),
    "mutating-without-pause": (
        TICKER.format(again="channel.port2.postMessage(0);")
        + "const channel = new MessageChannel(); channel.port1.onmessage = tick; tick();",
        ARTICLE,
    ),
}


class Tab:
    """One of the pages, on a site of its own."""

    def __init__(self, stack: ExitStack, browser: Browser, name: str, with_tag: bool) -> None:
        setup, draw = PAGES[name]
        tag = '<script src="/rumline-auto.js" data-app="cost"></script>' if with_tag else ""
        self._html = PAGE.format(tag=tag, setup=setup, draw=draw)
        self.with_tag = with_tag
        self.outcomes: list[str] = []
        self.spent_ms: list[float] = []
        self._clicked_at_ms: float | None = None
        self.page = stack.enter_context(browser.new_context()).new_page()
        self.page.goto(stack.enter_context(closing(Server(self._respond))).url)
        self._session = self.page.context.new_cdp_session(self.page)
        self._session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def _respond(self, request: Any, body: bytes) -> Reply:
        if request.path == "/beacon":
            beacon = json.loads(body)
            changes = [event for event in beacon["events"] if event["kind"] != "load"]
            self.outcomes += [*(event["outcome"] for event in changes), *beacon.get("dropped", ())]
            return Reply(status=204)
        if request.path.endswith(".js"):
            return Reply((STATIC / request.path[1:]).read_text())
        return Reply("{}", delay_s=0.2) if request.path == "/api" else Reply(self._html)

    def note_time(self) -> None:
        """That since the last call. A loop may get fewer turns with the script, so it is for one turn."""
        metrics = self._session.send("Performance.getMetrics")["metrics"]
        task_ms = 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
        turns = self.page.evaluate("() => { const done = window.turns; turns = 0; return done; }")
        if self._clicked_at_ms is not None:
            self.spent_ms.append((task_ms - self._clicked_at_ms) / (turns or 1))
        self._clicked_at_ms = task_ms


def measure(browser: Browser, name: str, changes: int) -> list[Tab]:
    """Tabs with and without the script take turns, so that both meet the same machine."""
    pairs = 1 if name.startswith("mutating") else 4
    with ExitStack() as stack:
        tabs = [Tab(stack, browser, name, with_tag) for with_tag in (False, True) * pairs]
        for change in range(changes + 1):
            for tab in tabs:
                tab.note_time()
                if change < changes:
                    tab.page.mouse.click(20, 16)
                tab.page.wait_for_timeout(WATCH_MS / len(tabs))
        for tab in tabs:
            # On a busy machine the last event may still be waiting.
            tab.page.keyboard.press("Shift")
            tab.page.evaluate("window.rumline?.flush()")
            assert tab.outcomes == ["ok"] * changes * tab.with_tag, tab.outcomes
    return tabs


def comparison(tabs: list[Tab], changes: slice) -> str:
    before_ms, after_ms = (
        median(ms for tab in tabs if tab.with_tag == side for ms in tab.spent_ms[changes])
        for side in (False, True)
    )
    return f"{before_ms:.2f} ms without, {after_ms:.2f} ms with, {after_ms / before_ms - 1:+.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=8)
    parser.add_argument("pages", nargs="*", default=list(PAGES))
    arguments = parser.parse_args()
    with launch_chromium() as browser:
        for name in arguments.pages:
            tabs = measure(browser, name, arguments.changes)
            # The first also pays for compiling the script.
            print(f"{name}\n  first change:  {comparison(tabs, slice(1))}")
            print(f"  later changes: {comparison(tabs, slice(1, None))}", flush=True)


if __name__ == "__main__":
    main()
