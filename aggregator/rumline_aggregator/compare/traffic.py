"""What comparing needs of an app's events. The store provides it, and so can a simulation."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, Integers

Name = TypeVar("Name")


class Span(NamedTuple):
    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def moved(self, by_ms: int) -> "Span":
        return Span(self.start_ms + by_ms, self.end_ms + by_ms)


@dataclass(frozen=True)
class Target:
    type: str
    target: str


@dataclass(frozen=True)
class Parts(Generic[Name]):
    """A row for each part of each event."""

    names: Sequence[Name]
    events: Integers  # rows of the observations
    places: Integers  # in `names`
    amounts: Floats

    def only(self, events: Booleans) -> "Parts[Name]":
        kept = events[self.events]
        return Parts(
            self.names, np.cumsum(events)[self.events[kept]] - 1, self.places[kept], self.amounts[kept]
        )


@dataclass(frozen=True)
class Breakdown:
    observations: Observations
    stages: Parts[str]
    targets: Parts[Target]

    def only(self, kept: Booleans) -> "Breakdown | None":
        if not kept.any():
            return None
        return Breakdown(self.observations.only(kept), self.stages.only(kept), self.targets.only(kept))


class Traffic(Protocol):
    def count(self, span: Span) -> int:
        """Roughly how many events and vitals there are."""

    def read(
        self, span: Span, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        """Of the measures that have values. Where there are over `max_events`, a sample of its visits."""

    def break_down(self, span: Span, measure: Measure, where: Where, max_events: int) -> Breakdown | None:
        """As `read`, with each value's parts."""


def sample_rate(events: int, max_events: int) -> float:
    """A power of a half, so that one reading after another has the same visits."""
    return 1.0 if events <= max_events else 0.5 ** math.ceil(math.log2(events / max_events))
