"""Kinds of first load and of interaction, each played on page.html with the async tag and real input."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from testkit.snippet import case_site
from testkit.snippet.case_site import TELL, CaseSite, opened, target_paths
from testkit.snippet.site import Reply

HERE = Path(__file__).parent
IDLE_BEFORE_INPUT_MS = 3000
LEAVE_AFTER_MS = 6000
KEY_PAUSE_MS = 120
STREAM_PAUSE_S = 1.5

# What the bodies of the cases share.
PARTS = {
    "SHELL": "<header><b>Acme</b> <a href=/a>Orders</a> <a href=/b>Customers</a></header>",
    "PARAGRAPH": "<p>"
    + "Orders rose in every region but one, and most of that came from returning buyers. " * 4
    + "</p>",
}
PARTS["ARTICLE"] = "<h1>Yearly report</h1>" + PARTS["PARAGRAPH"] * 3

# The control covers the window, so that no browser's toolbars need be measured.
MONITOR = f"""
<script async src="/rumline-auto.js" data-app="cases" data-vitals="off"></script>
<style>html {{ background: white }}
button#go::after {{ content: ""; position: fixed; inset: 0; z-index: 9 }}</style>
<script>{{
  {TELL}
  let timer;
  // On a busy machine, the page or the script may need longer.
  let isAwaited = WILL_DRAW;
  const leaveLater = (_, afterMs = {LEAVE_AFTER_MS}) => {{
    const leave = () => (isAwaited || !window.rumline ? leaveLater(_, 500) : location.replace("/left"));
    clearTimeout(timer);
    timer = setTimeout(leave, afterMs);
  }};
  if (IS_LOAD) leaveLater();
  else addEventListener("load", () => setTimeout(() => tell({{ready: true}}), {IDLE_BEFORE_INPUT_MS}));
  for (const input of ["click", "keydown"]) addEventListener(input, leaveLater, true);
  addEventListener("click", () => document.querySelector("input#go")?.focus(), true);
  new PerformanceObserver((list) => {{
    const [paint] = list.getEntriesByName("first-contentful-paint");
    if (paint) tell({{paint_ms: paint.startTime - t0}});
  }}).observe({{type: "paint", buffered: true}});
  // A busy machine may paint the start of a document before it has parsed the content.
  addEventListener("DOMContentLoaded", async () => {{
    await frame(); await frame();
    tell({{parsed_ms: performance.now() - t0}});
  }});
  Object.defineProperty(window, "truth", {{async set(truth_ms) {{
    await frame(); await frame();
    isAwaited = false;
    tell({{truth_ms, frame_ms: performance.now() - t0}});
  }}}});
}}</script>"""


@dataclass(frozen=True)
class Case:
    name: str
    body: str
    script: str = ""
    outcome: str = "ok"
    keys: str = ""
    # The rest of the document, which comes after a pause.
    streamed: str = ""
    # The path of the first target, and what the event would gain without some, by path.
    target: str | None = None
    saves_ms: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    case: Case
    events: list
    truth_ms: float | None
    # The frame with the content had ended by this time.
    frame_ms: float | None

    @property
    def right_outcome(self):
        return ([event["outcome"] for event in self.events] or ["none"]) == [self.case.outcome]

    @property
    def right_time(self):
        """Within 100 ms or 10%, or in a frame that a busy machine stretched. An error has no true time."""
        if self.case.outcome != "ok":
            return True
        if not self.events or self.truth_ms is None:
            return False
        slack_ms = max(100, self.truth_ms / 10)
        return (
            self.truth_ms - slack_ms
            <= self.events[0]["total"]
            <= max(self.truth_ms + slack_ms, self.frame_ms or 0)
        )

    @property
    def right_targets(self):
        event = self.events[0] if self.events else {}
        saves_ms = {
            "/" + found["target"].partition("/")[2]: found.get("saves_ms")
            for found in event.get("attribution", [])
        }
        return (self.case.target is None or target_paths(event)[:1] == [self.case.target]) and all(
            abs((saves_ms.get(path) or 0) - ms) <= max(100, ms / 10)
            for path, ms in self.case.saves_ms.items()
        )

    @property
    def right(self):
        return self.right_outcome and self.right_time and self.right_targets

    def __str__(self):
        found = [
            (
                event["name"],
                event["outcome"],
                event["total"],
                event["stages"],
                [
                    (target["target"].partition("/")[2], target["ms"], target.get("saves_ms"))
                    for target in event["attribution"]
                ],
            )
            for event in self.events
        ]
        return f"{self.case.name}: truth {self.case.outcome} {round(self.truth_ms or 0)} ms, found {found}"


def read_cases(file):
    return case_site.read_cases(HERE / file, Case)


def _site(case, kind, script_delay_s):
    will_draw = case.outcome == "ok" and "draw" in case.script + case.streamed
    monitor = MONITOR.replace("IS_LOAD", str(int(kind == "load"))).replace("WILL_DRAW", str(int(will_draw)))
    page = (HERE / "page.html").read_text().replace("<!--MONITOR-->", monitor)
    page, tail = page.replace("<!--BODY-->", case.body).replace("/*SCRIPT*/", case.script), case.streamed
    for name, part in PARTS.items():
        page, tail = page.replace(f"{{{name}}}", part), tail.replace(f"{{{name}}}", part)
    return CaseSite(Reply(page, tail=tail, tail_delay_s=STREAM_PAUSE_S if tail else 0), script_delay_s)


def play(browser, cases, kind, script_delay_s=0):
    """`kind` is "load" or "interaction". One case has a tab of its own, and several overlap in one."""
    sites = [_site(case, kind, script_delay_s) for case in cases]
    with opened(browser, sites) as places:
        for case, site, x in zip(cases, sites, places, strict=True):
            if kind == "interaction":
                site.click(browser.screen, x)
            if case.keys:
                browser.screen.type(case.keys, KEY_PAUSE_MS)
        for case, site in zip(cases, sites, strict=True):
            assert site.wait(lambda site=site: "left" in site.told), f"{case.name} was not left"
        # The beacon that leaves with a page may arrive after the next page.
        time.sleep(0.3)
        return [
            Result(
                case,
                [event for event in site.events if (event["kind"] == "load") == (kind == "load")],
                site.told.get("truth_ms", site.told.get("paint_ms") if kind == "load" else None),
                site.told.get("frame_ms", site.told.get("parsed_ms")),
            )
            for case, site in zip(cases, sites, strict=True)
        ]
