"""Crawlers, monitors and headless browsers, told from people by the User-Agent header."""

import re
from functools import cache, lru_cache

import ua_parser

_UNLISTED = re.compile(
    r"Headless|PhantomJS|Lighthouse|Synthetics?\b|KTXN|GomezAgent|DebugBear|Prerender"
    r"|(?<!cu)bot\b|crawler|spider",
    re.IGNORECASE,
)
# The phone that Lighthouse emulates. A real Chrome with a version of this form gives its model as "K".
_LIGHTHOUSE = re.compile(r"11; moto g power \(2022\)\) [^)]*\) Chrome/\d+\.0\.0\.0 Mobile Safari/\S+$")
_ANDROID_MODEL = re.compile(r"Android [\d.]+; (?:\w\w[-_]\w\w; )?((?:(?! Build/)[^;)]){2,})( Build/[^;)]*)?")
# The list names these apps for their link previews, but people browse in them too.
_APPS_WITH_A_BROWSER = re.compile(
    r"\b(?:Asana|Blackboard|Bluesky|Code|Daum|Fluid|Goodreads|GoPay|Hatena|MetaIAB|Notion|PayPal|Podimo|Sogou"
    r"|Sonic|Steam|Trae|Tumblr|upday|Viber|WhatsApp)"
)
_DECLARES_ITSELF = re.compile(r"compatible|https?:")
# These are how scripts and servers send timings on purpose.
_HTTP_CLIENTS = re.compile(r"python|curl|wget|java|go-http|okhttp|axios|node\b|ruby|php|libwww|apache", re.I)


def without_model(agent: str) -> str:
    """Phones are called Cubot, M Bot, Fever or Spider, which would pass for crawlers. Some apps repeat it."""
    model = None if _DECLARES_ITSELF.search(agent) else _ANDROID_MODEL.search(agent)
    return agent.replace(model[0], "Android 10; K").replace(f"{model[1]};", ";") if model else agent


def is_bot(agent: str) -> bool:
    return bool(_LIGHTHOUSE.search(agent)) or _names_a_bot(without_model(agent))


@lru_cache(1000)  # the list takes half a millisecond, and many agents differ only in the model
def _names_a_bot(agent: str) -> bool:
    if "AppleWebKit" in agent and not _DECLARES_ITSELF.search(agent):
        agent = _APPS_WITH_A_BROWSER.sub("App", agent)
    if _UNLISTED.search(agent):
        return True
    if _HTTP_CLIENTS.match(agent):
        return False
    device = ua_parser.parse_device(agent)
    return bool(_listed().search(agent)) or (device is not None and device.family == "Spider")


@cache
def _listed() -> re.Pattern[str]:
    # Imported here, since it reads its list on import and only workers need it.
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    crawlers = (entry for entry in CRAWLER_USER_AGENTS_DATA if "http-library" not in entry.get("tags", ()))
    return re.compile("|".join(entry["pattern"] for entry in crawlers))
