"""What each page view should have been, going by earlier ones of the same page and audience.

Few combinations of labels have enough visits to speak for themselves. So the expected value is a sum of
effects: one for each label, then one for the whole audience, then one for that audience on that page.
"""

from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.labels import Booleans, Labels
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, Integers, sums_by

# A release has no effect of its own: its visits are held against those of the releases before it.
RELEASE = "release"
_TAG_PREFIX = "tag."
# From this many visits on, an effect counts in full.
_LABEL_VISITS = 5
_COMBINATION_VISITS = 10
_SWEEPS = 2
# A release is new when its share of the visits has grown by this factor.
_NEW_RELEASE_GROWTH = 2


@dataclass(frozen=True)
class _Effects:
    keys: Integers  # rising
    effects: Floats
    visits: Floats

    def look_up(self, keys: Integers) -> tuple[Floats, Floats]:
        """Effects and visits; 0 for a key that the base does not have."""
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        known = self.keys[places] == keys
        return self.effects[places] * known, self.visits[places] * known


class Cells:
    """The distinct pairs of an audience and a page among some observations."""

    def __init__(self, observations: Observations) -> None:
        views, audiences, pages = observations.views, observations.audience_labels, observations.page_labels
        pairs, self.of_view = np.unique(views.audiences * len(pages.codes) + views.pages, return_inverse=True)
        self.audiences, self.pages = np.divmod(pairs, len(pages.codes))
        self.views = np.bincount(self.of_view).astype(np.float64)
        self.visits = self.sum(views.visit_shares)
        self.audience_keys = _combined(audiences)
        self.page_keys = _combined(pages)
        self.keys = self.audience_keys[self.audiences] + self.page_keys[self.pages]
        self.audience_visits = sums_by(self.audiences, self.visits, len(audiences.codes))
        self.page_views = sums_by(self.pages, self.views, len(pages.codes))
        self.label_visits = sums_by(
            audiences.codes.ravel(),
            np.repeat(self.audience_visits, len(audiences.dimensions)),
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
    # b / (b + h), for b visits like it in the base and h here. A surge of an audience that the base
    # hardly has then weighs no more than the base knows of it, and one that the base lacks weighs nothing.
    weights: Floats
    new_releases: Booleans  # of the audiences' labels


class _Fit:
    """Takes one effect after another out of the cells' means."""

    def __init__(self, cells: Cells, means: Floats) -> None:
        self._views = cells.views
        self.left = means

    def take(self, groups: Integers, visits: Floats, full_visits: int) -> Floats:
        sums = sums_by(groups, self._views * self.left, len(visits))
        views = np.maximum(1, sums_by(groups, self._views, len(visits)))
        effects = sums / views * np.minimum(1, visits / full_visits)
        self.left = self.left - effects[groups]
        return effects

    def take_combinations(self, cell_keys: Integers, cell_visits: Floats) -> _Effects:
        keys, groups = np.unique(cell_keys, return_inverse=True)
        visits = sums_by(groups, cell_visits)
        return _Effects(keys, self.take(groups, visits, _COMBINATION_VISITS), visits)


class Baseline:
    def __init__(self, base: Observations) -> None:
        """`base` must not be empty. It is not kept: the watcher holds a dozen baselines for each app."""
        cells, labels, views = Cells(base), base.audience_labels, base.views
        self._mean, self._visits = float(views.values.mean()), float(cells.visits.sum())
        means = cells.sum(views.values) / cells.views
        fit = _Fit(cells, means - self._mean)
        page_effects, label_effects = np.zeros(len(cells.page_keys)), np.zeros(len(labels.pairs))
        columns = [labels.codes[cells.audiences, place] for place in _modelled(labels)]
        for _ in range(_SWEEPS):
            page_effects += fit.take(cells.pages, cells.page_views, _LABEL_VISITS)
            for column in columns:
                label_effects += fit.take(column, cells.label_visits, _LABEL_VISITS)
        self._pages = _effects(cells.page_keys, page_effects, cells.page_views)
        self._labels = _effects(labels.keys, label_effects, cells.label_visits)
        self._audiences = fit.take_combinations(cells.audience_keys[cells.audiences], cells.visits)
        self._pairs = fit.take_combinations(cells.keys, cells.views)
        self.binary = base.binary
        # Of each page view: what the effects leave, and its value without its page's effect alone.
        self.residuals = views.values - (means - fit.left)[cells.of_view]
        self.views = views.compact(views.values - page_effects[views.pages])
        # Between the visits of one audience, and between their views of one page.
        self.visit_variance = float(sums_by(views.visits, views.visit_shares * self.residuals).var())
        self.view_variance = float(self.residuals.var())

    def expect(self, head: Observations) -> Expectation:
        """`head` must not be empty."""
        cells, labels = Cells(head), head.audience_labels
        page_effects, page_views = self._pages.look_up(cells.page_keys)
        label_effects, label_visits = self._labels.look_up(labels.keys)
        audience_effects, audience_visits = self._audiences.look_up(cells.audience_keys)
        pair_effects, pair_views = self._pairs.look_up(cells.keys)
        audience_effects += label_effects[labels.codes].sum(axis=1)
        values = self._mean + page_effects[cells.pages] + audience_effects[cells.audiences] + pair_effects

        growth = cells.label_visits / cells.visits.sum() * self._visits
        new_releases = _of_dimension(labels, RELEASE) & (growth > _NEW_RELEASE_GROWTH * label_visits)
        label_weights = _weights(label_visits, cells.label_visits)[labels.codes]
        of_audience = np.minimum(
            np.where(self._needed(labels, new_releases), label_weights, 1).min(axis=1, initial=1),
            _weights(np.maximum(audience_visits, _COMBINATION_VISITS), cells.audience_visits),
        )
        weights = np.minimum(
            np.minimum(of_audience[cells.audiences], _weights(page_views, cells.page_views)[cells.pages]),
            _weights(np.maximum(pair_views, _COMBINATION_VISITS), cells.views),
        )
        return Expectation(head, cells, values[cells.of_view], weights[cells.of_view], new_releases)

    def _needed(self, labels: Labels, new_releases: Booleans) -> Booleans:
        """Which labels of each audience the base must know. A release may bring new tags with it."""
        known = np.array(
            [d != RELEASE and d in self.views.audience_labels.dimensions for d in labels.dimensions]
        )
        tags = np.array([dimension.startswith(_TAG_PREFIX) for dimension in labels.dimensions])
        released = new_releases[labels.codes].any(axis=1, keepdims=True)
        return np.asarray(known.astype(bool) & ~(released & tags.astype(bool)))


def _effects(keys: Integers, effects: Floats, visits: Floats) -> _Effects:
    order = np.argsort(keys)
    return _Effects(keys[order], effects[order], visits[order])


def _modelled(labels: Labels) -> list[int]:
    return [place for place, dimension in enumerate(labels.dimensions) if dimension != RELEASE]


def _of_dimension(labels: Labels, dimension: str) -> Booleans:
    return np.array([own == dimension for own, _ in labels.pairs], bool)


def _combined(labels: Labels) -> Integers:
    """A key for each combination. Empty labels add nothing, so a new tag that few have changes few keys."""
    return np.asarray((labels.keys * labels.filled)[labels.codes[:, _modelled(labels)]].sum(axis=1))


def _weights(base_visits: Floats, head_visits: Floats) -> Floats:
    return base_visits / np.maximum(base_visits + head_visits, 1e-9)
