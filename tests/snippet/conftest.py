import contextlib
import os

import pytest

from testkit.snippet.browsers import Browser
from testkit.snippet.site import Site

# The browsers for the tests that any browser must pass: some of these, with commas.
BROWSERS = os.environ.get("SNIPPET_BROWSERS", "chromium,firefox,webkit").split(",")


@pytest.fixture(scope="package")
def browser_named(tmp_path_factory):
    running = {}

    def get(name, on_screen=False):
        key = name, on_screen or name == "webkit"
        if key not in running:
            running[key] = Browser(name, tmp_path_factory.mktemp(name), on_screen)
        return running[key]

    yield get
    for browser in running.values():
        browser.close()


@pytest.fixture(params=BROWSERS)
def site(request, browser_named):
    with contextlib.closing(Site(browser_named(request.param))) as opened:
        yield opened


@pytest.fixture
def chromium_site(browser_named):
    """For what only Chromium has, such as prerendering."""
    with contextlib.closing(Site(browser_named("chromium"))) as opened:
        yield opened
