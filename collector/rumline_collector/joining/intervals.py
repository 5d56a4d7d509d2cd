"""Stages and attribution from things that may overlap. A stage is time on the clock, never a sum."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rumline_collector.joining.parts import MAX_PARTS, Part
from rumline_core.model.events import Target

REQUEST_STAGE = "request"


@dataclass(frozen=True)
class Interval(Part):
    started_at_ms: float
    ended_at_ms: float

    @property
    def duration_ms(self) -> int:
        return round(self.ended_at_ms - self.started_at_ms)


@dataclass(frozen=True)
class Request(Interval):
    target: str  # empty if its URL was unusable
    third_party: bool
    failed: bool


class _Source(NamedTuple):
    target: str
    third_party: bool


def may_lack_some(found: Iterable[Interval], within: Interval) -> bool:
    """Whether so many of one kind were found that others, which lie within it too, may not have been read."""
    by_kind = defaultdict(list)
    for interval in found:
        by_kind[type(interval)].append(interval.ended_at_ms)
    return any(len(ends) >= MAX_PARTS and min(ends) >= within.started_at_ms for ends in by_kind.values())


def covered_ms(intervals: Iterable[Interval], within: Interval) -> int:
    """The time in which at least one of them ran, and at most that of `within`."""
    total_ms, reached_ms = 0.0, within.started_at_ms
    for interval in sorted(intervals, key=lambda interval: interval.started_at_ms):
        total_ms += max(0, interval.ended_at_ms - max(reached_ms, interval.started_at_ms))
        reached_ms = max(reached_ms, interval.ended_at_ms)
    return min(round(total_ms), within.duration_ms)


def request_targets(requests: Iterable[Request], stage: str, within: Interval) -> list[Target]:
    by_source = defaultdict(list)
    for request in requests:
        if request.target:
            by_source[_Source(request.target, request.third_party)].append(request)
    return [
        Target("request", source.target, covered_ms(same, within), stage, source.third_party)
        for source, same in by_source.items()
    ]
