"""When the spool is shipped.

A shipment costs the store about as much for one beacon as for a thousand, so a trickle is left to gather.
"""

import math

_BUSY_BYTES_PER_S = 16 << 10  # about 70 beacons a second
_BUSY_INTERVAL_S = 2
# A server's readers cannot ask for a shipment. Those of the embedded store do, so it can wait longer.
MAX_WAIT_S = {"shared": 3, "embedded": 30}
_PAUSE_S = 3  # in the beacons, after which there is nothing to wait for
_FRESH_S = 1
_WORTH_SHIPPING_BYTES = 256 << 10


class Pacing:
    """Times are monotonic seconds."""

    def __init__(self, max_wait_s: float, spool_limit_bytes: int) -> None:
        self._max_wait_s = max_wait_s
        self._enough_bytes = min(_WORTH_SHIPPING_BYTES, spool_limit_bytes // 4)
        self._shipped_s = self._grown_s = -math.inf
        self._waiting_bytes = 0
        self._busy = self._behind = False

    def is_gathering(self, now_s: float) -> bool:
        """Whether beacons may be waiting that a reader expects to see."""
        return not self._busy and now_s - self._shipped_s >= _FRESH_S

    def is_due(self, now_s: float, waiting_bytes: int) -> bool:
        if waiting_bytes != self._waiting_bytes:
            self._waiting_bytes, self._grown_s = waiting_bytes, now_s
        since_s = now_s - self._shipped_s
        self._busy &= waiting_bytes > 0
        if self._behind or since_s >= self._max_wait_s:
            return True
        if self._busy or waiting_bytes >= self._enough_bytes:
            return since_s >= _BUSY_INTERVAL_S
        return waiting_bytes > 0 and now_s - self._grown_s >= _PAUSE_S

    def shipped(self, began_s: float, size_bytes: int, more_waiting: bool) -> None:
        gathered_s = min(began_s - self._shipped_s, self._max_wait_s)
        self._busy = more_waiting or size_bytes >= _BUSY_BYTES_PER_S * gathered_s
        self._shipped_s, self._behind = began_s, more_waiting
