"""The machine's real Chromium, for tests."""

import pytest

from rumline_core.chromium import launch_chromium


# Not for the whole session: Playwright keeps an event loop running in this thread, which
# would break every later test that calls asyncio.run() or starts Playwright itself.
@pytest.fixture(scope="module")
def chromium():
    with launch_chromium() as browser:
        yield browser
