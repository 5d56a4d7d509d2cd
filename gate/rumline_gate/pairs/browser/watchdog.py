"""Closing a tab that hangs. Playwright's calls into such a page never return, whatever their timeout."""

import asyncio
import time

from greenlet import greenlet
from playwright.sync_api import Page

from rumline_gate.pairs.measuring.interruption import Interruption

_EVERY_S = 0.5


class Watchdog:
    """It runs on Playwright's event loop, which turns while a call is blocked, and ends with its tab."""

    def __init__(self, page: Page, timeout_ms: int, interruption: Interruption) -> None:
        self.fired = False
        self._page, self._timeout_s, self._interruption = page, timeout_ms / 1000, interruption
        self._reset_s = time.monotonic()
        self._check()

    def reset(self) -> None:
        self._reset_s = time.monotonic()

    def _check(self) -> None:
        if self._page.is_closed():
            return
        if time.monotonic() - self._reset_s > (4 * _EVERY_S if self._interruption.asked else self._timeout_s):
            self.fired = True
            # A call of the sync API needs a greenlet of its own, as Playwright gives each event handler.
            greenlet(self._page.close).switch()
        else:
            asyncio.get_running_loop().call_later(_EVERY_S, self._check)
