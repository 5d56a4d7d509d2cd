"""The event model: what one measurement is, and the closed lists that describe it."""

from typing import NamedTuple

OUTCOMES = ("ok", "error", "timeout", "aborted")
NETWORK_PHASES = ("redirect", "dns", "connect", "server", "other")

UNACCOUNTED = "unaccounted"  # the total minus the stages

# An Event's fields as a plain tuple, which is several times cheaper to build and serialise.
EventRow = tuple[str, str, str, int, int, str, dict[str, int], dict[str, int]]


class Event(NamedTuple):
    id: str  # empty when the sender gave none
    kind: str
    name: str
    age_ms: int
    total_ms: int
    outcome: str
    stages: dict[str, int]
    network: dict[str, int]


class Source(NamedTuple):
    """What the events of one beacon have in common."""

    app: str
    release: str
    browser: str
    device: str
    country: str
