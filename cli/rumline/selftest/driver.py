"""Uses the mail app as a person would: real page loads and real clicks."""

import random
from collections.abc import Callable, Iterator, Sequence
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


@contextmanager
def scenarios_played(browser: "Browser", mail_url: str, progress: Callable[[str], None]) -> Iterator[None]:
    """Play every scenario. The tabs stay open until exit, so that their last beacons can leave."""

    def tab(release: str) -> "Page":
        page = context.new_page()
        load(page, address(release, plan.BASELINE))
        return page

    def address(release: str, scenario: str) -> str:
        return f"{mail_url}/?{urlencode({'release': release, 'delay': plan.ADDED_MS, scenario: 'on'})}"

    def open_message(page: "Page", turn: int) -> None:
        click(page, f"#list button:nth-of-type({turn % 4 + 1})", plan.TRANSITION)

    with browser.new_context(viewport={"width": _WIDTH, "height": _HEIGHT}) as context:
        progress(f"loading the app {plan.LOADS} times each with and without a slow first byte")
        loading_tab = tab(plan.WARM_UP)
        for _, scenario in _interleaved((plan.BASELINE, plan.SLOW_FIRST_BYTE), plan.LOADS):
            load(loading_tab, address(f"load-{scenario}", scenario))

        progress(f"opening {plan.CLICKS} messages each: as is, and with a slow back end, templates or layout")
        tabs = {scenario: tab(scenario) for scenario in (plan.BASELINE, *plan.SLOWED_STAGES)}
        for scenario in plan.SLOWED_STAGES:
            tabs[scenario].check(f"[name={scenario}]")
        for turn, scenario in _interleaved(list(tabs), plan.CLICKS):
            open_message(tabs[scenario], turn)

        progress(f"opening {plan.FAILING_CLICKS} messages while every second request fails")
        failing_tab = tab(plan.FAILING)
        failing_tab.check(f"[name={plan.FAILING}]")
        for turn in range(plan.FAILING_CLICKS):
            open_message(failing_tab, turn)
        yield


def _interleaved(scenarios: Sequence[str], turns: int) -> Iterator[tuple[int, str]]:
    """Each scenario once a turn, in changing order, so that a busy spell hits them all alike."""
    dice = random.Random(0)
    for turn in range(turns):
        for scenario in dice.sample(scenarios, len(scenarios)):
            yield turn, scenario
