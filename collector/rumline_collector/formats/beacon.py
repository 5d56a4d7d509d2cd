"""What a format makes of a request."""

from collections.abc import Callable, Sequence

from rumline_core.model.drops import Drop
from rumline_core.model.events import EventRow
from rumline_core.model.vitals import VitalRow


class UnusableError(Exception):
    """A request, or one event of it, cannot be counted."""

    def __init__(self, reason: Drop, cause: str) -> None:
        super().__init__(cause)
        self.reason = reason
        self.cause = cause


class Beacon:
    __slots__ = ("app", "dropped", "events", "problem", "release", "route_changes", "vitals")

    def __init__(self, app: str, release: str) -> None:
        self.app = app
        self.release = release
        self.events: list[EventRow] = []
        self.vitals: Sequence[VitalRow] = ()
        self.route_changes = 0  # among the events
        self.dropped: dict[Drop, int] = {}
        self.problem: str | None = None  # why the first unusable event was so

    @property
    def measurements(self) -> int:
        return len(self.events) + len(self.vitals)

    def drop(self, reason: Drop, count: int = 1, cause: str | None = None) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + count
        self.problem = self.problem or cause


# From the query string and the body.
Format = Callable[[bytes, bytes], Beacon]
