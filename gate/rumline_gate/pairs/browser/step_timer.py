"""Timing a step on the browser's own clock, from its input to the frame that shows what it waits for.

Playwright's own waits look at most twice a second after the first few tries, which is too coarse.
So the gate looks after each frame that changed the page, and steps.js knows when that frame was.
"""

import json
import time
from collections.abc import Sequence
from importlib.resources import files
from itertools import count
from typing import Any

from playwright.sync_api import CDPSession, Error, Locator, Page

from rumline_gate.pairs.config import Step
from rumline_gate.pairs.metrics import STEP

_BINDING = "__rumlineGateMark"
_SHOWN_AT = "(found, selector) => __rumlineGateSteps.shownAt(found[0], selector)"


def first_visible(page: Page, selector: str) -> Locator:
    return page.locator(selector).locator("visible=true").first


def timing_script(steps: Sequence[Step]) -> str:
    selectors = sorted({selector for step in steps for selector in (step.target, step.wait_for) if selector})
    function = files(__package__).joinpath("steps.js").read_text("utf-8").rstrip(";\n")
    return f"({function})({json.dumps(selectors)})"


def is_between_documents(error: Error) -> bool:
    return "context was destroyed" in error.message


class StepTimer:
    def __init__(self, page: Page, session: CDPSession) -> None:
        self.times_ms: dict[str, float] = {}
        self._page = page
        # In Unix time, as a step may end in another document than it began in.
        self._start_ms = self._end_ms = 0.0
        self._page_is_leaving = False
        session.on("Runtime.bindingCalled", self._marked)
        session.send("Runtime.addBinding", {"name": _BINDING})

    def expect_input(self) -> None:
        """The input's own time follows. Some have none: Playwright sets a date field with no real event."""
        self._start_ms = time.time() * 1000

    def has_shown(self, selector: str | None) -> bool:
        """One look. With no selector, the step ends with the first frame after its input."""
        try:
            shown_ms: float = (
                first_visible(self._page, selector).evaluate_all(_SHOWN_AT, selector)
                if selector
                else self._page.evaluate("__rumlineGateSteps.answered()")
            )
        except Error as error:
            if is_between_documents(error):
                return False
            raise
        self._end_ms = max(self._end_ms, shown_ms)
        return shown_ms > 0

    def record(self, name: str) -> str:
        """Gives the name of the step's metric."""
        names = (f"{STEP}{name}" + (f" ({number})" if number > 1 else "") for number in count(1))
        metric = next(metric for metric in names if metric not in self.times_ms)
        self.times_ms[metric] = max(0.0, self._end_ms - self._start_ms)
        return metric

    def _marked(self, call: dict[str, Any]) -> None:
        if call["name"] != _BINDING:
            return
        kind, time_ms = json.loads(call["payload"])
        # A load that the page itself began, as by a link or a redirect, is part of the step under way.
        if kind == "input" or (kind == "opened" and not self._page_is_leaving):
            self._start_ms = time_ms
        self._page_is_leaving = kind == "left"
