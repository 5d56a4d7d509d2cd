"""What takes samples: a browser, or a pair of commands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rumline_gate.pairs.record import SideName

BROWSER, COMMAND = "chromium", "command"
# Raise a revision whenever its samples come to mean something else. Older records are then refused.
REVISIONS = {BROWSER: 1, COMMAND: 1}


@dataclass
class Fetched:
    """One request. Its bytes are those on the wire, with the headers."""

    type: str
    name: str
    bytes: int = 0
    ms: float = 0


@dataclass(frozen=True)
class Sample:
    """One scenario, played once on one side. A metric that was not had is absent, never 0."""

    values: Mapping[str, float]
    unit: str = "ms"
    stage_of: Mapping[str, str] = field(default_factory=dict)
    waits: frozenset[str] = frozenset()  # the metrics of steps that wait for something
    needless_waits: frozenset[str] = frozenset()  # for something that was there before their input
    fetched: Sequence[Fetched] = ()
    # What tells whether the sides did the same work.
    missing_code: frozenset[str] = frozenset()
    errors: frozenset[str] = frozenset()
    largest_paint_px: float = 0
    text_px: float = 0  # of the viewport, at the end of the scenario
    pictures_px: float = 0


class Sampler(Protocol):
    def sample(self, side: SideName, scenario: str, expected: Collection[str]) -> Sample:
        """`expected` are metrics worth waiting for. Raises Refusal."""
