"""Work that repeats in a thread of its own and outlasts its failures."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Self

from rumline_core.errors import RumlineError

log = logging.getLogger("rumline")

Step = Callable[[], bool | None]


def when_changed(step: Step, version: Callable[[], int], max_interval_s: float) -> Step:
    """The step, left out for up to `max_interval_s` while `version` is what the last one saw."""
    done: int | None = None
    began_s = 0.0

    def step_if_needed() -> bool | None:
        nonlocal done, began_s
        if version() == done and time.monotonic() - began_s < max_interval_s:
            return False
        done, began_s, seen = None, time.monotonic(), version()
        more = step()
        done = None if more else seen
        return more

    return step_if_needed


class Repeating:
    """Calls `step` every `interval_s` for the length of a `with` block.

    A step that returns True has more to do and is called again at once. A failure is logged when it
    begins and when it ends, not at every turn.
    """

    def __init__(self, name: str, step: Step, interval_s: float, rest: float = 0) -> None:
        """`rest` is the least pause after a step, as a multiple of the time that the step took."""
        self._name = name
        self._step = step
        self._interval_s = interval_s
        self._rest = rest
        self._stopping = threading.Event()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @property
    def thread_id(self) -> int | None:
        """As the operating system knows it."""
        return self._thread.native_id

    def wake(self) -> None:
        """End the present pause."""
        self._woken.set()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wake()
        # A step may hang on a stalled database. Every step is safe to abandon.
        self._thread.join(5)

    def _run(self) -> None:
        failure: type[Exception] | None = None
        while not self._stopping.is_set():
            started = time.monotonic()
            more = None
            try:
                more = self._step()
            except Exception as error:
                if type(error) is not failure and not self._stopping.is_set():
                    expected = isinstance(error, RumlineError | OSError | MemoryError)
                    cause = "out of memory" if isinstance(error, MemoryError) else error
                    log.error(
                        "%s failed and will be tried again: %s", self._name, cause, exc_info=not expected
                    )
                failure = type(error)
            else:
                if failure:
                    log.info("%s works again", self._name)
                failure = None
            took_s = time.monotonic() - started
            self._woken.wait(max(0 if more else self._interval_s - took_s, took_s * self._rest))
            self._woken.clear()
