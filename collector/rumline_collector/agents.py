"""Browser and device from the User-Agent header, each from a short closed list."""

import re
import time
from functools import lru_cache

import ua_parser

UNKNOWN = ("other", "other")

_CACHED_AGENTS = 10_000
_AGENT_BYTES = 400
# A new agent takes milliseconds to parse. A flood of them gets this share of a worker's time, and no more.
_PARSING_SHARE = 0.1
_PARSING_BURST_S = 2.0

# The first word that the parser's family holds decides.
_BROWSERS = (
    ("Edge", "edge"),
    ("Opera", "opera"),
    ("Samsung", "samsung"),
    ("Firefox", "firefox"),
    ("Chrom", "chrome"),
    ("Safari", "safari"),
)
_DEVICES = (
    (re.compile(r"SMART-?TV|SmartTV|Android TV|CrKey|Xbox|PlayStation|Nintendo"), "other"),
    (re.compile(r"iPad|Tablet(?! PC)|Kindle|Silk/"), "tablet"),
    (re.compile(r"Mobi|iPhone|iPod"), "mobile"),
    (re.compile(r"Android"), "tablet"),
    (re.compile(r"Windows NT|Macintosh|X11|CrOS"), "desktop"),
)
# "Cubot" is a maker of phones.
_BOTS = re.compile(
    r"Headless|PhantomJS|Lighthouse|PTST/|GTmetrix|Pingdom|Synthetics?\b|(?<!cu)bot\b|crawler|spider",
    re.IGNORECASE,
)
# The parser calls some of these spiders, but they are how scripts and servers send timings on purpose.
_HTTP_CLIENTS = re.compile(r"(python|curl|wget|java|go-http|okhttp|axios|node|ruby|php|libwww|apache)", re.I)


class _OverBudgetError(Exception):
    pass


class Agents:
    def __init__(self, keep_bots: bool) -> None:
        self._keep_bots = keep_bots
        self._budget_s = _PARSING_BURST_S
        self._counted_s = time.monotonic()
        self._cached = lru_cache(_CACHED_AGENTS)(self._parse)
        ua_parser.parse("")  # compiles its patterns now, and not during the first request

    def describe(self, header: bytes) -> tuple[str, str] | None:
        """The browser and the device, or None for a bot that is not wanted."""
        try:
            return self._cached(header[:_AGENT_BYTES])
        except _OverBudgetError:
            is_bot = _BOTS.search(header[:_AGENT_BYTES].decode("latin-1"))
            return None if is_bot and not self._keep_bots else UNKNOWN

    def _parse(self, header: bytes) -> tuple[str, str] | None:
        now_s = time.monotonic()
        self._budget_s = min(_PARSING_BURST_S, self._budget_s + (now_s - self._counted_s) * _PARSING_SHARE)
        self._counted_s = now_s
        if self._budget_s <= 0:
            raise _OverBudgetError
        began_s = time.thread_time()
        try:
            return self._classify(header.decode("latin-1"))
        finally:
            self._budget_s -= time.thread_time() - began_s

    def _classify(self, agent: str) -> tuple[str, str] | None:
        if not self._keep_bots and _is_bot(agent):
            return None
        parsed = ua_parser.parse_user_agent(agent)
        family = parsed.family if parsed else ""
        return (
            next((browser for word, browser in _BROWSERS if word in family), "other"),
            next((device for pattern, device in _DEVICES if pattern.search(agent)), "other"),
        )


def _is_bot(agent: str) -> bool:
    if _BOTS.search(agent):
        return True
    device = None if _HTTP_CLIENTS.match(agent) else ua_parser.parse_device(agent)
    return device is not None and device.family == "Spider"
