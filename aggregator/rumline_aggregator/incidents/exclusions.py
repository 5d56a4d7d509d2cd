"""An app's traffic without the events of its incidents.

So an incident is not found twice, and does not become its own baseline unless it has come to last.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.measures import TAIL, TIME, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.traffic import Breakdown, TimeRange, Traffic
from rumline_aggregator.incidents.horizons import MAX_EVENTS
from rumline_aggregator.incidents.model import Impact


class Exclusion(NamedTuple):
    measure: str
    where: Where
    start_ms: float
    end_ms: float

    @classmethod
    def of(cls, impact: Impact) -> "Exclusion":
        if impact.resolution == "lasting":  # it is the time before it that is no baseline any more
            return cls(impact.measure, impact.where, -math.inf, impact.found_ms)
        end_ms = math.inf if impact.resolution is None else impact.hit_until_ms
        return cls(impact.measure, impact.where, impact.started_ms, end_ms)


@dataclass(frozen=True)
class RemainingTraffic:
    whole: Traffic
    impacts: Collection[Impact]

    def exclusions(self, span: TimeRange) -> list[Exclusion]:
        exclusions = map(Exclusion.of, self.impacts)
        return [e for e in exclusions if e.start_ms < span.end_ms and span.start_ms < e.end_ms]

    def read(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int = MAX_EVENTS
    ) -> Observations | None:
        return self.of(self.whole.read(span, [measure], where, max_events), span).get(measure)

    def of(self, readings: Mapping[Measure, Observations], span: TimeRange) -> Mapping[Measure, Observations]:
        """What remains of readings of the whole traffic."""
        if not (exclusions := self.exclusions(span)):
            return readings
        kept = {measure: _kept(events, exclusions) for measure, events in readings.items()}
        return {measure: readings[measure].only(rows) for measure, rows in kept.items() if rows.any()}

    def break_down(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int
    ) -> Breakdown | None:
        found = self.whole.break_down(span, measure, where, max_events)
        return found and found.only(_kept(found.observations, self.exclusions(span)))

    def extended(self, base: TimeRange) -> TimeRange:
        """It reaches back further by the time that an incident which is over took out of it."""
        gaps_ms = [
            min(e.end_ms, base.end_ms) - e.start_ms for e in self.exclusions(base) if e.end_ms < math.inf
        ]
        return TimeRange(base.start_ms - int(max([0, *filter(math.isfinite, gaps_ms)])), base.end_ms)


def _kept(events: Observations, exclusions: Iterable[Exclusion]) -> Booleans:
    kept = np.ones(len(events), bool)
    for measure, where, start_ms, end_ms in exclusions:
        # Those whose pages are slow are in everyone's tail.
        if measure == events.measure.name or (measure == TIME.name and events.measure is TAIL):
            kept &= ~((start_ms <= events.times_ms) & (events.times_ms < end_ms) & events.inside(where))
    return kept
