"""Samples from Chromium: one scenario, played in a fresh context."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from importlib.resources import files
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, CDPSession, Error, Page, TimeoutError

from rumline_core.clock import format_span
from rumline_core.model.events import UNACCOUNTED
from rumline_core.text import quoted
from rumline_gate.pairs.config import GateConfig, Protocol, Step
from rumline_gate.pairs.harness import Sample
from rumline_gate.pairs.interruption import Interruption
from rumline_gate.pairs.metrics import FIRST_LOAD, STAGE, TOTAL
from rumline_gate.pairs.record import Refusal, SideName
from rumline_gate.pairs.traffic import Traffic

# Added latency in ms, then down and up in kbit/s.
NETWORKS = {"fast-4g": (60, 9000, 1500), "slow-4g": (150, 1600, 750), "3g": (400, 400, 400)}

_POLL_MS = 25
_PATIENCE_MS = 15_000  # of silence, for a metric that should have come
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


class BrowserSampler:
    def __init__(
        self,
        browser: Browser,
        addresses: Mapping[SideName, str],
        config: GateConfig,
        snippets: Mapping[str, bytes],
        interruption: Interruption,
    ) -> None:
        self._browser, self._addresses, self._snippets = browser, addresses, snippets
        self._scenarios = {scenario.name: scenario for scenario in config.scenarios}
        self._protocol = config.protocol
        self._interruption = interruption
        self._probe = files(__package__).joinpath("probe.js").read_text("utf-8")

    def sample(self, side: SideName, scenario: str, expected: Collection[str]) -> Sample:
        where = f"the {side}, in scenario {quoted(scenario)},"
        played = self._scenarios[scenario]
        width, height = self._protocol.viewport
        try:
            # A service worker's requests would pass by the watch on beacons.
            with self._browser.new_context(
                viewport={"width": width, "height": height}, service_workers="block"
            ) as context:
                context.add_init_script(self._probe)
                context.set_default_timeout(self._protocol.timeout_ms)
                visit = _Visit(context.new_page(), where, self._protocol, self._snippets, self._interruption)
                return visit.play(scenario_url(self._addresses[side], played.path), played.steps, expected)
        except Error as error:
            self._interruption.check()
            raise Refusal("page-failed", f"{where} could not be measured: {_cause(error)}") from None


class _Visit:
    def __init__(
        self,
        page: Page,
        where: str,
        protocol: Protocol,
        snippets: Mapping[str, bytes],
        interruption: Interruption,
    ) -> None:
        self._page, self._where, self._protocol, self._interruption = page, where, protocol, interruption
        self._session = page.context.new_cdp_session(page)
        self._traffic = Traffic(page, self._session, snippets, protocol.block)
        self._cpu_ms = 0.0
        if protocol.cpu_slowdown > 1:
            self._session.send("Emulation.setCPUThrottlingRate", {"rate": protocol.cpu_slowdown})
        if protocol.network in NETWORKS:
            latency_ms, down, up = NETWORKS[protocol.network]
            limits = {"latency": latency_ms, "downloadThroughput": down * 125, "uploadThroughput": up * 125}
            self._session.send("Network.emulateNetworkConditions", {"offline": False, **limits})
        self._meter = self._start_cpu_meter()

    def play(self, url: str, steps: list[Step], expected: Collection[str]) -> Sample:
        try:
            self._page.goto(url, wait_until="commit")
        finally:
            # Chromium fails the navigation itself when an error has no body.
            self._refuse_error_page()
        self._wait("did not finish loading", lambda ms: self._page.wait_for_load_state("load", timeout=ms))
        # The browser stops looking for the largest paint at the first input.
        waits = list(takewhile(lambda step: step.wait_for, steps))
        for step in waits:
            self._take(step)
        paints = self._settle([name for name in expected if name in ("lcp", f"{TOTAL}{FIRST_LOAD}")])
        for number, step in enumerate(steps[len(waits) :], len(waits) + 1):
            self._take(step)
            is_last = number == len(steps)
            if is_last or not steps[number].wait_for:
                self._settle([name for name in expected if is_last and name.startswith(TOTAL)])

        values = {name: paints[name] for name in ("lcp", "fcp", "load") if paints.get(name)}
        timings, stage_of = self._snippet_timings()
        return Sample(
            {name: round(value, 2) for name, value in (values | {"cpu": self._cpu_ms} | timings).items()},
            stage_of=stage_of,
            missing_code=frozenset(self._traffic.missing_code),
            errors=frozenset(self._traffic.errors),
            largest_paint_px=paints.get("size") or 0,
        )

    def _take(self, step: Step) -> None:
        selector = step.click or step.fill or step.wait_for or ""
        target = self._page.locator(selector).locator("visible=true").first
        self._wait(f"did not show {quoted(selector)}", lambda ms: target.wait_for(timeout=ms))
        if step.click:
            target.click()
        elif step.fill:
            target.fill(step.text or "")

    def _wait(self, failure: str, wait: Callable[[int], None]) -> None:
        """In slices, so that Ctrl-C is noticed."""
        deadline_s = time.monotonic() + self._protocol.timeout_ms / 1000
        while time.monotonic() < deadline_s:
            self._interruption.check()
            self._refuse_error_page()
            with suppress(TimeoutError):
                return wait(_WAIT_SLICE_MS)
        raise Refusal(
            "page-failed", f"{self._where} {failure} within {format_span(self._protocol.timeout_ms)}"
        )

    def _settle(self, expected: list[str]) -> dict[str, Any]:
        """Wait until the page is quiet and has given the expected metrics, or has plainly failed to."""
        protocol, traffic = self._protocol, self._traffic
        deadline_s = time.monotonic() + (protocol.timeout_ms + protocol.settle_ms) / 1000
        traffic.stir()
        while True:
            self._interruption.check()
            self._page.wait_for_timeout(_POLL_MS)
            self._refuse_error_page()
            late = time.monotonic() > deadline_s
            paints = self._idle() if traffic.quiet_ms() >= protocol.settle_ms else None
            # The page may have started a request while its main thread was being waited for.
            if paints is not None and traffic.quiet_ms() >= protocol.settle_ms:
                had = {name for name, value in paints.items() if value} | set(self._snippet_timings()[0])
                wanted = {*expected, *([f"{TOTAL}{FIRST_LOAD}"] if paints["manual"] else [])}
                if wanted <= had or late or traffic.quiet_ms() > _PATIENCE_MS:
                    self._count_cpu()
                    return paints
                self._page.wait_for_timeout(_ASK_AGAIN_MS)
            elif late:
                # Measuring anyway would make a page look faster the later its content comes.
                raise Refusal(
                    "page-failed",
                    f"{self._where} was still busy with {quoted(traffic.busy_with())} after "
                    f"{format_span(protocol.timeout_ms)}; if that is polling, add it to protocol.block",
                )

    def _idle(self) -> dict[str, Any] | None:
        """None while the page is between two documents."""
        try:
            # Through wait_for_function, as `evaluate` would wait for ever on a page that hangs.
            paints = self._page.wait_for_function("__rumlineGate.idle().then(JSON.stringify)").json_value()
        except Error as error:
            if "context was destroyed" in error.message:
                return None
            raise
        return dict(json.loads(str(paints)))

    def _start_cpu_meter(self) -> CDPSession:
        """A session's counters may or may not survive a navigation, so each step gets a new one."""
        meter = self._page.context.new_cdp_session(self._page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        return meter

    def _count_cpu(self) -> None:
        seconds = {
            item["name"]: item["value"] for item in self._meter.send("Performance.getMetrics")["metrics"]
        }
        self._cpu_ms += (seconds["TaskDuration"] - seconds.get("DevToolsCommandDuration", 0)) * 1000
        self._meter = self._start_cpu_meter()

    def _refuse_error_page(self) -> None:
        if self._traffic.error_page:
            raise Refusal("error-page", f"{self._where} got {self._traffic.error_page}")

    def _snippet_timings(self) -> tuple[dict[str, float], dict[str, str]]:
        """Events of one name add up."""
        values: dict[str, float] = defaultdict(float)
        stage_of = {}
        for event in self._traffic.events:
            name = FIRST_LOAD if event["kind"] == "load" else event["name"]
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


def _cause(error: Error) -> str:
    """The first line, without the address, which may carry a token."""
    return re.sub(r"^\w+\.\w+: | (at|to) \"?https?://\S+", "", error.message.partition("\n")[0])
