"""Ctrl-C and a cancelled CI job, noticed only at safe points.

An exception raised inside Playwright's event loop can hang it, and one raised during a clean-up
leaves a server or a worktree behind. So a signal only sets a flag, and every wait checks it.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

POLL_S = 0.05


class Interruption:
    def __init__(self) -> None:
        self.asked = False

    def check(self) -> None:
        if self.asked:
            raise KeyboardInterrupt


@contextmanager
def deferred_signals() -> Iterator[Interruption]:
    interruption = Interruption()

    def note(*_: object) -> None:
        interruption.asked = True

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, note) for number in numbers if in_main_thread}
    try:
        yield interruption
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
