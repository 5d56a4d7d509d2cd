"""What a format makes of a request, and how it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rumline_collector.joining.parts import Part
from rumline_core.model.drops import Drop
from rumline_core.model.events import EventRow
from rumline_core.model.vitals import VitalRow

Headers = dict[bytes, bytes]


class UnusableError(Exception):
    """A request, or one event of it, cannot be counted."""

    def __init__(self, reason: Drop, cause: str) -> None:
        super().__init__(cause)
        self.reason = reason
        self.cause = cause


class Beacon:
    """The measurements of a request that share an app, a release, a visit and tags."""

    __slots__ = (
        *("app", "release", "visit", "visitor", "tags", "events", "vitals", "parts", "sent_at_ms"),
        *("waits", "dropped", "problem", "rejected", "old_sdk"),
    )

    def __init__(self, app: str, release: str, visit: str = "", tags: Any = None) -> None:
        self.app = app
        self.release = release
        self.visit = visit
        self.visitor = ""  # the site's own name for one, which is hashed before it is spooled
        self.tags = tags  # as sent: they are checked once the app is admitted
        self.events: list[EventRow] = []
        self.vitals: Sequence[VitalRow] = ()
        self.parts: Sequence[Part] = ()  # of measurements that are still to be joined
        self.sent_at_ms = 0.0  # the newest time in a request of parts, on the sender's clock
        self.waits: list[tuple[int, int]] = []  # what to add to the counters of measured and unmeasured waits
        self.dropped: dict[Drop, int] = {}
        self.problem: str | None = None  # why the first unusable event was so
        self.rejected = 0  # what was dropped with a cause to tell the sender
        self.old_sdk: str | None = None  # what Status should say of a sender that is too old

    @property
    def measurements(self) -> int:
        return len(self.events) + len(self.vitals) + len(self.parts)

    def drop(self, reason: Drop, count: int = 1, cause: str | None = None) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + count
        if cause:
            self.problem = self.problem or cause
            self.rejected += count


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: bytes = b"text/plain; charset=utf-8"


class Replies:
    """How a route answers. These are the replies of Rumline's own beacon."""

    success = Reply(204)

    def accepted(self, beacons: Sequence[Beacon], headers: Headers) -> Reply:
        """The beacons are in the spool, except what they count as dropped."""
        for beacon in beacons:
            if beacon.problem and not any(other.measurements for other in beacons):
                return self.refused(400, beacon.problem, headers)
        return self.success

    def refused(self, status: int, cause: str, headers: Headers) -> Reply:
        return Reply(status, f"{cause}\n".encode())


NATIVE_REPLIES = Replies()


@dataclass(frozen=True, slots=True)
class Format:
    read: Callable[
        [bytes, bytes, Headers], Sequence[Beacon]
    ]  # from the query string, the body and the headers
    max_bytes: int  # of the body, and of what it decompresses to
    replies: Replies = NATIVE_REPLIES
    methods: tuple[str, ...] = ("GET", "POST")
    takes_turns: bool = False  # its requests cost so much that they must not hold up the others
