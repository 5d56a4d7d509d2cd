"""What the parts of a page view have in common. A part holds only text that has passed the checks.

Times that end in `_at_ms` are on the sender's clock, and are only ever compared with others of that sender.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import ClassVar, NamedTuple, TypeVar

from rumline_core.model.drops import Drop
from rumline_core.model.events import Event
from rumline_core.model.vitals import VitalReport

# For parts that may not exist, such as an action's requests. Faro sends those a second after the action.
SHORT_WAIT_S = 5
# For parts that should exist. OpenTelemetry sends spans 5 s after they end, and a parent ends last.
LONG_WAIT_S = 20
# Of one kind under one key, only this many of the latest are read: a sender must not make a join take long.
MAX_PARTS = 300


@dataclass(frozen=True)
class Part:
    """Stored as a JSON object under its name in `stored_names.py`, so a new field needs a default."""

    key: int  # by which other parts find it

    # Whether it is needed for as long as its page is open, and not just for some minutes.
    lasting: ClassVar[bool] = False


class Joined(NamedTuple):
    measurement: Event | VitalReport  # its age is still to be set
    ended_at_ms: float
    visit: str


class KeysNotReadError(Exception):
    def __init__(self, keys: set[int]) -> None:
        self.keys = keys


class TooEarlyError(Exception):
    """A part that is missing may still come."""


P = TypeVar("P", bound=Part)


class Lookup:
    """The parts that have been read, as one waiting part sees them."""

    def __init__(self, by_key: dict[int, list[Part]], waited_s: float) -> None:
        self._by_key = by_key
        self._waited_s = waited_s

    def find(self, kind: type[P], *keys: int) -> list[P]:
        """A part that was sent twice is there twice."""
        # The joiner then reads the keys of all waiting parts in one query, and starts this one again.
        if unread := {key for key in keys if key not in self._by_key}:
            raise KeysNotReadError(unread)
        return [part for key in keys for part in self._by_key[key] if isinstance(part, kind)]

    def wait(self, seconds: float) -> None:
        """Returns only if the part has waited that long."""
        if self._waited_s < seconds:
            raise TooEarlyError


@dataclass(frozen=True)
class MainPart(Part):
    """The part that stands for a measurement. It waits for the others."""

    def join(self, parts: Lookup) -> Joined | Drop | None:
        """None if it turns out to belong to another measurement."""
        raise NotImplementedError


def part_key(*values: object) -> int:
    return int.from_bytes(blake2b(ascii(values).encode(), digest_size=8).digest())


def keys_between(start_ms: float, end_ms: float, step_ms: int, *values: object) -> Iterable[int]:
    """For parts that share no id, and are found by a time."""
    return (part_key(*values, step) for step in range(int(start_ms // step_ms), int(end_ms // step_ms) + 1))
