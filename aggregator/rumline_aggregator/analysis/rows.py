"""The stored rows of some visitors, as arrays, and the value that each measure takes from a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Labels
from rumline_aggregator.analysis.measures import ABANDONED, ERRORS, NETWORK, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, Integers
from rumline_aggregator.analysis.traffic import Amounts, Breakdown, Target
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset
from rumline_core.model.events import OUTCOMES
from rumline_core.model.vitals import VITALS

METRICS = tuple(VITALS)
# It is reported, and its falls are explained, but it is not searched: it only sums up time and errors.
APDEX = Measure("apdex", TIMINGS, floor=None, min_rise=0.02, binary=True)
_OK, _ERROR, _TIMEOUT, _ABORTED = map(OUTCOMES.index, ("ok", "error", "timeout", "aborted"))


@dataclass(frozen=True)
class Rows:
    """Events or vitals, in order of visitor, audience and page."""

    values: Floats  # an event's total, or a vital's value in its own unit
    codes: Integers  # an event's place in OUTCOMES, or a vital's in METRICS
    network_ms: Floats  # NaN except for a load that has network phases
    times_ms: Integers
    visitors: Integers
    visits: Integers  # negative for a row that has neither a visit nor a visitor
    audiences: Integers  # rows of `audience_labels`
    pages: Integers  # rows of `page_labels`
    audience_labels: Labels
    page_labels: Labels
    thresholds_ms: Floats  # APDEX's T for each page
    sample_rate: float = 1  # the share of the rows that was read
    design_effect: float = 1  # by which variances are multiplied, where visits stand in for visitors
    stages: Amounts[str] = field(default_factory=Amounts.none)  # or a vital's phases
    network_phases: Amounts[str] = field(default_factory=Amounts.none)
    targets: Amounts[Target] = field(default_factory=Amounts.none)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Integers) -> Self:
        columns = ("values", "codes", "network_ms", "times_ms", "visitors", "visits", "audiences", "pages")
        amounts = ("stages", "network_phases", "targets")
        return replace(self, **{name: getattr(self, name).take(rows) for name in (*columns, *amounts)})

    def values_of(self, measure: Measure) -> Floats:
        """In the measure's own unit, and NaN where it does not apply."""
        if measure.dataset is WEB_VITALS:
            return np.where(self.codes == METRICS.index(measure.name), self.values, np.nan)
        if measure is APDEX:
            return self._apdex_scores()
        if measure is NETWORK:
            return self.network_ms
        if measure is ERRORS:
            return np.asarray((self.codes == _ERROR) | (self.codes == _TIMEOUT), np.float64)
        if measure is ABANDONED:
            return np.asarray(self.codes == _ABORTED, np.float64)
        return np.where(self.codes == _OK, self.values, np.nan)

    def _apdex_scores(self) -> Floats:
        """1, 0.5 or 0, and NaN for an event that APDEX leaves out."""
        t_ms = self.thresholds_ms[self.pages]
        in_time = self.values <= TOLERATING_FACTOR * t_ms
        scores = (self.codes == _OK) * (0.5 * in_time + 0.5 * (self.values <= t_ms))
        return np.where((self.codes == _ABORTED) & in_time, np.nan, scores)

    def observations(self, measure: Measure) -> Observations:
        return self._observe(measure)[0]

    def breakdown(self, measure: Measure) -> Breakdown | None:
        observations, rows = self._observe(measure)
        if not len(rows):
            return None
        if measure is NETWORK:
            return Breakdown(observations, self.network_phases.take(rows), Amounts.none(), self.visits[rows])
        targets = self.targets.take(rows)
        if measure.dataset is WEB_VITALS:
            # An element has no time of its own: the whole value is its doing.
            whole = self.values[rows][targets.events]
            targets = replace(targets, amounts=np.where(targets.amounts == 0, whole, targets.amounts))
        return Breakdown(observations, self.stages.take(rows), targets, self.visits[rows])

    def _observe(self, measure: Measure) -> tuple[Observations, Integers]:
        values = self.values_of(measure)
        rows = np.flatnonzero(~np.isnan(values))
        observations = Observations(
            measure,
            compared_values(measure, values[rows]),
            self.times_ms[rows],
            self.visitors[rows],
            self.audiences[rows],
            self.pages[rows],
            self.audience_labels,
            self.page_labels,
            self.sample_rate,
            self.design_effect,
        )
        return observations, rows


@dataclass(frozen=True)
class Sample:
    """What one reading gave. A dataset with no rows is absent."""

    rows: Mapping[Dataset, Rows]
    notes: tuple[str, ...] = ()

    @property
    def sampled(self) -> bool:
        return any(rows.sample_rate < 1 for rows in self.rows.values())

    def take(self, places: Mapping[Dataset, Integers]) -> Self:
        return replace(
            self, rows={data: self.rows[data].take(rows) for data, rows in places.items() if len(rows)}
        )

    def only(self, kept: Callable[[Rows], Booleans]) -> Self:
        return self.take({dataset: np.flatnonzero(kept(rows)) for dataset, rows in self.rows.items()})

    def observations(self, measure: Measure) -> Observations | None:
        rows = self.rows.get(measure.dataset)
        return (rows.observations(measure) or None) if rows else None

    def breakdown(self, measure: Measure) -> Breakdown | None:
        rows = self.rows.get(measure.dataset)
        return rows.breakdown(measure) if rows else None


def compared_values(measure: Measure, values: Floats) -> Floats:
    return values if measure.floor is None else np.log(np.maximum(values, measure.floor))
