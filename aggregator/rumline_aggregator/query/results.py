"""The figures of groups of events and of vitals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rumline_aggregator.query.intervals import Interval
from rumline_aggregator.query.query import TIME, Query
from rumline_core.model.apdex import SMALL_SAMPLE, Apdex
from rumline_core.model.vitals import Vital

PERCENTILES = (50, 75, 90, 95, 99)


@dataclass(frozen=True)
class StageFigures:
    """Of a stage or a network phase."""

    mean_ms: float
    events: int | None = None  # the ok events that have it; None for unaccounted and (other)
    percentiles_ms: Mapping[int, int] | None = None
    within: str | None = None  # the stage whose time already holds this one's


@dataclass(frozen=True)
class Intervals:
    """At 95%, of a group that was read from a sample. None where the sample is too small for one."""

    count: tuple[int, int]  # of APDEX's events
    apdex: Interval
    slow: tuple[int, int]
    mean_ms: Interval | None
    percentiles_ms: Mapping[int, tuple[int, int] | None]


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
    stages: Mapping[str, StageFigures]
    network: Mapping[str, StageFigures]
    intervals: Intervals | None = None  # None if every event was read

    @property
    def events(self) -> int:
        return sum(self.outcomes.values())

    @property
    def failed(self) -> int:
        return self.outcomes["error"] + self.outcomes["timeout"]

    @property
    def failed_share(self) -> float | None:
        """Of the events that APDEX counts, which is the count shown beside it."""
        return self.failed / self.apdex.count if self.apdex.count else None


@dataclass(frozen=True)
class VitalIntervals:
    count: tuple[int, int]
    p75: Interval | None
    shares: Mapping[str, Interval]


@dataclass(frozen=True)
class VitalFigures:
    vital: Vital
    p75: float  # in the vital's unit
    counts: Mapping[str, int]  # by rating
    intervals: VitalIntervals | None = None  # None if every vital was read
    weight: int = 1  # how many vitals each one that was read stands for

    @property
    def count(self) -> int:
        return sum(self.counts.values())

    @property
    def shares(self) -> dict[str, float]:
        return {rating: count / self.count for rating, count in self.counts.items()}

    @property
    def rating(self) -> str:
        return self.vital.rating(self.p75)

    @property
    def small_sample(self) -> bool:
        return self.count < SMALL_SAMPLE * self.weight


@dataclass(frozen=True)
class VitalGroup:
    key: Mapping[str, Any]
    vitals: Mapping[str, VitalFigures]  # by metric; one with no samples is absent

    @property
    def samples(self) -> int:
        return sum(figures.count for figures in self.vitals.values())


AnyGroup = TypeVar("AnyGroup", Group, VitalGroup)
Item = TypeVar("Item")


@dataclass(frozen=True)
class Summary(Generic[Item]):
    query: Query  # as it was answered: its range and step may be wider than those asked for
    groups: list[Item]  # busiest first, or with a step in order of time
    approximate: bool = False
    notes: tuple[str, ...] = ()
    sampled: bool = False

    def by(self: "Summary[AnyGroup]", *dimensions: str) -> list[AnyGroup]:
        """The groups of one level."""
        return [group for group in self.groups if group.key.keys() - {TIME} == set(dimensions)]
