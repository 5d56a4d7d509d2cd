"""Kinds of route change with real clicks. `benchmarks/routes/accuracy.py` plays all in every browser."""

import pytest

from testkit.snippet.routes.cases import play, read_cases
from tests.snippet.conftest import BROWSERS

CASES = {
    case.name: case for file in ("cases.json", "harder.json", "frameworks.toml") for case in read_cases(file)
}
# One of each way in which content comes. None depends on how fast the machine is.
EVERYWHERE = "fetch xhr data-before-url import-after-url hero-image streamed-body hash-route status-503"
IN_CHROMIUM = [
    "navigation-api shadow-dom ticking-counter tracking-request connection-reset timer-wait unhide-view",
    "code-is-gone code-is-html code-is-cut-off list-moves-aside slow-request-redraws-a-menu",
    "skeleton drawn-before-url mouse-down css-image web-component revealed-by-a-class-on-the-body xhr-503",
]


@pytest.mark.parametrize(
    ("browser", "names"),
    [*((browser, EVERYWHERE) for browser in BROWSERS), *(("chromium", names) for names in IN_CHROMIUM)],
    ids=lambda words: words.split()[0],
)
def test_time_and_outcome_are_what_the_page_measured(browser_named, browser, names):
    results = play(browser_named(browser, on_screen=True), [CASES[name] for name in names.split()])
    assert [str(result) for result in results if not result.right] == []
