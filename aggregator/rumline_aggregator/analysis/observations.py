"""One measure's values, with who had them and on which page."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rumline_aggregator.analysis.labels import END, Booleans, Labels, Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.strata import Floats, Integers


@dataclass(frozen=True)
class PageViews:
    """A row for each visitor and page, with the mean of its values. A visitor's rows are neighbours."""

    visitors: Integers  # counted from 0
    audiences: Integers
    pages: Integers
    values: Floats
    events: Integers
    times_ms: Integers  # of one of its events
    audience_labels: Labels
    page_labels: Labels

    def inside(self, where: Where) -> Booleans:
        return _inside(self, where)

    def compact(self, values: Floats) -> "PageViews":
        """With other values, in less memory."""
        visitors, audiences, pages, events = np.array(
            [self.visitors, self.audiences, self.pages, self.events], np.int32
        )
        return replace(
            self, visitors=visitors, audiences=audiences, pages=pages, values=values, events=events
        )

    @cached_property
    def visitor_shares(self) -> Floats:
        """Weights by which each visitor counts once."""
        return 1 / np.bincount(self.visitors)[self.visitors]


@dataclass(frozen=True)
class Observations:
    """A row for each event, in order of visitor, audience and page. A page is a name, a kind and an end."""

    measure: Measure
    values: Floats
    times_ms: Integers
    visitors: Integers
    audiences: Integers  # rows of `audience_labels`
    pages: Integers  # rows of `page_labels`
    audience_labels: Labels
    page_labels: Labels
    sample_rate: float = 1  # the share of visitors that was read
    design_effect: float = 1  # the factor on variances, where visits have to stand in for visitors

    def __len__(self) -> int:
        return len(self.values)

    def only(self, kept: Booleans) -> "Observations":
        return self.take(np.flatnonzero(kept))

    def take(self, rows: Integers) -> "Observations":
        return replace(
            self,
            values=self.values[rows],
            times_ms=self.times_ms[rows],
            visitors=self.visitors[rows],
            audiences=self.audiences[rows],
            pages=self.pages[rows],
        )

    def between(self, start_ms: float, end_ms: float) -> "Observations":
        return self.only((start_ms <= self.times_ms) & (self.times_ms < end_ms))

    def inside(self, where: Where) -> Booleans:
        return _inside(self, where)

    def busiest_pages(self, limit: int) -> list[Where]:
        labels, counts = self.page_labels, np.bincount(self.pages)
        busiest = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
        pages = ((labels.pairs[code] for code in labels.codes[page]) for page in busiest)
        return [dict(page) for page in dict.fromkeys(tuple(p for p in page if p[0] != END) for page in pages)]

    @cached_property
    def visitor_numbers(self) -> Integers:
        """Counted from 0."""
        return np.cumsum(changes(self.visitors)) - 1

    @cached_property
    def visitor_shares(self) -> Floats:
        """Weights by which each visitor counts once."""
        return 1 / np.bincount(self.visitor_numbers)[self.visitor_numbers]

    @cached_property
    def view_numbers(self) -> Integers:
        """Each event's row of `views`."""
        return np.cumsum(self._view_starts) - 1

    @cached_property
    def views(self) -> PageViews:
        starts = np.flatnonzero(self._view_starts)
        events = np.bincount(self.view_numbers)
        return PageViews(
            np.cumsum(changes(self.visitors[starts])) - 1,
            self.audiences[starts],
            self.pages[starts],
            np.bincount(self.view_numbers, self.values) / events,
            events,
            self.times_ms[starts],
            self.audience_labels,
            self.page_labels,
        )

    @cached_property
    def _view_starts(self) -> Booleans:
        return changes(self.visitors) | changes(self.audiences) | changes(self.pages)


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
