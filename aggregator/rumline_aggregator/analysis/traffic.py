"""What an analysis needs of an app's events. The store provides it, and so can a simulation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, Integers, sums_by

Name = TypeVar("Name")


class TimeRange(NamedTuple):
    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def moved(self, by_ms: int) -> "TimeRange":
        return TimeRange(self.start_ms + by_ms, self.end_ms + by_ms)


@dataclass(frozen=True)
class Target:
    type: str
    target: str


@dataclass(frozen=True)
class Amounts(Generic[Name]):
    """A row for each stage, or each target, of each event."""

    names: Sequence[Name]
    events: Integers  # rising
    places: Integers  # in `names`
    amounts: Floats

    @classmethod
    def none(cls) -> "Amounts[Name]":
        return cls([], np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

    def take(self, events: Integers) -> "Amounts[Name]":
        starts, ends = (self._starts.take(events + step, mode="clip") for step in (0, 1))
        owners = np.repeat(np.arange(len(events)), ends - starts)
        rows = np.arange(len(owners)) + (ends - np.cumsum(ends - starts))[owners]
        return Amounts(self.names, owners, self.places[rows], self.amounts[rows])

    def sums(self, weights: Floats) -> dict[Name, float]:
        """Of the names that occur, with a weight for each event."""
        sums = sums_by(self.places, self.amounts * weights[self.events])
        present = np.flatnonzero(np.bincount(self.places)).tolist()
        return {self.names[place]: float(sums[place]) for place in present}

    @cached_property
    def _starts(self) -> Integers:
        return np.concatenate([[0], np.cumsum(np.bincount(self.events))])


@dataclass(frozen=True)
class Breakdown:
    """A measure's values, with what each is made of."""

    observations: Observations
    stages: Amounts[str]
    targets: Amounts[Target]
    visits: Integers | None = None  # an id for each value

    def only(self, kept: Booleans) -> "Breakdown | None":
        return self.take(np.flatnonzero(kept)) if kept.any() else None

    def take(self, rows: Integers) -> "Breakdown":
        visits = None if self.visits is None else self.visits[rows]
        return Breakdown(
            self.observations.take(rows), self.stages.take(rows), self.targets.take(rows), visits
        )

    def inside(self, where: Where) -> "Breakdown | None":
        return self.only(self.observations.inside(where)) if where else self


class Traffic(Protocol):
    def count(self, span: TimeRange) -> int:
        """Roughly how many events and vitals there are."""

    def read(
        self, span: TimeRange, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        """Of the measures that have values. Where there are over `max_events`, a sample of the visitors."""

    def break_down(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int
    ) -> Breakdown | None:
        """As `read`, with each value's stages and targets."""
