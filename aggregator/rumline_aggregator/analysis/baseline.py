"""What each page view should have been, going by earlier ones of the same page and audience.

Few combinations of labels have enough visitors to speak for themselves. So the expected value is a sum of
effects: one for the page, one for each label, one for the whole audience, and one for it on that page.
"""

from dataclasses import dataclass, replace

import numpy as np

from rumline_aggregator.analysis.labels import RELEASE, Booleans, Labels
from rumline_aggregator.analysis.measures import TAIL, TAIL_SHARE
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, Integers, sums_by
from rumline_core.model.dimensions import TAG_PREFIX

# From this many visitors on, an effect counts in full.
_LABEL_VISITORS = 5
_COMBINATION_VISITORS = 10
_SWEEPS = 2
# A release is new when its share of the visitors has grown by this factor.
_NEW_RELEASE_GROWTH = 2


@dataclass(frozen=True)
class _Effects:
    keys: Integers  # rising
    effects: Floats
    visitors: Floats

    @classmethod
    def of(cls, keys: Integers, effects: Floats, visitors: Floats) -> "_Effects":
        order = np.argsort(keys)
        return cls(keys[order], effects[order], visitors[order])

    def look_up(self, keys: Integers) -> tuple[Floats, Floats]:
        """Effects and visitors; 0 for a key that the base does not have."""
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        known = self.keys[places] == keys
        return self.effects[places] * known, self.visitors[places] * known


class Cells:
    """The distinct pairs of an audience and a page among some observations."""

    def __init__(self, observations: Observations) -> None:
        views, audiences, pages = observations.views, observations.audience_labels, observations.page_labels
        pairs, self.of_view = np.unique(views.audiences * len(pages.codes) + views.pages, return_inverse=True)
        self.audiences, self.pages = np.divmod(pairs, len(pages.codes))
        self.views = np.bincount(self.of_view).astype(np.float64)
        self.visitors = self.sum(views.visitor_shares)
        self.keys = audiences.combination_keys[self.audiences] + pages.combination_keys[self.pages]
        self.audience_visitors = sums_by(self.audiences, self.visitors, len(audiences.codes))
        self.page_views = sums_by(self.pages, self.views, len(pages.codes))
        self.label_visitors = sums_by(
            audiences.codes.ravel(),
            self.audience_visitors.repeat(len(audiences.dimensions)),
            len(audiences.pairs),
        )

    def sum(self, of_views: Floats) -> Floats:
        return sums_by(self.of_view, of_views)


@dataclass(frozen=True)
class Expectation:
    """Of each page view."""

    observations: Observations
    cells: Cells
    values: Floats
    # b / (b + h), for b visitors like it in the base and h here. A surge of an audience that the base
    # hardly has then weighs no more than the base knows of it, and one that the base lacks weighs nothing.
    weights: Floats
    new_releases: Booleans  # of the audiences' labels


class _Fit:
    """Takes one effect after another out of the cells' means."""

    def __init__(self, cells: Cells, means: Floats) -> None:
        self._weights = cells.visitors
        self.left = means

    def take(self, groups: Integers, visitors: Floats, full_visitors: int) -> Floats:
        sums = sums_by(groups, self._weights * self.left, len(visitors))
        weights = np.maximum(1e-9, sums_by(groups, self._weights, len(visitors)))
        effects = sums / weights * np.minimum(1, visitors / full_visitors)
        self.left = self.left - effects[groups]
        return effects

    def take_combinations(self, cell_keys: Integers, cell_visitors: Floats) -> _Effects:
        keys, groups = np.unique(cell_keys, return_inverse=True)
        visitors = sums_by(groups, cell_visitors)
        return _Effects(keys, self.take(groups, visitors, _COMBINATION_VISITORS), visitors)


class Baseline:
    def __init__(self, base: Observations) -> None:
        """`base` must not be empty. It is not kept: the watcher holds dozens of baselines for each app."""
        self.measure = base.measure
        self._tail = _Tail(base) if base.measure is TAIL else None
        base = self._tail.of(base) if self._tail else base
        cells, labels, views = Cells(base), base.audience_labels, base.views
        self._visitors = float(cells.visitors.sum())
        self._mean = float(views.values @ views.visitor_shares) / self._visitors
        means = cells.sum(views.values * views.visitor_shares) / cells.visitors
        fit = _Fit(cells, means - self._mean)
        page_effects, label_effects = np.zeros(len(cells.page_views)), np.zeros(len(labels.pairs))
        modelled = [place for place, dimension in enumerate(labels.dimensions) if dimension != RELEASE]
        columns = [labels.codes[cells.audiences, place] for place in modelled]
        for _ in range(_SWEEPS):
            page_effects += fit.take(cells.pages, cells.page_views, _LABEL_VISITORS)
            for column in columns:
                label_effects += fit.take(column, cells.label_visitors, _LABEL_VISITORS)
        self._pages = _Effects.of(base.page_labels.combination_keys, page_effects, cells.page_views)
        self._labels = _Effects.of(labels.keys, label_effects, cells.label_visitors)
        self._audiences = fit.take_combinations(labels.combination_keys[cells.audiences], cells.visitors)
        self._pairs = fit.take_combinations(cells.keys, cells.views)
        # Of each page view: what the effects leave, and its value without its page's effect alone.
        self.residuals = views.values - (means - fit.left)[cells.of_view]
        self.views = views.compact(views.values - page_effects[views.pages])
        # Between the visitors of one audience, and between their views of one page.
        self.visitor_variance = float(sums_by(views.visitors, views.visitor_shares * self.residuals).var())
        self.view_variance = float(self.residuals.var())

    def expect(self, head: Observations) -> Expectation:
        """`head` must not be empty."""
        head = self._tail.of(head) if self._tail else head
        cells, labels = Cells(head), head.audience_labels
        page_effects, page_views = self._pages.look_up(head.page_labels.combination_keys)
        label_effects, label_visitors = self._labels.look_up(labels.keys)
        audience_effects, audience_visitors = self._audiences.look_up(labels.combination_keys)
        pair_effects, pair_views = self._pairs.look_up(cells.keys)
        audience_effects += label_effects[labels.codes].sum(axis=1)
        values = self._mean + page_effects[cells.pages] + audience_effects[cells.audiences] + pair_effects

        growth = cells.label_visitors / cells.visitors.sum() * self._visitors
        new_releases = labels.releases & (growth > _NEW_RELEASE_GROWTH * label_visitors)
        label_weights = _weights(label_visitors, cells.label_visitors)[labels.codes]
        of_audience = np.minimum(
            np.where(self._needed(labels, new_releases), label_weights, 1).min(axis=1, initial=1),
            _weights(np.maximum(audience_visitors, _COMBINATION_VISITORS), cells.audience_visitors),
        )
        weights = np.minimum(
            np.minimum(of_audience[cells.audiences], _weights(page_views, cells.page_views)[cells.pages]),
            _weights(np.maximum(pair_views, _COMBINATION_VISITORS), cells.views),
        )
        return Expectation(head, cells, values[cells.of_view], weights[cells.of_view], new_releases)

    def _needed(self, labels: Labels, new_releases: Booleans) -> Booleans:
        """Which labels of each audience the base must know. A release may bring new tags with it."""
        known = np.array(
            [name != RELEASE and name in self.views.audience_labels.dimensions for name in labels.dimensions]
        )
        tags = np.array([name.startswith(TAG_PREFIX) for name in labels.dimensions])
        released = new_releases[labels.codes].any(axis=1, keepdims=True)
        return np.asarray(known.astype(bool) & ~(released & tags.astype(bool)))


class _Tail:
    """Where each page's tail begins. Few pages could tell that alone, so all are given one shape."""

    def __init__(self, base: Observations) -> None:
        size, weights = len(base.page_labels.codes), base.visitor_shares
        visitors = sums_by(base.pages, weights, size)
        typical = sums_by(base.pages, weights * base.values, size) / np.maximum(visitors, 1e-9)
        self._typical = _Effects.of(base.page_labels.combination_keys, typical, visitors)
        self._median, limit = _quantiles(base.values - typical[base.pages], weights, [0.5, 1 - TAIL_SHARE])
        # Where all times are alike, the slowest are not slow.
        self._limit = max(limit, self._median + np.log(2))

    def of(self, times: Observations) -> Observations:
        """1 for each event in the tail. It moves with the median, since that is a change of `time`."""
        typical, visitors = self._typical.look_up(times.page_labels.combination_keys)
        excess, known = times.values - typical[times.pages], visitors[times.pages] > 0
        [median] = _quantiles(excess, times.visitor_shares * known, [0.5])
        return replace(
            times, values=(excess > self._limit + max(0, median - self._median)).astype(np.float64)
        )


def _quantiles(values: Floats, weights: Floats, levels: list[float]) -> Floats:
    order = values.argsort()
    running = weights[order].cumsum()
    return np.asarray(values[order[running.searchsorted(np.multiply(levels, running[-1]))]])


def _weights(base_visitors: Floats, head_visitors: Floats) -> Floats:
    return base_visitors / np.maximum(base_visitors + head_visitors, 1e-9)
