"""Watching the system clock, so that one wrong reading deletes nothing.

The trusted time follows the system clock while that moves as the monotonic one does. After a jump it goes
on from where it was, until a person accepts the new time. A stop looks like a jump forward, so a jump that is
no longer than a long weekend is also accepted once it has lasted for as long as it is wide.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, Clock, format_time, now_ms
from rumline_core.reports.numbers import duration

log = logging.getLogger("rumline")

TOLERANCE_MS = MINUTE_MS
SHORT_STOP_MS = HOUR_MS
LONG_STOP_MS = 3 * DAY_MS
# A monotonic clock can jump too, as when a virtual machine is resumed.
_MAX_TICK_MS = 30 * SECOND_MS


@dataclass(frozen=True)
class ClockState:
    trusted_ms: int
    offset_ms: int = 0  # the system clock less the trusted time, while a jump is not accepted
    held_ms: int = 0  # for how long Rumline has run with that offset

    @property
    def wait_ms(self) -> int | None:
        """How long it is until the jump is accepted. None if only a person can accept it."""
        return abs(self.offset_ms) - self.held_ms if abs(self.offset_ms) <= LONG_STOP_MS else None

    @property
    def problem(self) -> str | None:
        if not self.offset_ms:
            return None
        reading = f"The system clock reads {format_time(self.trusted_ms + self.offset_ms)}"
        if self.offset_ms > 0:
            found = (
                f"{reading}, {duration(self.offset_ms)} later than expected: it jumped, or Rumline was off. "
                "Nothing is deleted by the new time"
            )
        else:
            found = (
                f"{reading}, {duration(-self.offset_ms)} earlier than expected: it jumped back. "
                f"Rumline goes on from {format_time(self.trusted_ms)}"
            )
        wait = "" if self.wait_ms is None else f" for another {duration(self.wait_ms)}, or"
        return f"{found}{wait} until the clock is corrected or accepted with `rumline doctor --accept-clock`."


class ClockWatch:
    def __init__(self, system: Clock = now_ms, monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self._system = system
        self._monotonic_s = monotonic_s
        self._lock = threading.Lock()
        self._ticked_s = monotonic_s()
        self.state = ClockState(system())
        self.jumps = 0
        self.resumed = False  # until then nothing is known of earlier runs

    def now_ms(self) -> int:
        """The system clock, unless it has jumped back: events would then land in days that are closed."""
        with self._lock:
            return max(self._system(), self.state.trusted_ms + self._elapsed_ms())

    def passed_ms(self) -> int:
        """A time that has passed by either clock, and so the one by which data expires."""
        return min(self._system(), self.state.trusted_ms)

    def before_jump_ms(self, within_ms: int) -> int:
        """The time as it would be with no jump forward in the last `within_ms`."""
        state = self.state
        return state.trusted_ms if state.held_ms < within_ms else self.now_ms()

    def resume(self, last: ClockState | None) -> None:
        """`last` is how an earlier run ended."""
        with self._lock:
            if last:
                self._compare(last, SHORT_STOP_MS)
            self.resumed = True

    def accept(self) -> None:
        """Trust the system clock from now on."""
        with self._lock:
            self.state, self._ticked_s = ClockState(self._system()), self._monotonic_s()
            self.resumed = True
        log.warning("the system clock is accepted, and reads %s", format_time(self.state.trusted_ms))

    def tick(self) -> None:
        """Call this every second or so."""
        with self._lock:
            state, elapsed_ms = self.state, self._elapsed_ms()
            expected = ClockState(state.trusted_ms + elapsed_ms, state.offset_ms, state.held_ms + elapsed_ms)
            self._compare(expected, TOLERANCE_MS)

    def _elapsed_ms(self) -> int:
        return max(0, min(_MAX_TICK_MS, round((self._monotonic_s() - self._ticked_s) * 1000)))

    def _compare(self, expected: ClockState, ahead_ms: int) -> None:
        system_ms, self._ticked_s = self._system(), self._monotonic_s()
        offset_ms = system_ms - expected.trusted_ms
        change_ms = offset_ms - expected.offset_ms
        jumped = not -TOLERANCE_MS <= change_ms <= ahead_ms
        self.jumps += jumped
        # A machine that is stopped again while it waits does not start to wait anew.
        lasting = expected.offset_ms and abs(change_ms) <= LONG_STOP_MS
        doubted = ClockState(expected.trusted_ms, offset_ms, expected.held_ms if lasting else 0)
        waited = doubted.wait_ms is not None and doubted.wait_ms <= 0
        if -TOLERANCE_MS <= offset_ms <= ahead_ms or waited:
            self.state = ClockState(system_ms)
            if expected.offset_ms:
                log.warning(
                    "the system clock was %s from the trusted time, and is followed again from %s",
                    duration(abs(expected.offset_ms)),
                    format_time(system_ms),
                )
        else:
            if jumped or not self.state.offset_ms:
                log.warning("%s", doubted.problem)
            self.state = doubted
