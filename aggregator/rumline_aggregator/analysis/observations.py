"""One measure's values, with who had them and on which page."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Labels, Where
from rumline_aggregator.analysis.strata import Floats, Integers


@dataclass(frozen=True)
class PageViews:
    """A row for each visit and page, with the mean of its values. A visit's rows are neighbours."""

    visits: Integers  # counted from 0
    audiences: Integers
    pages: Integers
    values: Floats
    events: Integers
    audience_labels: Labels
    page_labels: Labels

    def inside(self, where: Where) -> Booleans:
        return _inside(self, where)

    def compact(self, values: Floats) -> "PageViews":
        """With other values, in half the memory."""
        visits, audiences, pages, events = np.array(
            [self.visits, self.audiences, self.pages, self.events], np.int32
        )
        return PageViews(visits, audiences, pages, values, events, self.audience_labels, self.page_labels)

    @cached_property
    def visit_shares(self) -> Floats:
        """Weights by which each visit counts once."""
        return 1 / np.bincount(self.visits)[self.visits]


@dataclass(frozen=True)
class Observations:
    """A row for each event, in order of visit, audience and page. A page is a name and a kind."""

    values: Floats
    times_ms: Integers
    visits: Integers
    audiences: Integers  # rows of `audience_labels`
    pages: Integers  # rows of `page_labels`
    audience_labels: Labels
    page_labels: Labels
    binary: bool = False  # whether each value is 0 or 1, rather than a logarithm
    sample_rate: float = 1  # the share of visits that was read

    def __len__(self) -> int:
        return len(self.values)

    def only(self, kept: Booleans) -> "Observations":
        return self.take(np.flatnonzero(kept))

    def take(self, rows: Integers) -> "Observations":
        return replace(
            self,
            values=self.values[rows],
            times_ms=self.times_ms[rows],
            visits=self.visits[rows],
            audiences=self.audiences[rows],
            pages=self.pages[rows],
        )

    def inside(self, where: Where) -> Booleans:
        return _inside(self, where)

    def busiest_pages(self, limit: int) -> list[Where]:
        labels, counts = self.page_labels, np.bincount(self.pages)
        busiest = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
        return [dict(labels.pairs[code] for code in labels.codes[page]) for page in busiest]

    @cached_property
    def visit_shares(self) -> Floats:
        """Weights by which each visit counts once."""
        visits = np.cumsum(changes(self.visits))
        return 1 / np.bincount(visits)[visits]

    @cached_property
    def view_numbers(self) -> Integers:
        """Each event's row of `views`."""
        return np.cumsum(self._view_starts) - 1

    @cached_property
    def views(self) -> PageViews:
        starts = np.flatnonzero(self._view_starts)
        events = np.bincount(self.view_numbers)
        return PageViews(
            np.cumsum(changes(self.visits[starts])) - 1,
            self.audiences[starts],
            self.pages[starts],
            np.bincount(self.view_numbers, self.values) / events,
            events,
            self.audience_labels,
            self.page_labels,
        )

    @cached_property
    def _view_starts(self) -> Booleans:
        return changes(self.visits) | changes(self.audiences) | changes(self.pages)


def _inside(rows: Observations | PageViews, where: Where) -> Booleans:
    of_page = {key: value for key, value in where.items() if key in rows.page_labels.dimensions}
    of_audience = {key: value for key, value in where.items() if key not in of_page}
    audiences, pages = rows.audience_labels.matching(of_audience), rows.page_labels.matching(of_page)
    return audiences[rows.audiences] & pages[rows.pages]


def changes(numbers: Integers) -> Booleans:
    """Where a run of equal numbers begins."""
    begins = np.ones(len(numbers), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=begins[1:])
    return begins
