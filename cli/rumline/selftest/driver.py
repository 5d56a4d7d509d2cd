"""Uses the mail app as a person would: real page loads and real clicks."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from rumline.selftest import plan

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

# Without a graphics card, every pixel costs processor time that would disturb the next sample.
_WIDTH, _HEIGHT = 860, 480


def load(page: "Page", url: str) -> None:
    with _until_announced(page, "load"):
        page.goto(url, wait_until="commit")


def click(page: "Page", selector: str, transition: str) -> None:
    with _until_announced(page, transition):
        page.click(selector)


@contextmanager
def _until_announced(page: "Page", name: str) -> Iterator[None]:
    # The app logs a line after each frame. Polling the page instead would add to its timings.
    with page.expect_console_message(lambda message: message.text.startswith(f"mail: {name} ")):
        yield


class Visitor:
    """Has one tab only: Chromium draws a tab behind another once a second, while calling it visible."""

    def __init__(self, browser: "Browser", mail_url: str) -> None:
        self._page = browser.new_page(viewport={"width": _WIDTH, "height": _HEIGHT})
        self._mail_url = mail_url
        self._dice = random.Random(0)
        self._load(plan.WARM_UP, plan.BASELINE)
        self._open_messages(1)

    def play_loads(self) -> None:
        for scenario in self._interleaved((plan.BASELINE, plan.SLOW_FIRST_BYTE), plan.LOADS):
            self._load(plan.load_release(scenario), scenario)
        self._flush()

    def play_clicks(self) -> None:
        for scenario in self._interleaved((plan.BASELINE, *plan.SLOWED_STAGES), plan.VISITS):
            self._visit(scenario, plan.CLICKS_A_VISIT)

    def play_failures(self) -> None:
        self._visit(plan.FAILING, plan.FAILING_CLICKS)

    def _visit(self, scenario: str, clicks: int) -> None:
        self._load(scenario, scenario)
        self._open_messages(clicks)
        # Leaving at once would send the last click before the browser has reported its scripts.
        self._flush()

    def _load(self, release: str, scenario: str) -> None:
        query = urlencode({"release": release, "delay": plan.ADDED_MS, scenario: "on"})
        load(self._page, f"{self._mail_url}/?{query}")

    def _open_messages(self, count: int) -> None:
        for turn in range(count):
            click(self._page, f"#list button:nth-of-type({turn % 4 + 1})", plan.TRANSITION)

    def _flush(self) -> None:
        self._page.evaluate("rumline.flush()")

    def _interleaved(self, scenarios: Sequence[str], turns: int) -> Iterator[str]:
        """Each scenario once a turn, in changing order, so that a busy spell hits them all alike."""
        for _ in range(turns):
            yield from self._dice.sample(scenarios, len(scenarios))
