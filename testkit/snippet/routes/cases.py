"""Kinds of route change, each played on page.html with a real click. It measures the true time itself."""

import time
from dataclasses import dataclass
from pathlib import Path

from testkit.snippet import case_site
from testkit.snippet.case_site import TELL, WAIT_S, CaseSite, opened, target_paths
from testkit.snippet.site import Reply

HERE = Path(__file__).parent
# Long enough for a page's polls and clocks to have shown themselves.
IDLE_MS = 1500
# How long a page is watched that must report nothing.
SILENCE_S = 4

# The link covers the window, so that no browser's toolbars need be measured.
MONITOR = f"""
<script src="/rumline-auto.js" data-app="cases" data-vitals="off"></script>
<style>html {{ background: white }}
#link::after {{ content: ""; position: fixed; inset: 0; z-index: 9 }}</style>
<script>{{
  {TELL}
  addEventListener("load", () => setTimeout(() => tell({{ready: true}}), {IDLE_MS}));
  Object.defineProperty(window, "truth", {{async set(truth_ms) {{
    await frame(); await frame();
    tell({{truth_ms, frame_ms: [truthDom, performance.now() - t0]}});
  }}}});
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
    return case_site.read_cases(HERE / file, Case)


def _site(case):
    page = (HERE / "page.html").read_text().replace("<!--MONITOR-->", MONITOR)
    return CaseSite(Reply(page.replace("/*SETUP*/", case.setup).replace("/*CLICK*/", case.click)))


def _result(case, site, clicked_s):
    def after_the_load():
        return [event for event in site.events if event["kind"] != "load"]

    wait_s = (SILENCE_S if case.outcome == "none" else WAIT_S) + clicked_s - time.monotonic()
    site.wait(lambda: after_the_load() or site.unmeasured["transition"], wait_s)
    event = next(iter(after_the_load()), None)
    if event:
        site.wait(lambda: "truth_ms" in site.told)
    told = site.told
    waited = event and target_paths(event)
    return Result(
        case, told.get("truth_ms"), told.get("frame_ms"), event, site.unmeasured["transition"], waited
    )


def play(browser, cases):
    """One case has a tab of its own. Several are clicked one after another, so that their waits overlap."""
    sites = [_site(case) for case in cases]
    with opened(browser, sites) as places:
        clicked_s = []
        for site, x in zip(sites, places, strict=True):
            site.click(browser.screen, x)
            clicked_s.append(time.monotonic())
        return list(map(_result, cases, sites, clicked_s))
