"""Kinds of route change with real clicks. `benchmarks/routes/accuracy.py` plays all in every browser."""

import pytest

from tests.snippet.conftest import BROWSERS
from tests.snippet.routes.cases import can_play, play_together, read_cases

# The others wait 10 s for more content, or must be played alone.
QUICK = [case for case in read_cases("cases.json") if not case.alone and case.name != "render-throws"]


@pytest.mark.parametrize("name", BROWSERS)
def test_time_and_outcome_are_what_the_page_measured(browser_named, name):
    cases = [case for case in QUICK if can_play(name, case)]
    results = play_together(browser_named(name, on_screen=True), cases)
    assert [str(result) for result in results if not result.right] == []


MORE = [case for file in ("harder.json", "frameworks.toml") for case in read_cases(file) if not case.alone]


@pytest.mark.parametrize("part", range(3))
def test_harder_cases_in_chromium(browser_named, part):
    results = play_together(browser_named("chromium", on_screen=True), MORE[part::3])
    assert [str(result) for result in results if not result.right] == []
