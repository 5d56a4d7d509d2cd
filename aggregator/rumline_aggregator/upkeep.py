"""How a deletion or a backup keeps out of the way of the work that runs beside it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field

from rumline_core.background import Step

RecordTest = Callable[[bytes, int], bool]  # given a record of the spool, and when it came


@dataclass
class Upkeep:
    """The collector and the aggregator of this process fill in what they have."""

    store_spool: Callable[[], None] = lambda: None
    clear_spool: Callable[[str, RecordTest, bool], None] = lambda app, is_selected, whole_app: None
    without_watcher: Callable[[], AbstractContextManager[object]] = nullcontext
    record_parts: Callable[[], None] = lambda: None
    after_deletion: list[Callable[[], None]] = field(default_factory=list)  # each drops what it has cached
    unfinished: bool = True  # the journal of deletions may have an unfinished entry
    failure: str | None = None  # why the last attempt at that entry did not finish it
    next_check_s: float = 0  # monotonic; until then a new attempt does not look for corrupt parts
    _suspension: threading.Lock = field(default_factory=threading.Lock)
    _steps: list[threading.Lock] = field(default_factory=list)

    @property
    def is_suspended(self) -> bool:
        return self._suspension.locked()

    def suspendable(self, step: Step) -> Step:
        self._steps.append(running := threading.Lock())

        def unless_suspended() -> bool | None:
            if self.is_suspended or not running.acquire(blocking=False):
                return False
            try:
                return step()
            finally:
                running.release()

        return unless_suspended

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Waits for the steps that are running, and lets none begin. One caller has it at a time."""
        with self._suspension, ExitStack() as stack:
            for running in self._steps:
                stack.enter_context(running)
            yield
