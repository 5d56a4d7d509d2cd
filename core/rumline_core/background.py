"""Work that repeats in a thread of its own and outlasts its failures."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Self

from rumline_core.errors import RumlineError

log = logging.getLogger("rumline")


class Repeating:
    """Calls `step` every `interval_s` for the length of a `with` block.

    A step that returns True has more to do and is called again at once. A failure is logged when it
    begins and when it ends, not at every turn.
    """

    def __init__(
        self, name: str, step: Callable[[], bool | None], interval_s: float, rest: float = 0
    ) -> None:
        """`rest` is the least pause after a step, as a multiple of the time that the step took."""
        self._name = name
        self._step = step
        self._interval_s = interval_s
        self._rest = rest
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @property
    def thread_id(self) -> int | None:
        """As the operating system knows it."""
        return self._thread.native_id

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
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
                    expected = isinstance(error, RumlineError | OSError)
                    log.error(
                        "%s failed and will be tried again: %s", self._name, error, exc_info=not expected
                    )
                failure = type(error)
            else:
                if failure:
                    log.info("%s works again", self._name)
                failure = None
            took_s = time.monotonic() - started
            self._stopping.wait(max(0 if more else self._interval_s - took_s, took_s * self._rest))
