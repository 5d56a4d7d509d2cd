"""A worker's turns for requests from Faro and OpenTelemetry. One can cost as much as 1,000 beacons."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rumline_collector.counters import PARTS_FULL, SharedCounters
from rumline_collector.formats.beacon import UnusableError
from rumline_core.model.drops import Drop

MAX_WAITING = 64  # each holds its body
_BURST_S = 0.02  # of work that needs no pause


class SdkTurns:
    """They get half of the worker's time at most, so another beacon waits for one of them at most."""

    def __init__(self, shared: SharedCounters) -> None:
        self._from_parent = shared.parent
        self._lock = asyncio.Lock()
        self._waiting = 0
        self._rested_s = 0.0  # the time at which the pauses will equal the work

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self._waiting >= MAX_WAITING or self._from_parent[PARTS_FULL]:
            raise UnusableError(
                Drop.SPOOL_FULL, "too much from Faro and OpenTelemetry is waiting; try again later"
            )
        self._waiting += 1
        try:
            async with self._lock:
                if (pause_s := self._rested_s - time.monotonic()) > _BURST_S:
                    await asyncio.sleep(pause_s)
                began_s = time.monotonic()
                try:
                    yield
                finally:
                    self._rested_s = max(self._rested_s, began_s) + 2 * (time.monotonic() - began_s)
        finally:
            self._waiting -= 1
