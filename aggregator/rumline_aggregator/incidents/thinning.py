"""Reading fewer events of an app that has thousands of names, releases and tag values.

Each event of such an app costs several times as much to read and to model.
"""

from collections.abc import Collection, Mapping

from rumline_aggregator.analysis.labels import Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.traffic import Breakdown, TimeRange, Traffic

_PROBED_EVENTS = 2000
_USUAL_LABELS = 1000  # among those events; with twice as many labels, half as many events are read
_MIN_SHARE = 1 / 6


class ThinnedTraffic(Traffic):
    """For one search. A segment that is looked at closely is still read in full."""

    def __init__(self, whole: Traffic) -> None:
        self._whole = whole
        self._share: float | None = None

    def count(self, span: TimeRange) -> int:
        return self._whole.count(span)

    def read(
        self, span: TimeRange, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        if not where and self.count(span) > max(_PROBED_EVENTS, _MIN_SHARE * max_events):
            self._share = self._share or self._probed_share(span, measures)
            max_events = max(_PROBED_EVENTS, round(max_events * self._share))
        return self._whole.read(span, measures, where, max_events)

    def break_down(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int
    ) -> Breakdown | None:
        return self._whole.break_down(span, measure, where, max_events)

    def _probed_share(self, span: TimeRange, measures: Collection[Measure]) -> float:
        readings = self._whole.read(span, measures, {}, _PROBED_EVENTS).values()
        labels = [len(events.audience_labels.pairs) + len(events.page_labels.pairs) for events in readings]
        return max(_MIN_SHARE, _USUAL_LABELS / max([_USUAL_LABELS, *labels]))
