"""Numbers that a collector's processes share, in memory that outlives any one worker.

Each process adds only to its own row of counters, so none needs a lock.
"""

import itertools
import mmap
import os
import secrets
import tempfile
from typing import Self

from rumline_core.model.dimensions import KINDS
from rumline_core.model.drops import Drop

BEACONS, ACCEPTED, SHIPPED, SPOOLED_BYTES, RESTARTS, READY = range(6)
SPOOLED_PARTS = 6
# In the parent's row only.
FREED_BYTES = 7  # that have left the spool, less those it began with
BACKLOG = 8  # segments that wait for a store that is away
DISK_FULL = 9  # 1 while the room that is left is for the embedded store
EARLIEST_NS = 10  # beacons are stamped no earlier, even if the system clock has jumped back
PARTS_FULL = 11  # 1 while the parts that wait to be joined fill their share of the spool

_next_column = itertools.count(12)
DROPS = {reason: next(_next_column) for reason in Drop}
# Waits by kind. Of transitions only route changes count, since the app starts the others itself.
MEASURED = {kind: next(_next_column) for kind in KINDS}
UNMEASURED = {kind: next(_next_column) for kind in KINDS}
RATE_CELLS = 1 << 16
VISITOR_KEY_BYTES = 16
NOTICE_BYTES = 32 << 10  # of each worker

_COLUMNS = next(_next_column)
_CELL_BYTES = 8


class SharedCounters:
    def __init__(self, descriptor: int, workers: int) -> None:
        self.descriptor = descriptor
        self.workers = workers
        memory = memoryview(mmap.mmap(descriptor, 0))
        self._cells, rest = memory[: _cell_bytes(workers)].cast("q"), memory[_cell_bytes(workers) :]
        # The keys of even days and of odd ones.
        self.visitor_keys = rest[:VISITOR_KEY_BYTES], rest[VISITOR_KEY_BYTES : 2 * VISITOR_KEY_BYTES]
        self._notices = rest[2 * VISITOR_KEY_BYTES :]
        self.rates = self._cells[:RATE_CELLS]
        self.parent = self.row(workers)

    @classmethod
    def create(cls, workers: int) -> Self:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("rumline")
        else:
            with tempfile.TemporaryFile() as file:
                descriptor = os.dup(file.fileno())
        # Written out, because touching a hole in a mapped file on a full disk kills the process.
        keys = secrets.token_bytes(2 * VISITOR_KEY_BYTES)
        os.write(descriptor, bytes(_cell_bytes(workers)) + keys + bytes(workers * NOTICE_BYTES))
        return cls(descriptor, workers)

    def row(self, worker: int) -> "memoryview[int]":
        start = RATE_CELLS + worker * _COLUMNS
        return self._cells[start : start + _COLUMNS]

    def notices(self, worker: int) -> memoryview:
        return self._notices[worker * NOTICE_BYTES : (worker + 1) * NOTICE_BYTES]

    def total(self, column: int) -> int:
        return sum(self._cells[RATE_CELLS + column :: _COLUMNS])

    @property
    def spool_bytes(self) -> int:
        return self.total(SPOOLED_BYTES) - self.parent[FREED_BYTES]

    def close(self) -> None:
        os.close(self.descriptor)


def _cell_bytes(workers: int) -> int:
    return _CELL_BYTES * (RATE_CELLS + (workers + 1) * _COLUMNS)
