"""Keeping the trusted time from one run to the next."""

import time
from dataclasses import astuple, replace

from rumline_core.clock import MINUTE_MS, SECOND_MS, now_ms
from rumline_core.clock_watch import TOLERANCE_MS, ClockState, ClockWatch
from rumline_core.store.store import Store

SAVE_INTERVAL_MS = 5 * MINUTE_MS
_READ_INTERVAL_S = 5

_COLUMNS = {"version": "UInt64", "trusted_ms": "Int64", "offset_ms": "Int64", "held_ms": "Int64"}


def read_clock(store: Store) -> ClockState | None:
    """None for a new store. The latest event tells of the time since the last save, or that none was made."""
    rows = store.query("SELECT trusted_ms, offset_ms, held_ms FROM clock ORDER BY version DESC LIMIT 1")
    saved = ClockState(*rows[0]) if rows else None
    [(latest_ms, latest_of_all_ms)] = store.query(
        "SELECT maxIf(ms, ms <= {until:Int64}), max(ms) FROM releases ARRAY JOIN [first_ms, last_ms] AS ms",
        {"until": saved.trusted_ms + 2 * SAVE_INTERVAL_MS if saved else now_ms()},
    )
    if saved:
        return replace(saved, trusted_ms=max(saved.trusted_ms, latest_ms))
    return ClockState(latest_ms or latest_of_all_ms) if latest_of_all_ms else None


def write_clock(store: Store, state: ClockState) -> None:
    # Counted, since no clock can say which row is the latest.
    [(version,)] = store.query("SELECT max(version) FROM clock")
    store.insert("clock", _COLUMNS, [(version + 1, *astuple(state))])


class ClockKeeper:
    def __init__(self, store: Store, watch: ClockWatch, *, saves: bool) -> None:
        self._store = store
        self._watch = watch
        self._saves = saves
        self._due_s = time.monotonic()
        self._saved_jumps = 0
        self._next_read_s = 0.0

    def step(self) -> None:
        if not self._watch.resumed:
            self._watch.resume(read_clock(self._store))
        if self._store.shared and self._watch.state.offset_ms and time.monotonic() >= self._next_read_s:
            self._follow_acceptance()
        if time.monotonic() >= self._due_s or self._watch.jumps != self._saved_jumps:
            self.save()

    def _follow_acceptance(self) -> None:
        """Another process on the same server may have been told to accept the time that this one reads."""
        self._next_read_s = time.monotonic() + _READ_INTERVAL_S
        saved, state = read_clock(self._store), self._watch.state
        system_ms = state.trusted_ms + state.offset_ms
        if (
            saved
            and not saved.offset_ms
            and abs(saved.trusted_ms - system_ms) <= TOLERANCE_MS < abs(saved.trusted_ms - state.trusted_ms)
        ):
            self._watch.accept()

    def save(self) -> None:
        self._due_s, self._saved_jumps = time.monotonic() + SAVE_INTERVAL_MS / SECOND_MS, self._watch.jumps
        if self._saves and self._watch.resumed:
            write_clock(self._store, self._watch.state)
