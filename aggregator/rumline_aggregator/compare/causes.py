"""Where the added time is: in which stage, by which target, and whether a release came with it."""

from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, sums_by
from rumline_aggregator.compare.traffic import Breakdown, Name, Parts, Target
from rumline_core.model.dimensions import NO_RELEASE, OTHER, RELEASE
from rumline_core.model.events import UNACCOUNTED

MAX_CAUSE_EVENTS = 20_000  # of a side: parts are slow to read, and a large rise shows in few
# The share of the rise that a part must explain to be named.
STAGE_SHARE = 0.5
TARGET_SHARE = 0.4
# One event of ten minutes would name the wrong part, so events are scaled down to this many times the p95.
CAP_FACTOR = 3
# A target that only the head reports may have been as slow all along. It is named if it about fits the rise.
_UNSEEN_TARGET_FIT = 2
_RELEASE_SHARE = 0.5


@dataclass(frozen=True)
class Cause:
    stage: str | None = None
    target: Target | None = None
    release: str | None = None


def find_cause(base: Breakdown | None, head: Breakdown | None) -> Cause:
    """Both are of the segment that was hit."""
    if base is None or head is None:
        return Cause()
    sides = base.observations, head.observations
    release = _new_release(*sides)
    if head.observations.measure.floor is None:
        return Cause(release=release)
    totals = [np.exp(side.values) for side in sides]
    cap = CAP_FACTOR * max(float(np.quantile(own, 0.95)) for own in totals)
    weights = [
        weight * np.minimum(1, cap / own) for weight, own in zip(_same_pages(*sides), totals, strict=True)
    ]
    rise = float(weights[1] @ totals[1] - weights[0] @ totals[0])
    if rise <= 0:
        return Cause(release=release)
    stage, stage_rise = _greatest_rise(base.stages, head.stages, weights)
    target, target_rise = _greatest_rise(base.targets, head.targets, weights)
    unseen = not len(base.targets.events) and target_rise > _UNSEEN_TARGET_FIT * rise
    return Cause(
        stage if stage_rise >= STAGE_SHARE * rise and stage not in (UNACCOUNTED, OTHER) else None,
        target if target_rise >= TARGET_SHARE * rise and not unseen else None,
        release,
    )


def _same_pages(base: Observations, head: Observations) -> list[Floats]:
    """Weights of the events, by which each visit counts once and both sides have one mix of pages."""
    keys = [side.page_labels.keys[side.page_labels.codes].sum(axis=1)[side.pages] for side in (base, head)]
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    pages = np.split(places, [len(base)])
    b, h = (
        sums_by(own, side.visitor_shares, len(distinct))
        for own, side in zip(pages, (base, head), strict=True)
    )
    shares = b * h / (b + h)
    shares /= shares.sum() or 1
    return [
        base.visitor_shares * shares[pages[0]] / b[pages[0]],
        head.visitor_shares * shares[pages[1]] / h[pages[1]],
    ]


def _greatest_rise(base: Parts[Name], head: Parts[Name], weights: list[Floats]) -> tuple[Name | None, float]:
    before, after = (
        dict(
            zip(own.names, sums_by(own.places, own.amounts * weight[own.events], len(own.names)), strict=True)
        )
        for own, weight in zip((base, head), weights, strict=True)
    )
    rises = [(name, float(mean - before.get(name, 0))) for name, mean in after.items()]
    return max(rises, key=lambda pair: pair[1], default=(None, 0.0))


def _new_release(base: Observations, head: Observations) -> str | None:
    """The release that most of the head's visits have, if few of the base's had it."""
    for dimension, release in head.audience_labels.pairs:
        if dimension == RELEASE.name and release != NO_RELEASE:
            before, after = (
                np.average(side.inside({dimension: release}), weights=side.visitor_shares)
                for side in (base, head)
            )
            if after >= _RELEASE_SHARE and after > 2 * before:
                return release
    return None
