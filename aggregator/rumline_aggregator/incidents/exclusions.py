"""An app's traffic without the events of its incidents.

So an incident is not found twice, and does not become its own baseline unless it has come to last.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.labels import Booleans, Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.traffic import Breakdown, TimeRange, Traffic
from rumline_aggregator.incidents.model import Incident


@dataclass(frozen=True)
class Exclusion:
    finding: Finding
    start_ms: int
    end_ms: float = math.inf


def exclusions_of(incidents: Iterable[Incident]) -> list[Exclusion]:
    return [
        Exclusion(finding, own.started_ms, own.resolved_ms or math.inf)
        for own in incidents
        if own.resolution != "lasting"
        for finding in own.findings
    ]


@dataclass(frozen=True)
class RemainingTraffic(Traffic):
    whole: Traffic
    exclusions: Sequence[Exclusion]

    def count(self, span: TimeRange) -> int:
        return self.whole.count(span)

    def read(
        self, span: TimeRange, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        readings = self.whole.read(span, measures, where, max_events)
        return {
            measure: own if kept.all() else own.only(kept)
            for measure, own in readings.items()
            if (kept := self._kept(measure, own)).any()
        }

    def break_down(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int
    ) -> Breakdown | None:
        found = self.whole.break_down(span, measure, where, max_events)
        return found and found.only(self._kept(measure, found.observations))

    def base_span(self, end_ms: int, length_ms: int) -> TimeRange:
        """It reaches back further by the time that an incident which is over took out of it."""
        start_ms = end_ms - length_ms
        gaps_ms = [
            min(own.end_ms, end_ms) - own.start_ms
            for own in self.exclusions
            if start_ms < own.end_ms < math.inf
        ]
        return TimeRange(start_ms - int(max([0, *gaps_ms])), end_ms)

    def _kept(self, measure: Measure, events: Observations) -> Booleans:
        kept = np.ones(len(events), bool)
        for own in self.exclusions:
            if own.finding.measure == measure.name:
                during = (own.start_ms <= events.times_ms) & (events.times_ms < own.end_ms)
                kept &= ~(during & events.inside(own.finding.where))
        return kept
