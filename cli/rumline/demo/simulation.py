"""Made-up visits to a made-up app. The numbers are plausible and measure nothing."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar

from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.model.events import Document, Envelope, Event, Target

# A name of its own keeps simulated events out of every real figure.
SIMULATED_APP = "mail-simulated"
STEP_MS = 5_000

RELEASES = ("2.12.0", "2.13.0", "2.14.0")
SLOWED_NAME, SLOWED_STAGE, SLOWED_BY_MS = "open-message", "template", 260
# What the switch for one audience does: their requests take this many times as long.
SLOWED_OS, SLOWED_OS_FACTOR = "ios", 8

_BETWEEN_RELEASES_MS = 13 * HOUR_MS
_VISITS_A_STEP = 0.7
# Each half hour has its own people, who make about three page views each.
_STAY_MS = 30 * MINUTE_MS
_PEOPLE_A_STAY = 100
_ERROR_SHARE, _TIMEOUT_SHARE, _ABORTED_SHARE = 0.012, 0.002, 0.008
_TIMEOUT_MS = 30_000

# Median milliseconds on a desktop near the server.
_LOAD_STAGES = {
    "static-files": 420,
    "modules": 160,
    "prepare": 25,
    "request": 190,
    "template": 70,
    "dom": 45,
    "handlers": 20,
    "paint": 85,
}
_TRANSITION_STAGES = {
    "open-message": {"prepare": 4, "request": 115, "template": 42, "dom": 24, "handlers": 9, "paint": 30},
    "open-folder": {"prepare": 5, "request": 150, "template": 64, "dom": 42, "handlers": 14, "paint": 48},
    "search": {"prepare": 7, "request": 390, "template": 55, "dom": 36, "handlers": 12, "paint": 42},
    "send": {"prepare": 16, "request": 260, "template": 14, "dom": 10, "handlers": 4, "paint": 20},
}
_INTERACTION_STAGES = {
    "/inbox > #older": {"prepare": 3, "request": 170, "template": 58, "dom": 38, "paint": 40},
    "/inbox > [name=filter]": {"prepare": 5, "request": 310, "template": 40, "dom": 30, "paint": 34},
    "/message/:id > #star": {"prepare": 2, "request": 95, "dom": 4, "paint": 14},
}
_NETWORK_STAGES = {"static-files", "request"}
# The others ask for a folder.
_REQUESTS = {
    "open-message": "messages/:id",
    "search": "search",
    "send": "outbox",
    "/inbox > [name=filter]": "search",
    "/message/:id > #star": "messages/:id/star",
}

# Shares of the traffic.
_TRANSITIONS = {"open-message": 56, "open-folder": 24, "search": 12, "send": 8}
_LOADS = {"/inbox": 80, "/message/:id": 20}
_INTERACTIONS = {"/inbox > #older": 45, "/inbox > [name=filter]": 25, "/message/:id > #star": 30}
_NAVIGATIONS = {"navigate": 78, "reload": 14, "back-forward": 8}
_CACHES = {"hit": 55, "miss": 35, "browser": 10}
_CLIENTS = {
    ("chrome", "desktop", "windows"): 36,
    ("edge", "desktop", "windows"): 9,
    ("firefox", "desktop", "linux"): 8,
    ("safari", "desktop", "macos"): 6,
    ("chrome", "mobile", "android"): 19,
    ("safari", "mobile", "ios"): 15,
    ("samsung", "mobile", "android"): 3,
    ("safari", "tablet", "ios"): 4,
}
_PLANS = {"free": 70, "pro": 24, "team": 6}
_COUNTRIES = {"DE": 26, "US": 24, "GB": 14, "FR": 11, "IN": 10, "BR": 8, "JP": 7}

# Multiples of the medians.
_DEVICE_SLOWNESS = {"desktop": 1.0, "tablet": 1.5, "mobile": 2.0}
_NETWORK_SLOWNESS = {"DE": 0.9, "FR": 1.0, "GB": 1.0, "US": 1.35, "JP": 1.9, "BR": 2.1, "IN": 2.3}
_SERVER_SLOWNESS = {"hit": 0.4, "miss": 2.2, "browser": 0.05}

_Choice = TypeVar("_Choice")


@dataclass(frozen=True)
class Visit:
    """One page view and the clicks in it, as one beacon."""

    received_ms: int
    envelope: Envelope
    events: list[Event]


class _Person(NamedTuple):
    """What stays the same from page view to page view."""

    visitor: int
    audience: tuple[str, str, str, str]  # browser, device, country and system
    plan: str
    network_slowness: float
    machine_slowness: float


@lru_cache(4096)
def _person(stay: int, number: int) -> _Person:
    dice = random.Random(f"{stay} {number}")
    (browser, device, system), country = _pick(dice, _CLIENTS), _pick(dice, _COUNTRIES)
    return _Person(
        dice.randrange(1, 2**32),
        (browser, device, country, system),
        _pick(dice, _PLANS),
        _NETWORK_SLOWNESS[country] * dice.lognormvariate(0, 0.3),
        _DEVICE_SLOWNESS[device] * dice.lognormvariate(0, 0.25),
    )


def visits(
    from_ms: int, to_ms: int, last_release_ms: int, *, traffic: int = 1, slow_audience: bool = False
) -> Iterator[Visit]:
    """The visits of every step that ends after `from_ms` and no later than `to_ms`, times `traffic`.

    Each step is seeded by its time, so a period gives the same visits however it is cut up.
    """
    for step in range(from_ms // STEP_MS + 1, to_ms // STEP_MS + 1):
        dice = random.Random(step)
        at_ms = step * STEP_MS
        release = RELEASES[(at_ms >= last_release_ms - _BETWEEN_RELEASES_MS) + (at_ms >= last_release_ms)]
        busyness = 1 + 0.45 * math.cos(2 * math.pi * (at_ms / HOUR_MS - 14) / 24)  # peaks at 14:00 UTC
        for _ in range(int(_VISITS_A_STEP * traffic * busyness + dice.random())):
            yield visit(dice, at_ms, release, slow_audience, traffic)


def visit(
    dice: random.Random, received_ms: int, release: str, slow_audience: bool = False, traffic: int = 15
) -> Visit:
    """`traffic` is how many times the usual number of people are on the site."""
    person = _person(received_ms // _STAY_MS, int(_PEOPLE_A_STAY * traffic * dice.random() ** 1.5))
    visitor, audience, plan, network, machine = person
    system = audience[3]
    envelope = Envelope(
        SIMULATED_APP, release, audience, f"{dice.getrandbits(48):012x}", {"plan": plan}, visitor
    )

    def event(kind: str, name: str, medians_ms: dict[str, int]) -> Event:
        stages = {}
        for stage, median_ms in medians_ms.items():
            slowness, spread = (network, 0.45) if stage in _NETWORK_STAGES else (machine, 0.25)
            if (release, name, stage) == (RELEASES[-1], SLOWED_NAME, SLOWED_STAGE):
                median_ms += SLOWED_BY_MS
            if slow_audience and (system, stage) == (SLOWED_OS, "request"):
                median_ms *= SLOWED_OS_FACTOR
            stages[stage] = round(median_ms * slowness * dice.lognormvariate(0, spread))
        outcome, stages = _outcome(dice, stages)
        return Event(
            id=f"{dice.getrandbits(64):016x}",
            kind=kind,
            name=name,
            age_ms=dice.randrange(STEP_MS),
            total_ms=sum(stages.values()) + dice.randrange(6),
            outcome=outcome,
            stages=stages,
            network={},
            trace=f"{dice.getrandbits(128):032x}",
            attribution=_targets(name, stages),
            navigation="soft",
        )

    names = [_pick(dice, _TRANSITIONS) for _ in range(dice.randint(1, 5))]
    events = [_with_document(dice, event("load", _pick(dice, _LOADS), _LOAD_STAGES), network)]
    events += [event("transition", name, _TRANSITION_STAGES[name]) for name in names]
    names = [_pick(dice, _INTERACTIONS) for _ in range(dice.randint(0, 2))]
    events += [event("interaction", name, _INTERACTION_STAGES[name]) for name in names]
    return Visit(received_ms, envelope, events)


def _with_document(dice: random.Random, load: Event, slowness: float) -> Event:
    """Adds what only a load has: how it began, and the wait for its document."""
    cache = _pick(dice, _CACHES)
    phases = _network_phases(dice, slowness)
    phases["server"] = server_ms = round(phases["server"] * _SERVER_SLOWNESS[cache])
    timing = {"db": round(0.5 * server_ms), "render": round(0.2 * server_ms)} if cache == "miss" else {}
    document = Document(f"mail.example.com{load.name}", sum(phases.values()), timing)
    return load._replace(
        network=phases, end="content", navigation=_pick(dice, _NAVIGATIONS), cache=cache, document=document
    )


def _targets(name: str, stages: dict[str, int]) -> list[Target]:
    def target(kind: str, url: str, stage: str, share: float, beside: float = 0) -> Target:
        """`beside` is the share of the stage that another wait takes at the same time."""
        ms, saves_ms = (round(part * stages.get(stage, 0)) for part in (share, max(0, share - beside)))
        return Target(kind, url, ms, stage, ".example.com/" not in url, saves_ms)

    targets = [
        target("request", f"api.example.com/{_REQUESTS.get(name, 'folders/:id')}", "request", 0.95),
        target("resource", "mail.example.com/mail.css", "static-files", 0.55, beside=0.4),
        target("resource", "fonts.example.net/sans.css", "static-files", 0.4, beside=0.55),
        target("script", "tags.example.net/manager.js", "modules", 0.6),
        target("script", "mail.example.com/templates.js", "template", 0.9),
    ]
    # A browser tells of a script only in a frame of over 50 ms.
    return sorted((target for target in targets if target.ms > 50), key=lambda target: -target.ms)


def _outcome(dice: random.Random, stages: dict[str, int]) -> tuple[str, dict[str, int]]:
    """Whatever goes wrong does so during the request, so the later stages are missing."""
    roll = dice.random()
    if roll >= _ERROR_SHARE + _TIMEOUT_SHARE + _ABORTED_SHARE:
        return "ok", stages
    begun = dict(list(stages.items())[: list(stages).index("request") + 1])
    if roll < _TIMEOUT_SHARE:
        return "timeout", begun | {"request": _TIMEOUT_MS}
    return ("error" if roll < _TIMEOUT_SHARE + _ERROR_SHARE else "aborted"), begun


def _network_phases(dice: random.Random, slowness: float) -> dict[str, int]:
    def phase(median_ms: int, share: float) -> int:
        return round(median_ms * slowness * dice.lognormvariate(0, 0.5)) if dice.random() < share else 0

    return {
        "redirect": phase(70, 0.08),
        "dns": phase(22, 0.4),
        "connect": phase(55, 0.6),
        "server": phase(130, 1),
        "other": phase(6, 1),
    }


def _pick(dice: random.Random, shares: dict[_Choice, int]) -> _Choice:
    return dice.choices(list(shares), list(shares.values()))[0]
