"""Browser, its version, device and operating system from the User-Agent header, each from a short list."""

import re
from functools import lru_cache
from typing import NamedTuple

import ua_parser

from rumline_collector.bots import is_bot, without_model

AGENT_BYTES = 400

_CACHED_AGENTS = 10_000

# The first word that the parser's family holds decides.
_BROWSERS = (
    ("Edge", "edge"),
    ("Opera", "opera"),
    ("Samsung", "samsung"),
    ("Firefox", "firefox"),
    ("Chrom", "chrome"),
    ("Safari", "safari"),
)
# In these two, the first pattern that matches decides. AFT starts the models of Amazon's Fire TV.
_TELEVISIONS = r"TV(?![A-Za-z])|BRAVIA|; AFT[A-Z]|(?i:smart.?tv|mi.?box)|Web0S|Roku|CrKey|Chromecast"
_DEVICES = (
    (re.compile(rf"{_TELEVISIONS}|Xbox|PlayStation|Nintendo|OculusBrowser"), "other"),
    (re.compile(r"iPad|Tablet(?! PC)|\bTAB\b|Kindle|Silk/"), "tablet"),
    (re.compile(r"Mobi|iPhone|iPod"), "mobile"),
    (re.compile(r"Android"), "tablet"),
    (re.compile(r"Windows NT|Macintosh|X11|CrOS"), "desktop"),
)
_SYSTEMS = (
    (re.compile(r"Windows Phone|Tizen|Web0S|KAIOS|OpenHarmony|BSD"), "other"),  # they name another too
    (re.compile(r"iPhone|iPad|iPod|(Cr|Fx|Edg)iOS"), "ios"),
    (re.compile(r"Android"), "android"),
    (re.compile(r"CrOS"), "chromeos"),
    (re.compile(r"Windows"), "windows"),
    (re.compile(r"Macintosh"), "macos"),
    (re.compile(r"Linux"), "linux"),
)


class Agent(NamedTuple):
    """Each field is the audience of that name."""

    browser: str
    device: str
    os: str
    browser_version: str


class Agents:
    def __init__(self, keep_bots: bool) -> None:
        self._keep_bots = keep_bots
        self.audience = lru_cache(_CACHED_AGENTS)(self._audience)
        self.describe(b"")  # compiles the patterns now, and not during the first request

    def _audience(self, header: bytes, country: str) -> tuple[str, ...] | None:
        """In the order of AUDIENCES. Pass at most AGENT_BYTES of the header, since it stays in the cache."""
        agent = self.describe(header)
        return agent and (agent.browser, agent.device, country, *agent[2:])

    def describe(self, header: bytes) -> Agent | None:
        """None for a bot that is not wanted."""
        agent = header.decode("latin-1")
        if not self._keep_bots and is_bot(agent):
            return None
        parsed = ua_parser.parse_user_agent(without_model(agent)) or ua_parser.UserAgent()
        browser = next((browser for word, browser in _BROWSERS if word in parsed.family), "other")
        # Anyone can write any number here, so its length bounds how many versions there can be.
        has_version = browser != "other" and re.fullmatch("[0-9]{1,3}", parsed.major or "")
        return Agent(
            browser=browser,
            device=next((device for pattern, device in _DEVICES if pattern.search(agent)), "other"),
            os=next((system for pattern, system in _SYSTEMS if pattern.search(agent)), "other"),
            browser_version=f"{browser} {parsed.major}" if has_version else browser,
        )
