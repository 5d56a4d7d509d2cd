"""The page in real Chromium, on a real store. Any console message or foreign request fails a test."""

from dataclasses import replace

import pytest

from rumline_aggregator.context import Context
from rumline_core.settings import Settings
from testkit.admin import serving_admin
from testkit.store import open_store
from tests.aggregator.page.browsing import HEALTH, NOW_MS, watched_page
from tests.aggregator.page.markup import Site


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture(scope="module")
def changed_health():
    return {}


@pytest.fixture
def health(changed_health):
    """Fields put in here replace those of the collector's report, for one test."""
    yield changed_health
    changed_health.clear()


@pytest.fixture(scope="module")
def settings():
    return {"trace_url": "https://tempo.example.com/trace/{trace}"}


@pytest.fixture(scope="module")
def url(store, settings, changed_health):
    context = Context(
        Settings(**settings),
        store,
        lambda: NOW_MS,
        "https://rum.example.com",
        lambda: replace(HEALTH, **changed_health),
    )
    with serving_admin(context) as url:
        yield url


@pytest.fixture(scope="module")
def tab(chromium, url):
    """One for all tests, so that the chart library is fetched and compiled once."""
    with watched_page(chromium, url) as watched:
        yield watched


@pytest.fixture
def page(tab):
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1200, "height": 800})
    page.emulate_media(color_scheme="light")
    yield page
    assert problems == []


@pytest.fixture(scope="module")
def site(url):
    with Site(url) as site:
        yield site
