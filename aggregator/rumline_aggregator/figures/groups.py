"""The figures of a group of events."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rumline_core.model.apdex import Apdex

PERCENTILES = (50, 75, 90, 95, 99)


@dataclass(frozen=True)
class Share:
    """A stage or a network phase."""

    mean_ms: float
    events: int | None = None  # the ok events that have it; None for unaccounted and (other)
    percentiles_ms: Mapping[int, int] | None = None


@dataclass(frozen=True)
class Group:
    key: Mapping[str, Any]
    apdex: Apdex
    outcomes: Mapping[str, int]
    slow: int
    # The rest describe ok events.
    mean_ms: float | None
    percentiles_ms: Mapping[int, int]
    bands: tuple[tuple[int | None, int], ...]  # upper edge and count
    stages: Mapping[str, Share]
    network: Mapping[str, Share]

    @property
    def events(self) -> int:
        return sum(self.outcomes.values())


@dataclass(frozen=True)
class Summary:
    start_ms: int
    end_ms: int
    groups: list[Group]
    approximate: bool = False
    notes: tuple[str, ...] = ()
    step_ms: int | None = None
