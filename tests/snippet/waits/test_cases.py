"""Kinds of load and interaction with the async tag. `benchmarks/routes/accuracy.py` plays them all."""

import pytest

from testkit.snippet.waits.cases import play, read_cases
from tests.snippet.conftest import BROWSERS

LOADS = {case.name: case for file in ("loads.json", "harder-loads.toml") for case in read_cases(file)}
INTERACTIONS = {
    case.name: case for file in ("interactions.json", "harder-interactions.toml") for case in read_cases(file)
}
EVERYWHERE = "loading-text skeleton splash-screen api-500"
# WebKit reports no first paint in the frames in which cases are played together.
WITH_FIRST_PAINT = "server-rendered hydration consent-banner bundle-404"
IN_CHROMIUM = """app-shell hidden-until-experiment small-login-form tracker-fails throws-under-spinner socket
    japanese-placeholder-then-no-results late-comments lasting-ellipsis chunk-is-gone-in-spanish
    left-while-loading list-that-overflows-a-box-with-no-width app-clicks-a-tab-while-it-draws"""
LATE = "server-rendered app-shell quick-behind-a-spinner hydration small-login-form api-500 bundle-404"


def wrong(browser, cases, names, kind, **options):
    results = play(browser, [cases[name] for name in names.split()], kind, **options)
    return [str(result) for result in results if not result.right]


@pytest.mark.parametrize(
    ("browser", "names"),
    [
        *(
            (name, EVERYWHERE if name == "webkit" else f"{EVERYWHERE} {WITH_FIRST_PAINT}")
            for name in BROWSERS
        ),
        ("chromium", IN_CHROMIUM),
    ],
    ids=lambda words: words.split()[0],
)
def test_a_load_ends_at_its_content_and_a_broken_one_is_an_error(browser_named, browser, names):
    assert wrong(browser_named(browser, on_screen=True), LOADS, names, "load") == []


def test_loads_hold_when_the_script_arrives_a_second_late(browser_named):
    assert wrong(browser_named("chromium", on_screen=True), LOADS, LATE, "load", script_delay_s=1) == []


def test_an_interaction_runs_from_the_last_input_to_its_answer(browser_named):
    names = """next-page save quick-request request-fails local-menu only-analytics socket timed-by-the-app
        menu-and-a-tracker search-as-you-type socket-with-an-earlier-listener xhr-with-an-earlier-listener"""
    assert wrong(browser_named("chromium", on_screen=True), INTERACTIONS, names, "interaction") == []
