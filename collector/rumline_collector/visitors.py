"""A beacon's visitor: a keyed hash of the app, the client's address and the user agent."""

from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b

from rumline_collector.counters import SharedCounters
from rumline_collector.formats.beacon import Beacon
from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_core.text import quoted

_FEW_ADDRESSES = 3
_MIN_BEACONS = 100  # below which no share is worth telling
_HALF_LIFE_MS = 6 * HOUR_MS
_MAX_ADDRESSES = 10_000  # of an app; beyond it, only the busiest stay counted
_KEPT_ADDRESSES = 100


class Visitors:
    """It also counts beacons by address, in memory, to say when people cannot be told apart."""

    def __init__(self, shared: SharedCounters) -> None:
        self._keys = shared.visitor_keys
        self._by_app: dict[str, _AddressCounts] = {}
        self._halved_ms = 0

    def identify(self, beacon: Beacon, address: str, agent: bytes, now_ms: int) -> int:
        """`address` is empty for loopback with no forwarding header. The result 0 lets the visit stand in."""
        if (counts := self._by_app.get(beacon.app)) is None:
            counts = self._by_app[beacon.app] = _AddressCounts()
        counts.beacons += 1
        # The first field is a length, so that no two senders give the same text.
        if beacon.visitor:
            text = f"{len(beacon.app)} {beacon.app}={beacon.visitor}".encode()
        else:
            counts.by_address[address] = counts.by_address.get(address, 0) + 1
            if not address:
                return 0
            text = f"{len(beacon.app)} {beacon.app}@{address} ".encode() + agent
        key = self._keys[now_ms // DAY_MS % 2]
        return int.from_bytes(blake2b(text, key=key, digest_size=4).digest()) or 1

    def review(self, now_ms: int) -> Iterator[tuple[str, str]]:
        """Each app whose beacons mostly come from a few addresses, with what to say. Call it every second."""
        if abs(now_ms - self._halved_ms) > _HALF_LIFE_MS:
            if self._halved_ms:
                self._by_app = {app: c.halved() for app, c in self._by_app.items() if c.beacons > 1}
            self._halved_ms = now_ms
        for app, counts in self._by_app.items():
            if len(counts.by_address) > _MAX_ADDRESSES:
                counts.by_address = dict(Counter(counts.by_address).most_common(_KEPT_ADDRESSES))
            if counts.beacons >= _MIN_BEACONS and (message := counts.describe(app)):
                yield app, message


class _AddressCounts:
    __slots__ = ("beacons", "by_address")

    def __init__(self) -> None:
        self.beacons = 0
        self.by_address: dict[str, int] = {}  # of the beacons that name no visitor

    def halved(self) -> "_AddressCounts":
        self.beacons //= 2
        self.by_address = {address: count // 2 for address, count in self.by_address.items() if count > 1}
        return self

    def describe(self, app: str) -> str | None:
        cure = "If that is a proxy, have it send X-Forwarded-For. Otherwise the beacons can name a visitor."
        if (share := self.by_address.get("", 0) / self.beacons) > 0.5:
            return (
                f"{share:.0%} of the recent beacons of {quoted(app)} came from this machine with no "
                "forwarding header. Each of their visits counts as a visitor, so intervals may be too "
                f"narrow. {cure}"
            )
        busiest = sorted((count for address, count in self.by_address.items() if address), reverse=True)
        for addresses in range(1, _FEW_ADDRESSES + 1):
            if (share := sum(busiest[:addresses]) / self.beacons) > 0.5:
                source = "one address" if addresses == 1 else f"{addresses} addresses"
                return (
                    f"{share:.0%} of the recent beacons of {quoted(app)} came from {source}, as from an "
                    "office, a scraper or a proxy that forwards nothing. People there who use the same "
                    f"browser count as one visitor, so a slowdown takes longer to show. {cure}"
                )
        return None
