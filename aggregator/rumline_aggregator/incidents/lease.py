"""Choosing the one aggregator that watches and notifies, where several share a ClickHouse server.

ClickHouse has no lock to take. So each writes a heartbeat, and the one that has run longest holds the lease.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rumline_core.background import Repeating
from rumline_core.errors import RumlineError
from rumline_core.store import Store

RENEW_S = 10
# Its holder lets go this long after its last heartbeat. The others wait half as long again.
HOLD_S = 60
# Two that start together must have had time to see each other.
SETTLE_S = 3

_NOW = "toUnixTimestamp64Milli(now64(3))"


class Lease:
    def __init__(self, store: Store, hold_s: float = HOLD_S, settle_s: float = SETTLE_S) -> None:
        self._store = store
        self._hold_s = hold_s
        self._settle_s = settle_s
        self._id = ""
        self._expires_s = 0.0
        self._senior = False
        self._began_s = time.monotonic()

    @property
    def lapsed(self) -> bool:
        """Whether its heartbeats fail, so that perhaps no aggregator watches."""
        return self._store.shared and time.monotonic() > max(self._expires_s, self._began_s + self._hold_s)

    @property
    def held(self) -> bool:
        return not self._store.shared or (self._senior and time.monotonic() < self._expires_s)

    @contextmanager
    def renewing(self, interval_s: float) -> Iterator[None]:
        if not self._store.shared:
            yield
            return
        try:
            with Repeating("renewing the lease", self.renew, min(RENEW_S, interval_s)):
                yield
        finally:
            with suppress(RumlineError):  # it runs out by itself
                self.release()

    def renew(self) -> None:
        began_s = time.monotonic()
        if began_s >= self._expires_s:
            # Another may have taken over meanwhile, so this one joins at the back.
            self.release()
            self._id = secrets.token_hex(8)
        self._write(stopped=False)
        self._expires_s = began_s + self._hold_s
        rows = self._store.query(
            f"""
            SELECT watcher, {_NOW} - min(first_ms) AS age_ms FROM watchers GROUP BY watcher
            HAVING abs({_NOW} - max(last_ms)) < {round(1500 * self._hold_s)} AND max(stopped) = 0
            ORDER BY min(first_ms), watcher LIMIT 1
            """
        )
        self._senior = any(
            watcher == self._id and age_ms >= 1000 * self._settle_s for watcher, age_ms in rows
        )

    def release(self) -> None:
        """So that the next need not wait."""
        self._senior = False
        if self._id:
            self._write(stopped=True)

    def _write(self, *, stopped: bool) -> None:
        sql = f"INSERT INTO watchers SELECT {{id:String}}, {_NOW}, {_NOW}, {stopped:d}"
        self._store.execute(sql, {"id": self._id})
