"""How the figures of a name, or of all names, differ between two releases at the same mix of traffic."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from rumline_aggregator.analysis.causes import find_cause, stage_means, stage_rises
from rumline_aggregator.analysis.measures import ERRORS, TIME, Measure
from rumline_aggregator.analysis.rows import Rows, Sample, compared_values
from rumline_aggregator.analysis.strata import Floats, Integers, Matched, Stratified, match
from rumline_aggregator.analysis.traffic import Target
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset
from rumline_core.model.dimensions import KIND, NAME, STRATA

PageName = tuple[str, str]  # a name and a kind
Thinning = Callable[[Sample, Sample], tuple[Sample, Sample]]


class Figures:
    """A figure is None where the releases share no stratum with events that it describes."""

    def __init__(self, base: Sample, head: Sample, thin: Thinning | None, *, sequential: bool) -> None:
        self.read, self.sequential = (base, head), sequential
        self.base, self.head = base, head = thin(base, head) if thin else self.read
        self._matched: dict[Measure, Matched | None] = {}
        self._strata = {
            dataset: _strata(base.rows[dataset], head.rows[dataset])
            for dataset in base.rows.keys() & head.rows.keys()
        }

    def matched(self, measure: Measure) -> Matched | None:
        """Of logarithms, or of 0 and 1."""
        if measure not in self._matched:
            values = [
                compared_values(measure, rows.values_of(measure)) for rows in self._rows(measure.dataset)
            ]
            self._matched[measure] = self._match(measure.dataset, values)
        return self._matched[measure]

    @cached_property
    def totals_ms(self) -> Matched | None:
        return self._match(TIMINGS, [rows.values_of(TIME) for rows in self._rows(TIMINGS)])

    @property
    def comparable_events(self) -> int:
        """Of the head."""
        return matched.head.compared_events if (matched := self.matched(ERRORS)) else 0

    @cached_property
    def stage_means_ms(self) -> list[dict[str, float]]:
        """Of each side. They add up to its mean total."""
        times, base, head = self.matched(TIME), self.base.breakdown(TIME), self.head.breakdown(TIME)
        if not (times and base and head):
            return [{}, {}]
        return stage_means((base, head), (times.base.weights, times.head.weights))

    def stage_rises_ms(self) -> dict[str, float]:
        return stage_rises(*self.stage_means_ms)

    def target(self) -> Target | None:
        return find_cause(self.base.breakdown(TIME), self.head.breakdown(TIME)).target

    def _rows(self, dataset: Dataset) -> list[Rows]:
        return [self.base.rows[dataset], self.head.rows[dataset]] if dataset in self._strata else []

    def _match(self, dataset: Dataset, values: list[Floats]) -> Matched | None:
        """`values` has one for each row of each side, which is NaN where the figure does not apply."""
        if not values:
            return None
        sides = []
        for side, strata, rows in zip(values, self._strata[dataset], self._rows(dataset), strict=True):
            known = ~np.isnan(side)
            sides.append(Stratified(side[known], strata[known], rows.visitors[known]))
        return match(sides[0], sides[1], self.head.rows[dataset].design_effect, sequential=self.sequential)


def by_name(base: Sample, head: Sample) -> Iterator[tuple[PageName, Sample, Sample]]:
    """The busiest first. A page's vitals go with its loads, if it has any."""
    found: dict[PageName, tuple[dict[Dataset, Integers], ...]] = defaultdict(lambda: ({}, {}))
    for dataset in (TIMINGS, WEB_VITALS):
        kinds = dict(sorted(found, key=lambda page: (page[1] == "load", page)))
        for side, sample in enumerate((base, head)):
            for (name, kind), places in _places_by_name(sample.rows.get(dataset)):
                found[name, kind or kinds.get(name, "load")][side][dataset] = places
    sizes = {page: sum(map(len, [*b.values(), *h.values()])) for page, (b, h) in found.items()}
    for page in sorted(found, key=lambda page: (-sizes[page], page)):
        yield page, base.take(found[page][0]), head.take(found[page][1])


def _strata(base: Rows, head: Rows) -> list[Integers]:
    """A stratum is a page and the audiences that are held equal."""
    keys = []
    for rows in (base, head):
        labels = rows.audience_labels
        key = rows.page_labels.combination_keys[rows.pages]
        for column, dimension in zip(labels.codes.T, labels.dimensions, strict=True):
            if dimension in STRATA:
                key += labels.keys[column[rows.audiences]]
        keys.append(key)
    return np.split(np.unique(np.concatenate(keys), return_inverse=True)[1], [len(base)])


def _places_by_name(rows: Rows | None) -> Iterator[tuple[PageName, Integers]]:
    """The kind is empty for vitals."""
    if rows is None:
        return
    labels = rows.page_labels
    pages = [dict(labels.pairs[code] for code in codes) for codes in labels.codes.tolist()]
    numbers: dict[PageName, int] = {}
    of_page = [numbers.setdefault((page[NAME.name], page.get(KIND.name, "")), len(numbers)) for page in pages]
    of_row = np.array(of_page)[rows.pages]
    places = np.split(
        np.argsort(of_row, kind="stable"), np.cumsum(np.bincount(of_row, minlength=len(numbers)))
    )
    yield from ((name, found) for name, found in zip(numbers, places, strict=False) if len(found))
