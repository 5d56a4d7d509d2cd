"""Running the store's work for requests: off the event loop, and only a few at a time."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from rumline_core.errors import NotMeasuredError

RUNNING = 2
WAITING = 40

Result = TypeVar("Result")


class BusyError(NotMeasuredError):
    pass


class QueryQueue:
    def __init__(self, prepare: Callable[[], None]) -> None:
        """`prepare` runs before each piece of work."""
        self._prepare = prepare
        self._limiter = CapacityLimiter(RUNNING)

    async def run(self, work: Callable[[], Result]) -> Result:
        if self._limiter.statistics().tasks_waiting >= WAITING:
            raise BusyError("too many queries are waiting; try again shortly")
        return await to_thread.run_sync(self._prepared, work, limiter=self._limiter)

    def _prepared(self, work: Callable[[], Result]) -> Result:
        self._prepare()
        return work()
