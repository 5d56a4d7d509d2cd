"""The random key of each UTC day, with which visitors are hashed. None is ever written to a disk.

The workers read today's and tomorrow's from shared memory, so that no beacon waits for a key. Collectors
that share a server agree on the one that was made first, through a table that lives in the server's memory.
With the embedded store, a file in memory carries the keys over a restart.
"""

import os
import secrets
import stat
import threading
import time
from contextlib import suppress
from hashlib import blake2s
from pathlib import Path

import orjson

from rumline_collector.counters import VISITOR_KEY_BYTES, SharedCounters
from rumline_core.clock import DAY_MS, Clock
from rumline_core.store import Store
from rumline_core.store.visitor_keys import DayKey, destroy_keys, read_keys, write_keys

MEMORY_DIRECTORY = Path("/dev/shm")


class VisitorKeys:
    def __init__(self, shared: SharedCounters, clock: Clock, file: Path | None = None) -> None:
        self._slots = shared.visitor_keys
        self._clock = clock
        self._file = file
        self._lock = threading.Lock()
        self._keys: dict[int, DayKey] = {}
        self.agreed = threading.Event()  # set once the store has been asked, whether or not it answered
        self._choose(self._read_file())

    def rotate(self) -> None:
        """Call this every second. After midnight it overwrites yesterday's key with tomorrow's."""
        self._choose([])

    def agree(self, store: Store) -> None:
        """Call this every few seconds. A key that the server lost in a restart is offered again."""
        try:
            stored = read_keys(store)
            if missing := set(self._choose(stored)) - set(stored):
                write_keys(store, missing)
                # Another collector may have offered its own at the same moment.
                self._choose(read_keys(store))
            if any(key.day < self._clock() // DAY_MS for key in stored):
                destroy_keys(store, self._clock())
        finally:
            self.agreed.set()

    def _choose(self, offered: list[DayKey]) -> list[DayKey]:
        with self._lock:
            now_ms = self._clock()
            known, chosen = [*self._keys.values(), *offered], {}
            for day in (now_ms // DAY_MS, now_ms // DAY_MS + 1):
                keys = [key for key in known if key.day == day]
                chosen[day] = min(keys or [DayKey(day, now_ms, secrets.token_hex(VISITOR_KEY_BYTES))])
            if chosen != self._keys:
                self._keys = chosen
                for day, key in chosen.items():
                    self._slots[day % 2][:] = bytes.fromhex(key.secret)
                self._write_file()
            return list(chosen.values())

    def _read_file(self) -> list[DayKey]:
        try:
            return [DayKey(*row) for row in orjson.loads(self._file.read_bytes())] if self._file else []
        except (OSError, ValueError, TypeError):
            return []

    def _write_file(self) -> None:
        if self._file:
            with suppress(OSError):  # the keys then last until a restart
                self._file.write_bytes(orjson.dumps([list(key) for key in self._keys.values()]))


def key_file(data_dir: Path) -> Path | None:
    """Outside the data directory, so that no backup holds it. None where there is no safe place in memory."""
    directory = MEMORY_DIRECTORY / f"rumline-{os.getuid()}"
    try:
        directory.mkdir(mode=0o700, exist_ok=True)
        found = directory.lstat()
        if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
            return None
        # A running collector rewrites its file every day, so these are of ones that have stopped.
        for file in directory.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - file.stat().st_mtime > 2 * DAY_MS / 1000:
                    file.unlink()
        # The inode tells a directory from a new one in its place.
        identity = f"{data_dir.resolve()} {data_dir.stat().st_ino}"
    except OSError:
        return None
    return directory / blake2s(os.fsencode(identity), digest_size=8).hexdigest()
