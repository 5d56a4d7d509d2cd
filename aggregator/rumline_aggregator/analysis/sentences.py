"""The parts of a finding's sentence."""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo

import pycountry

from rumline_aggregator.analysis.causes import Cause
from rumline_aggregator.analysis.labels import Where
from rumline_aggregator.answers.findings import TrafficShare
from rumline_core.reports.numbers import percent

Quote = Callable[[str], str]

_SUBJECTS = {"time": "pages are", "network": "the network wait is", "LCP": "LCP is", "INP": "INP is"}
_SHARES = {"errors": "errors and timeouts", "abandoned": "abandoned waits", "tail": "very slow pages"}
_PHRASES = {
    "kind": {
        "load": "for first loads",
        "transition": "for transitions",
        "restore": "for restored pages",
        "interaction": "for interactions",
    },
    "end": {
        "content": "for loads that end at their content",
        "manual": "for loads that the page ends itself",
    },
    "browser": {"samsung": "in Samsung Internet", "other": "in other browsers"},
    "os": {
        "ios": "on iOS",
        "macos": "on macOS",
        "chromeos": "on ChromeOS",
        "other": "on other systems",
        "unknown": "on unknown systems",
    },
    "device": {
        "desktop": "on desktops",
        "mobile": "on phones",
        "tablet": "on tablets",
        "other": "on other devices",
    },
    "country": {"unknown": "in unknown countries"},
}
_ORDER = ("name", "kind", "browser", "browser_version", "os", "device", "country", "release")
_NEEDS_ARTICLE = re.compile(r"^(United|Netherlands|Philippines)|(Islands|Republic|Federation)$")


def audience(where: Where, quote: Quote = str) -> str:
    """Such as "on iOS in Brazil"."""
    dimensions = sorted(where, key=lambda name: (_ORDER.index(name) if name in _ORDER else len(_ORDER), name))
    return " ".join(_phrase(dimension, where[dimension], quote) for dimension in dimensions) or "for everyone"


def worsening(measure: str, change: float, base: float, head: float) -> str:
    if measure == "traffic":
        return "traffic has stopped" if change < -0.995 else f"{-change:.0%} of the visitors are missing"
    if measure in _SHARES:
        return f"{_SHARES[measure]} are up from {percent(base, 1)} to {percent(head, 1)}"
    if measure == "CLS":
        return f"CLS is up from {base:.2f} to {head:.2f}"
    return f"{_SUBJECTS[measure]} " + (
        f"{change:.0%} slower" if change < 0.95 else f"{1 + change:.1f} times as slow"
    )


def mix(where: Where, new: bool, share: TrafficShare, loss: float, quote: Quote) -> str:
    """Such as "India went from 5% to 62% of the traffic", and what that cost."""
    [dimension], (_, _, subject) = where, audience(where, quote).partition(" ")
    if dimension in _PHRASES and not subject.startswith(("iOS", "macOS")):
        subject = subject[0].upper() + subject[1:]
    before = "appeared, with" if new else f"went from {percent(share.base)} to"
    return (
        f"{subject} {before} {percent(share.head)} of the traffic. APDEX is {share.apdex:.2f} there and "
        f"{share.others_apdex:.2f} elsewhere, so the whole fell by {loss:.2f}."
    )


def since(time_ms: int | None, zone: tzinfo) -> str:
    return "" if time_ms is None else f" since {datetime.fromtimestamp(time_ms // 1000, zone):%H:%M %Z}"


def cause(measure: str, found: Cause, quote: Quote) -> list[str]:
    said = []
    target = found.target and quote(found.target.target)
    if found.stage:
        said.append(f"The time is in {quote(found.stage)}{f', mostly {target}' if target else ''}.")
    elif target:
        said.append(f"Most of it is {target}." if measure == "CLS" else f"The time is mostly {target}.")
    if found.release:
        said.append(f"Release {quote(found.release)} came with it.")
    return said


def _phrase(dimension: str, value: str, quote: Quote) -> str:
    if phrase := _PHRASES.get(dimension, {}).get(value):
        return phrase
    if dimension == "country" and (country := pycountry.countries.get(alpha_2=value)):
        name = getattr(country, "common_name", country.name)
        return f"in {'the ' if _NEEDS_ARTICLE.search(name) else ''}{name}"
    match dimension:
        case "browser" | "browser_version":
            return f"in {value.title()}"
        case "os":
            return f"on {value.title()}"
        case "name":
            return f"at {quote(value)}"
        case "release":
            return f"in release {quote(value)}"
    pair = f"{dimension.removeprefix('tag.')}={value}"
    return f"with {quote(pair)}"
