"""Who sent a request: the address behind trusted proxies, its rate, its country and its client's address.

An address is used for these and then forgotten. None is written anywhere.
"""

import ipaddress
import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from rumline_collector.counters import RATE_CELLS, SharedCounters
from rumline_collector.formats.beacon import Headers
from rumline_core.errors import InputError
from rumline_core.model.dimensions import UNKNOWN
from rumline_core.settings import Settings

_CACHED_ADDRESSES = 20_000
_MAX_HOPS = 20
_MAX_CHAIN_BYTES = 200  # of its start, which stays in a cache
_FORWARDED_FOR = re.compile(rb'(?:^|;)\s*for="?([^";]*)', re.IGNORECASE)
# A translator's addresses end in the visitor's IPv4 address. The wider network has the local prefixes.
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_TRANSLATORS = ipaddress.IPv6Network("64:ff9b::/32")
# Listed here because Python's is_private differs between versions and takes in documentation ranges.
_PRIVATE = tuple(
    ipaddress.ip_network(network)
    for network in (
        *("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10"),
        *("::1/128", "fc00::/7", "fe80::/10"),
    )
)
# Headers in which proxies and CDNs pass on the client's address. A CDN's own are first, since a proxy behind
# it may put the CDN's address into the others.
_FORWARDING_HEADERS = (
    *(b"cf-connecting-ip", b"true-client-ip", b"fastly-client-ip"),
    *(b"x-forwarded-for", b"forwarded", b"x-real-ip"),
)
# CDNs send these for "unknown" and for Tor.
_NOT_COUNTRIES = ("XX", "ZZ")


class Sender(NamedTuple):
    is_proxy: bool
    rate_cell: int | None  # None for a private address, which is exempt from the rate limit
    country: str
    address: str = ""  # in one spelling; empty if the text was no address
    is_loopback: bool = False


def new_rate_key() -> bytes:
    """Keeps anybody from working out which addresses share a cell."""
    return secrets.token_bytes(16)


def open_geoip(path: Path) -> Callable[[str], Any]:
    try:
        import maxminddb
    except ImportError:
        raise InputError("geoip_file needs the `geo` extra: install Rumline with [geo]") from None
    try:
        return maxminddb.open_database(path).get
    except (OSError, ValueError, maxminddb.InvalidDatabaseError):
        raise InputError(f"geoip_file {path} cannot be read as a MaxMind database (.mmdb)") from None


class Senders:
    def __init__(self, settings: Settings, shared: SharedCounters, rate_key: bytes) -> None:
        self._proxies = settings.trusted_proxies
        self._per_second = settings.limits.requests_per_second
        self._address_header = settings.address_header.lower().encode()
        named = () if self._address_header == b"x-forwarded-for" else (self._address_header,)
        self._forwarding_headers = (*named, *_FORWARDING_HEADERS)
        self._country_header = (settings.country_header or "").lower().encode()
        self._locate = open_geoip(settings.geoip_file) if settings.geoip_file else None
        self._rates = shared.rates
        self._rate_key = rate_key
        self._known = lru_cache(_CACHED_ADDRESSES)(self._describe)
        self._first_address = lru_cache(_CACHED_ADDRESSES)(_first_address)

    def admit(self, peer: str, headers: list[tuple[bytes, bytes]], second: int) -> Sender | None:
        """None if the sender is over its rate."""
        sender = self._known(peer)
        believed = sender.is_proxy or not self._proxies
        if sender.is_proxy:
            sender = self._behind_proxies(headers) or sender
        if self._per_second and (cell := sender.rate_cell) is not None:
            # A cell holds the second and the count. Workers that race may miss a request, which is harmless.
            counted = max(self._rates[cell], second << 24) + 1
            if counted >> 24 != second:  # the clock was set back
                counted = (second << 24) + 1
            if counted - (second << 24) > self._per_second:
                return None
            self._rates[cell] = counted
        if self._country_header and believed:
            for name, value in headers:
                if name == self._country_header and (country := _country(value.decode("latin-1"))):
                    return Sender(
                        sender.is_proxy, sender.rate_cell, country, sender.address, sender.is_loopback
                    )
        return sender

    def client_address(self, peer: str, headers: list[tuple[bytes, bytes]], by_name: Headers) -> str:
        """The address that tells visitors apart, or nothing for loopback with no forwarding header.

        Any proxy is believed here: a false address only splits a sender, as a false user agent would.
        """
        if forwarded := self._forwarded_address(headers, by_name):
            return forwarded
        sender = self._known(peer)
        return "" if sender.is_loopback else sender.address

    def is_unknown_proxy(self, peer: str, headers: list[tuple[bytes, bytes]], by_name: Headers) -> bool:
        """Whether the address that the rate limit counts says that it forwards for another."""
        sender = self._known(peer)
        if sender.is_proxy:
            sender = self._behind_proxies(headers) or sender
        return self._forwarded_address(headers, by_name) not in ("", sender.address)

    def _forwarded_address(self, headers: list[tuple[bytes, bytes]], by_name: Headers) -> str:
        """The first in the chain, or nothing."""
        for name in self._forwarding_headers:
            if name in by_name:
                chain = by_name[name] if len(by_name) == len(headers) else _chain(name, headers)
                if address := self._first_address(name, chain[:_MAX_CHAIN_BYTES]):
                    return address
        return ""

    def _behind_proxies(self, headers: list[tuple[bytes, bytes]]) -> Sender | None:
        """Each proxy appends its peer, so only the right end of the chain can be believed."""
        chain = _chain(self._address_header, headers)
        for hop in reversed(chain.rsplit(b",", _MAX_HOPS)) if chain else ():
            sender = self._known(_hop(self._address_header, hop))
            if not sender.is_proxy:
                return sender
        return None

    def _describe(self, text: str) -> Sender:
        address = _address(text)
        if address is None:
            return Sender(False, self._cell(b""), UNKNOWN)
        is_proxy = any(address in network for network in self._proxies)
        if any(address in network for network in _PRIVATE):
            return Sender(is_proxy, None, UNKNOWN, str(address), address.is_loopback)
        # One subscriber has a whole /64 of IPv6.
        subscriber = address.packed if address in _TRANSLATORS else address.packed[:8]
        return Sender(is_proxy, self._cell(subscriber), self._country_of(str(address)), str(address))

    def _cell(self, address: bytes) -> int:
        digest = blake2b(address, key=self._rate_key, digest_size=4).digest()
        return int.from_bytes(digest) % RATE_CELLS

    def _country_of(self, address: str) -> str:
        if self._locate is None:
            return UNKNOWN
        try:
            return _country(self._locate(address)["country"]["iso_code"]) or UNKNOWN
        except (ValueError, KeyError, TypeError, RuntimeError):  # not listed, or IPv6 in a file of IPv4
            return UNKNOWN


def _chain(header: bytes, headers: list[tuple[bytes, bytes]]) -> bytes:
    return b",".join(value for name, value in headers if name == header)


def _hop(header: bytes, hop: bytes) -> str:
    if header == b"forwarded":
        hop = match[1] if (match := _FORWARDED_FOR.search(hop)) else b""
    return hop.strip()[:64].decode("latin-1")


def _first_address(header: bytes, chain: bytes) -> str:
    addresses = (_address(_hop(header, hop)) for hop in chain.split(b",", _MAX_HOPS))
    return next((str(address) for address in addresses if address is not None), "")


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Some proxies add the port, to IPv6 even without brackets."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    for candidate in (text, text.rpartition(":")[0]):
        try:
            address = ipaddress.ip_address(candidate)
        except ValueError:
            continue
        if isinstance(address, ipaddress.IPv4Address):
            return address
        if address in _NAT64:
            return ipaddress.IPv4Address(address.packed[-4:])
        return address.ipv4_mapped or address
    return None


def _country(code: str) -> str | None:
    valid = len(code) == 2 and code.isascii() and code.isalpha() and code.upper() not in _NOT_COUNTRIES
    return code.upper() if valid else None
