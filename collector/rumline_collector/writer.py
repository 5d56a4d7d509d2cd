"""A worker's end of the spool."""

import asyncio
import errno
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

from rumline_collector.counters import BACKLOG, DISK_FULL, SPOOLED_BYTES, SharedCounters
from rumline_collector.spool import SEGMENT_BYTES, open_segment
from rumline_core.data_dir import sync_directory

log = logging.getLogger("rumline")

SYNC_INTERVAL_S = 0.4
# While the store is away segments stay open longer, so that an outage does not leave a mass of small files.
_LONG_BACKLOG = 64
_MAX_OPEN_S = 30


class SpoolFullError(OSError):
    def __init__(self, cause: str) -> None:
        super().__init__(errno.ENOSPC, cause)


def explain_refusal(error: OSError) -> str:
    """For the sender."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return "the spool is full" if full else f"the spool cannot be written: {error.strerror}"


class SpoolWriter:
    """For one event loop. A record is with the operating system when `append` returns."""

    def __init__(self, directory: Path, limit_bytes: int, shared: SharedCounters, worker: int) -> None:
        self._directory = directory
        self._limit_bytes = limit_bytes
        self._shared = shared
        self._counters = shared.row(worker)
        self._segment: int | None = None
        self._segment_bytes = 0
        self._opened_s = 0.0
        self._unsynced: list[int] = []
        self._allowance_bytes = 0
        self._refused_bytes = 0
        self.refusal: OSError | None = None  # why the spool takes nothing at present

    def append(self, record: bytes) -> None:
        size = len(record)
        if size > self._allowance_bytes:
            if self._shared.parent[DISK_FULL]:
                raise self._refuse(size, SpoolFullError("the disk is full"))
            # Looking at the other workers' counts costs time, so each takes a share of the room at once.
            room = self._limit_bytes - self._shared.spool_bytes
            if size > room:
                raise self._refuse(size, SpoolFullError("it has reached limits.spool_bytes"))
            self._allowance_bytes = max(size, min(room // (2 * self._shared.workers), 256 << 10))
        try:
            if self._segment is None:
                self._segment = open_segment(self._directory)
                self._segment_bytes, self._opened_s = 0, time.monotonic()
            written = os.write(self._segment, record)
        except OSError as error:
            self._refuse(size, error)
            raise
        self._allowance_bytes -= written
        self._segment_bytes += written
        self._counters[SPOOLED_BYTES] += written
        if written < size:
            # Nothing may follow a torn record, or the two would read as one damaged line.
            self._retire()
            raise self._refuse(size, SpoolFullError("the disk is full"))
        if self._segment_bytes >= SEGMENT_BYTES:
            self._retire()
        if self.refusal:
            self._recover()

    async def sync(self) -> None:
        """Call this every SYNC_INTERVAL_S."""
        if self._shared.parent[DISK_FULL]:
            self._allowance_bytes = 0
        waiting = self._shared.parent[BACKLOG] > _LONG_BACKLOG
        if not waiting or time.monotonic() - self._opened_s > _MAX_OPEN_S:
            self._retire()
        retired, self._unsynced = self._unsynced, []
        still_open = []
        if self._segment is not None:
            with suppress(OSError):  # with no descriptor to spare, it is synced at a later turn
                still_open = [os.dup(self._segment)]
        if retired or still_open:
            await asyncio.to_thread(self._sync_and_close, retired + still_open)
        # A load balancer sends nothing to a worker that is not ready, so no append would find the room.
        if self.refusal and self._room_is_back():
            self._recover()

    def close(self) -> None:
        self._retire()
        self._sync_and_close(self._unsynced)
        self._unsynced = []

    def _retire(self) -> None:
        if self._segment is not None:
            self._unsynced.append(self._segment)
            self._segment = None

    def _sync_and_close(self, segments: list[int]) -> None:
        for segment in segments:
            try:
                os.fsync(segment)
            except OSError as error:
                log.error("the spool could not be synced to disk: %s", error.strerror)
            finally:
                os.close(segment)
        with suppress(OSError):
            sync_directory(self._directory)

    def _room_is_back(self) -> bool:
        room = self._limit_bytes - self._shared.spool_bytes
        if self._shared.parent[DISK_FULL] or room < min(self._refused_bytes, self._limit_bytes):
            return False
        probe = self._directory / f".probe-{os.getpid()}"
        try:
            probe.write_bytes(bytes(self._refused_bytes))
        except OSError:
            return False
        finally:
            with suppress(OSError):
                probe.unlink()
        return True

    def _refuse(self, size: int, error: OSError) -> OSError:
        if not self.refusal:
            log.error("the spool takes no more beacons: %s", error.strerror)
        self.refusal, self._refused_bytes = error, size
        return error

    def _recover(self) -> None:
        self.refusal = None
        log.info("the spool takes beacons again")
