"""Running the store's work for requests: off the event loop, a few at a time, and once for equal ones."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import Response

from rumline_core.errors import NotMeasuredError
from rumline_core.store.cancellation import Cancellation, CancelledError

RUNNING = 2
WAITING = 40
# A new question is refused at once while another has waited this long for its turn.
BACKLOG_S = 3.0
# A reader who has company is answered or refused by then. One who is alone waits for as long as it takes.
PATIENCE_S = 7.0
# Work that had begun when a reader was refused goes on, and its answer is kept this long for that reader.
RETURN_S = 10.0

Result = TypeVar("Result")


class BusyError(NotMeasuredError):
    def __init__(self) -> None:
        super().__init__("Rumline is busy with other questions; try again shortly")


@dataclass(eq=False)
class _Question:
    task: "asyncio.Task[Response]" = field(init=False)
    asked_s: float = field(default_factory=time.monotonic)
    cancellation: Cancellation = field(default_factory=Cancellation)
    begun: bool = False
    readers: int = 0
    kept_until_s: float = 0
    expiry: asyncio.TimerHandle | None = None


class QueryQueue:
    """Use it from one event loop."""

    def __init__(self, prepare: Callable[[], None], cancel: Callable[[Cancellation], None]) -> None:
        """`prepare` runs before each piece of work, and `cancel` stops its statements."""
        self._prepare = prepare
        self._cancel = cancel
        self._limiter = CapacityLimiter(RUNNING)
        self._questions: dict[Hashable, _Question] = {}
        self._last_crowded_s = 0.0

    @property
    def working(self) -> bool:
        return self._limiter.borrowed_tokens > 0

    def separate(self) -> "QueryQueue":
        """A queue for work that must not wait behind this one's."""
        return QueryQueue(self._prepare, self._cancel)

    async def run(self, work: Callable[[], Result]) -> Result:
        """For work that must not be shared or given up, such as a write or the next page of an export."""
        if self._limiter.statistics().tasks_waiting >= WAITING:
            raise BusyError
        return await to_thread.run_sync(self._prepared, work, limiter=self._limiter)

    async def answer(self, request: Request, work: Callable[[], Response]) -> Response:
        """For a GET whose answer depends only on its path and parameters."""
        came_s = time.monotonic()
        if self._questions:
            self._last_crowded_s = came_s
        key = (request.url.path, *sorted(request.query_params.multi_items(), key=lambda pair: pair[0]))
        question = self._questions.get(key) or self._ask(key, work)
        question.readers += 1
        if question.expiry:
            question.expiry.cancel()
        leaving = asyncio.create_task(_disconnection(request))
        try:
            while not (question.task.done() or leaving.done()):
                if time.monotonic() - came_s >= PATIENCE_S and self._last_crowded_s >= came_s:
                    if question.begun:
                        question.kept_until_s = time.monotonic() + RETURN_S
                    raise BusyError
                await asyncio.wait(
                    (question.task, leaving), timeout=0.25, return_when=asyncio.FIRST_COMPLETED
                )
            if not question.task.done():
                raise CancelledError("the reader has left")
            shared = question.task.result()
            # Compression rewrites a response's headers in place.
            return Response(shared.body, shared.status_code, shared.headers)
        finally:
            leaving.cancel()
            question.readers -= 1
            if not question.readers:
                self._release(key, question)

    def _ask(self, key: Hashable, work: Callable[[], Response]) -> _Question:
        waiting = [question for question in self._questions.values() if not question.begun]
        if len(waiting) >= WAITING or (waiting and time.monotonic() - waiting[0].asked_s > BACKLOG_S):
            raise BusyError
        question = self._questions[key] = _Question()

        def begin() -> Response:
            question.begun = True
            with question.cancellation.applying():
                return self._prepared(work)

        question.task = asyncio.create_task(to_thread.run_sync(begin, limiter=self._limiter))
        # Reading a failure keeps the event loop from logging one that no reader waited for.
        question.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return question

    def _release(self, key: Hashable, question: _Question) -> None:
        """Readers who were refused together come back one by one, and each should find the answer."""
        if (kept_s := question.kept_until_s - time.monotonic()) > 0:
            question.expiry = asyncio.get_running_loop().call_later(kept_s, self._drop, key, question)
        else:
            self._drop(key, question)

    def _drop(self, key: Hashable, question: _Question) -> None:
        if self._questions.get(key) is question:
            del self._questions[key]
        if question.task.done():
            return
        question.cancellation.cancelled = True
        if question.begun:
            asyncio.get_running_loop().run_in_executor(None, self._cancel, question.cancellation)
        else:
            question.task.cancel()

    def _prepared(self, work: Callable[[], Result]) -> Result:
        self._prepare()
        return work()


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
