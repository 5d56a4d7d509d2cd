"""The event model: what one measurement is, and the closed lists that describe it."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from rumline_core.model.dimensions import ENDS, UNKNOWN

OUTCOMES = ("ok", "error", "timeout", "aborted")
NETWORK_PHASES = ("redirect", "dns", "connect", "server", "other")
TARGET_TYPES = ("request", "script", "resource", "element")
DOCUMENT = "document"  # the type under which a load's own document is sent and shown among the targets

UNACCOUNTED = "unaccounted"  # the total minus the stages
REQUEST_STAGE = "request"
SERVER_STAGE_PREFIX = "server-"

# The named tuples below as plain ones, which are several times cheaper to build and serialise.
# The order of their fields is the spool's format.
TargetRow = tuple[str, str, int, str, bool, int | None]
DocumentRow = tuple[str, int, dict[str, int]]
EventRow = tuple[
    str,
    str,
    str,
    int,
    int,
    str,
    dict[str, int],
    dict[str, int],
    str,
    Sequence[TargetRow],
    str,
    str,
    str,
    DocumentRow,
]
EnvelopeRow = tuple[str, str, Sequence[str], str, dict[str, str], int]


class Target(NamedTuple):
    """A request, script, resource or element that took the time."""

    type: str
    target: str
    ms: int = 0
    stage: str = ""  # in which it lies, if that is known
    third_party: bool = False
    saves_ms: int | None = None  # what the event would gain if this took no time; None if that was not sent


class Document(NamedTuple):
    """A load's own document, whose wait lies before the total begins."""

    target: str = ""
    ms: int = 0
    server_timing: dict[str, int] = {}  # noqa: RUF012


NO_DOCUMENT: DocumentRow = ("", 0, {})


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
    end: str = ENDS[0]
    navigation: str = UNKNOWN
    cache: str = UNKNOWN
    document: DocumentRow = NO_DOCUMENT


class Envelope(NamedTuple):
    """What the events and vitals of one beacon have in common."""

    app: str
    release: str
    audience: Sequence[str]  # in the order of AUDIENCES; those missing from its end are unknown
    visit: str = ""  # with none, each measurement is a visit of its own
    tags: dict[str, str] = {}  # noqa: RUF012
    visitor: int = 0  # a keyed hash of 32 bits; with 0, the visit stands in


def enclosing_stage(stage: str, stages: Container[str]) -> str | None:
    """The back end's own stages, from Server-Timing, are a part of the request's time and not more time."""
    return REQUEST_STAGE if stage.startswith(SERVER_STAGE_PREFIX) and REQUEST_STAGE in stages else None
