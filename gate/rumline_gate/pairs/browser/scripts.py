"""A team's own Playwright script, in Python or JavaScript, played on the gate's tab."""

import inspect
import json
import os
import runpy
import select
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import playwright
from playwright.sync_api import Page

from rumline_gate.pairs.record import Refusal

_MARK = "rumline-gate:"
_POLL_MS = 5


class ScriptError(Exception):
    """Its text is the script's own, and may hold a secret."""


class WaitFor(Protocol):
    def __call__(self, selector: str, name: str | None = None) -> None: ...


@dataclass(frozen=True)
class ScriptHost:
    """What the gate gives a script."""

    page: Page
    wait_for: WaitFor
    base_url: str
    side: str
    timeout_ms: int
    started: Callable[[], None]  # called once the script is loaded, so that loading it is not timed
    check: Callable[[], None]  # raises if the run must stop


def play_python(script: Path, host: ScriptHost) -> None:
    try:
        run = runpy.run_path(str(script)).get("run")
        if not callable(run) or inspect.iscoroutinefunction(run):
            raise ScriptError("it must define a plain function `run`, for Playwright's sync API")
        offered = {"page": host.page, "wait_for": host.wait_for, "base_url": host.base_url, "side": host.side}
        wanted = {name: offered[name] for name in inspect.signature(run).parameters if name in offered}
        host.started()
        run(**wanted)
    except (Refusal, ScriptError):
        raise
    except (Exception, SystemExit) as error:
        raise ScriptError(f"{type(error).__name__}: {error}") from None


def play_javascript(script: Path, host: ScriptHost, debugging_port: int) -> None:
    """With the Node and the Playwright inside Playwright's Python package, so that nothing more is needed."""
    driver = Path(playwright.__file__).parent / "driver"
    tab = host.page.context.new_cdp_session(host.page).send("Target.getTargetInfo")["targetInfo"]["targetId"]
    run = {
        "playwright": str(driver / "package"),
        "endpoint": f"http://127.0.0.1:{debugging_port}",
        "tab": tab,
        "script": str(script.absolute()),
        "baseURL": host.base_url,
        "side": host.side,
        "timeoutMs": host.timeout_ms,
        "mark": _MARK,
    }
    with subprocess.Popen(
        [
            os.environ.get("PLAYWRIGHT_NODEJS_PATH", driver / "node"),
            Path(__file__).with_name("script_runner.mjs"),
        ],
        env=os.environ | {"RUMLINE_GATE_RUN": json.dumps(run)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    ) as process:
        assert process.stdin
        assert process.stdout
        try:
            for request in _requests(process.stdout, host):
                if "error" in request:
                    raise ScriptError(request["error"])
                if "done" in request:
                    return
                if "ready" in request:
                    host.started()
                else:
                    host.wait_for(request["selector"], request.get("name"))
                process.stdin.write(b"\n")
        finally:
            process.kill()
    raise ScriptError("it ended its process")


def _requests(output: IO[bytes], host: ScriptHost) -> Iterator[dict[str, Any]]:
    # Twice the time of a step, so that Playwright's own timeout, which names the step, comes first.
    allowed_s = 2 * host.timeout_ms / 1000
    deadline_s = time.monotonic() + allowed_s
    while time.monotonic() < deadline_s:
        host.check()
        if not select.select([output], [], [], 0)[0]:
            host.page.wait_for_timeout(_POLL_MS)  # the tab's events are handled only inside such a call
        elif not (line := output.readline().decode(errors="replace")):
            return
        elif line.startswith(_MARK):
            yield json.loads(line.removeprefix(_MARK))
            deadline_s = time.monotonic() + allowed_s
    raise ScriptError(f"it neither ended nor called waitFor within {allowed_s:g} s")
