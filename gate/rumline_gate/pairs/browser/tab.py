"""One tab: loading a page, taking its steps, and waiting until it is quiet."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Error, Page, TimeoutError

from rumline_core.clock import format_span
from rumline_core.model.events import UNACCOUNTED
from rumline_core.text import quoted
from rumline_gate.pairs.browser.cpu_meter import CpuMeter
from rumline_gate.pairs.browser.fetch_log import FetchLog
from rumline_gate.pairs.browser.scripts import ScriptError, ScriptHost, play_javascript, play_python
from rumline_gate.pairs.browser.step_timer import StepTimer, first_visible, is_between_documents
from rumline_gate.pairs.browser.traffic import TabTraffic
from rumline_gate.pairs.browser.watchdog import Watchdog
from rumline_gate.pairs.config import Actions, GateConfig, Step
from rumline_gate.pairs.measuring.harness import Sample
from rumline_gate.pairs.measuring.interruption import Interruption
from rumline_gate.pairs.measuring.redaction import Redaction
from rumline_gate.pairs.metrics import FIRST_LOAD, STAGE, STEP, TOTAL
from rumline_gate.pairs.record import Refusal, SideName

# Added latency in ms, then down and up in kbit/s.
NETWORKS = {"fast-4g": (60, 9000, 1500), "slow-4g": (150, 1600, 750), "3g": (400, 400, 400)}

_POLL_MS = 25
_METRIC_TIMEOUT_MS = 15_000  # of silence, for a metric that should have come
_ASK_AGAIN_MS = 150
_WAIT_SLICE_MS = 1000


def scenario_url(address: str, path: str) -> str:
    """The path goes under the side's own path, and both queries are kept."""
    side, page = urlsplit(address), urlsplit(path)
    return side._replace(
        path=f"{side.path.rstrip('/')}/{page.path.lstrip('/')}" if page.path else side.path,
        query="&".join(filter(None, (side.query, page.query))),
        fragment=page.fragment or side.fragment,
    ).geturl()


@dataclass(frozen=True)
class TabOptions:
    """What all tabs of a run share."""

    config: GateConfig
    project: Path = Path()
    snippets: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    interruption: Interruption = field(default_factory=Interruption)
    redact: Redaction = field(default_factory=Redaction)
    debugging_port: int = 0  # through which a script in JavaScript reaches the browser


class Tab:
    def __init__(self, page: Page, side: SideName, address: str, where: str, run: TabOptions) -> None:
        self.page, self._side, self._address, self._where, self._run = page, side, address, where, run
        self._protocol = protocol = run.config.protocol
        # Twice a step's time, so that a timeout that can name its step comes first.
        self._watchdog = Watchdog(page, 2 * protocol.timeout_ms, run.interruption)
        self._session = page.context.new_cdp_session(page)
        self._traffic = TabTraffic(page, self._session, run.snippets, protocol.block, run.redact)
        self._log = FetchLog(self._session, address, run.redact)
        self._timer = StepTimer(page, self._session)
        self._waits: set[str] = set()
        self._needless_waits: set[str] = set()
        if protocol.cpu_slowdown > 1:
            self._session.send("Emulation.setCPUThrottlingRate", {"rate": protocol.cpu_slowdown})
        if protocol.network in NETWORKS:
            latency_ms, down, up = NETWORKS[protocol.network]
            limits = {"latency": latency_ms, "downloadThroughput": down * 125, "uploadThroughput": up * 125}
            self._session.send("Network.emulateNetworkConditions", {"offline": False, **limits})
        self._cpu = CpuMeter(page)

    def play(self, actions: Actions, expected: Collection[str]) -> Sample:
        try:
            return self._play(actions, expected)
        except Error:
            self._check()  # it may know why: Chromium fails a navigation itself when an error has no body
            raise

    def _play(self, actions: Actions, expected: Collection[str]) -> Sample:
        self.page.goto(scenario_url(self._address, actions.path), wait_until="commit")
        # The browser stops looking for the largest paint at the first input.
        steps = actions.timed_steps()
        waits = list(takewhile(lambda step: not step.has_input, steps))
        for step in waits:
            self._take(step, None)
        self._wait("did not finish loading", lambda ms: self.page.wait_for_load_state("load", timeout=ms))
        paints = self._settle([name for name in expected if name in ("lcp", f"{TOTAL}{FIRST_LOAD}")])
        totals = [name for name in expected if name.startswith(TOTAL)]
        for step, following in zip_longest(steps[len(waits) :], steps[len(waits) + 1 :]):
            self._take(step, following)
            if not following or following.has_input:
                self._settle([] if following else totals)
        if actions.script:
            self._play_script(actions.script)
            self._settle(totals)

        values = {name: paints[name] for name in ("lcp", "fcp", "load") if paints.get(name)}
        timings, stage_of = self._snippet_timings()
        values |= {"cpu": self._cpu.total_ms} | timings | self._timer.times_ms
        # After the CPU time is read, so that looking costs neither side anything.
        drawn = self._ask_probe("drawn") or {}
        return Sample(
            {name: round(value, 2) for name, value in values.items()},
            waits=frozenset(self._waits),
            needless_waits=frozenset(self._needless_waits),
            fetched=self._log.fetched,
            stage_of=stage_of,
            missing_code=frozenset(self._traffic.missing_code),
            errors=frozenset(self._traffic.errors),
            largest_paint_px=paints.get("size") or 0,
            text_px=drawn.get("text", 0),
            pictures_px=drawn.get("pictures", 0),
        )

    def _take(self, step: Step, following: Step | None) -> None:
        """A step that names nothing to wait for lasts until the next one can act."""
        awaited = step.wait_for or (following.target if following else None)
        if step.target:
            target = first_visible(self.page, step.target)
            self._wait(f"did not show {quoted(step.target)}", lambda ms: target.wait_for(timeout=ms))
        was_shown = step.has_input and (not awaited or first_visible(self.page, awaited).count() > 0)
        if step.has_input:
            self._timer.expect_input()
        if step.click:
            first_visible(self.page, step.click).click()
        elif step.fill:
            first_visible(self.page, step.fill).fill(step.typed())
        elif step.press:
            self.page.keyboard.press(step.press)
        metric = self._time(awaited, step.label)
        if step.wait_for or not was_shown:
            self._waits.add(metric)
        if step.wait_for and was_shown:
            self._needless_waits.add(metric)

    def _play_script(self, script: str) -> None:
        started_s = time.monotonic()

        def start() -> None:
            nonlocal started_s
            started_s = time.monotonic()

        def wait_for(selector: str, name: str | None = None) -> None:
            if not isinstance(selector, str):
                raise ScriptError("wait_for takes a selector as text, not a locator")
            self._waits.add(self._time(selector, self._run.redact(name or f"wait for {selector}")))

        host = ScriptHost(
            self.page, wait_for, self._address, self._side, self._protocol.timeout_ms, start, self._check
        )
        try:
            if script.endswith(".py"):
                play_python(self._run.project / script, host)
            else:
                play_javascript(self._run.project / script, host, self._run.debugging_port)
        except ScriptError as error:
            self._check()
            cause = first_line(self._run.redact(str(error)))
            raise Refusal("script-failed", f"{self._where} {script} failed: {cause}") from None
        if not self._waits:
            self._timer.times_ms[f"{STEP}{script}"] = (time.monotonic() - started_s) * 1000
            self._waits.add(f"{STEP}{script}")

    def _time(self, selector: str | None, name: str) -> str:
        failure = f"did not show {quoted(self._run.redact(selector))}" if selector else "drew no frame"
        self._wait(failure, lambda _: self._timer.has_shown(selector))
        return self._timer.record(name)

    def _wait(self, failure: str, attempt: Callable[[int], bool | None]) -> None:
        """In slices, so that Ctrl-C is noticed. An attempt is repeated if it times out or answers False."""
        deadline_s = time.monotonic() + self._protocol.timeout_ms / 1000
        while time.monotonic() < deadline_s:
            self._check()
            with suppress(TimeoutError):
                if attempt(_WAIT_SLICE_MS) is not False:
                    return
        raise Refusal(
            "page-failed", f"{self._where} {failure} within {format_span(self._protocol.timeout_ms)}"
        )

    def _settle(self, expected: list[str]) -> dict[str, Any]:
        """Wait until the page is quiet and has given the expected metrics, or has plainly failed to."""
        protocol, traffic = self._protocol, self._traffic
        deadline_s = time.monotonic() + (protocol.timeout_ms + protocol.settle_ms) / 1000
        traffic.note_activity()
        while True:
            self.page.wait_for_timeout(_POLL_MS)
            self._check()
            late = time.monotonic() > deadline_s
            paints = self._ask_probe("idle") if traffic.quiet_ms() >= protocol.settle_ms else None
            # The page may have started a request while its main thread was being waited for.
            if paints is not None and traffic.quiet_ms() >= protocol.settle_ms:
                had = {name for name, value in paints.items() if value} | set(self._snippet_timings()[0])
                wanted = {*expected, *([f"{TOTAL}{FIRST_LOAD}"] if paints["manual"] else [])}
                if wanted <= had or late or traffic.quiet_ms() > _METRIC_TIMEOUT_MS:
                    self._cpu.read()
                    return paints
                self.page.wait_for_timeout(_ASK_AGAIN_MS)
            elif late:
                # Measuring anyway would make a page look faster the later its content comes.
                raise Refusal(
                    "page-failed",
                    f"{self._where} was still busy with {quoted(traffic.busy_with())} after "
                    f"{format_span(protocol.timeout_ms)}; if that is polling, add it to protocol.block",
                )

    def _ask_probe(self, question: str) -> dict[str, Any] | None:
        """None while the page is between two documents."""
        try:
            return dict(self.page.evaluate(f"__rumlineGate.{question}()"))
        except Error as error:
            if is_between_documents(error):
                return None
            raise

    def _check(self) -> None:
        self._run.interruption.check()
        if self._watchdog.fired:
            span = format_span(2 * self._protocol.timeout_ms)
            raise Refusal(
                "page-failed", f"{self._where} hung: the page or its script gave no answer for {span}"
            )
        self._watchdog.reset()
        if self._traffic.error_page:
            raise Refusal("error-page", f"{self._where} got {self._traffic.error_page}")

    def _snippet_timings(self) -> tuple[dict[str, float], dict[str, str]]:
        """Events of one name add up."""
        values: dict[str, float] = defaultdict(float)
        stage_of = {}
        for event in self._traffic.events:
            name = FIRST_LOAD if event["kind"] == "load" else self._run.redact(event["name"])
            if event["outcome"] in ("error", "timeout"):
                raise Refusal("app-error", f"{self._where} reported {quoted(name)} as {event['outcome']}")
            if event["outcome"] != "ok":
                continue
            values[f"{TOTAL}{name}"] += event["total"]
            stages = event["stages"]
            for stage, stage_ms in (
                stages | {UNACCOUNTED: event["total"] - sum(stages.values())} if stages else {}
            ).items():
                values[f"{STAGE}{name}:{stage}"] += stage_ms
                stage_of[f"{STAGE}{name}:{stage}"] = f"{TOTAL}{name}"
        return dict(values), stage_of


def first_line(message: str) -> str:
    """Of Playwright's error, without the address, which may carry a token."""
    return re.sub(r"\b\w+\.\w+: | (at|to) \"?https?://\S+", "", message.partition("\n")[0])
