"""The event model: what one measurement is, and the closed lists that describe it."""

from collections.abc import Sequence
from typing import NamedTuple

OUTCOMES = ("ok", "error", "timeout", "aborted")
NETWORK_PHASES = ("redirect", "dns", "connect", "server", "other")
TARGET_TYPES = ("request", "script", "resource", "element")

UNACCOUNTED = "unaccounted"  # the total minus the stages

# The named tuples below as plain ones, which are several times cheaper to build and serialise.
TargetRow = tuple[str, str, int, str, bool]
EventRow = tuple[str, str, str, int, int, str, dict[str, int], dict[str, int], str, Sequence[TargetRow]]
EnvelopeRow = tuple[str, str, Sequence[str], str, dict[str, str]]


class Target(NamedTuple):
    """A request, script, resource or element that took the time."""

    type: str
    target: str
    ms: int = 0
    stage: str = ""  # in which it lies, if that is known
    third_party: bool = False


class Event(NamedTuple):
    id: str  # empty when the sender gave none
    kind: str
    name: str
    age_ms: int
    total_ms: int
    outcome: str
    stages: dict[str, int]
    network: dict[str, int]
    trace: str = ""  # 32 hexadecimal digits
    attribution: Sequence[TargetRow] = ()  # longest first


class Envelope(NamedTuple):
    """What the events and vitals of one beacon have in common."""

    app: str
    release: str
    audience: Sequence[str]  # in the order of AUDIENCES; those missing from its end are unknown
    visit: str = ""  # with none, each measurement is a visit of its own
    tags: dict[str, str] = {}  # noqa: RUF012
