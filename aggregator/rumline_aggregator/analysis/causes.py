"""Where the added time is: in which stage, by which target, and whether a release came with it.

A network phase, or a phase of a vital, counts as a stage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Floats, sums_by
from rumline_aggregator.analysis.traffic import Breakdown, Target
from rumline_core.model.dimensions import NO_RELEASE, OTHER, RELEASE
from rumline_core.model.events import UNACCOUNTED, enclosing_stage

MAX_CAUSE_EVENTS = 20_000  # of a side: stages and targets are slow to read, and a large rise shows in few
# The share of the rise that a stage or a target must explain to be named.
STAGE_SHARE = 0.5
TARGET_SHARE = 0.4
# One event of ten minutes would name the wrong stage, so events are scaled down to this many times the p99.
CAP_FACTOR = 3
# A target that only the head reports may have been as slow all along. It is named if it about fits the rise.
_UNSEEN_TARGET_FIT = 2
_RELEASE_SHARE = 0.5


@dataclass(frozen=True)
class Cause:
    stage: str | None = None
    target: Target | None = None
    release: str | None = None
    stage_share: float = 0  # of the rise


def stage_rises(usual_ms: Mapping[str, float], actual_ms: Mapping[str, float]) -> dict[str, float]:
    """The time that each stage added, greatest first.

    A stage that was renamed or split off has added nothing, so new stages are excused by what others lost.
    """
    new_ms = sum(ms for stage, ms in actual_ms.items() if stage not in usual_ms)
    lost_ms = sum(max(0, ms - actual_ms.get(stage, 0)) for stage, ms in usual_ms.items())
    added_share = max(0, 1 - lost_ms / new_ms) if new_ms > 0 else 0
    rises = {
        stage: ms - usual_ms[stage] if stage in usual_ms else added_share * ms
        for stage, ms in actual_ms.items()
    }
    return dict(sorted(rises.items(), key=lambda rise: (-rise[1], -actual_ms[rise[0]], rise[0])))


def main_stage(
    usual_ms: Mapping[str, float], actual_ms: Mapping[str, float], min_rise_ms: float = TIME.min_rise
) -> str | None:
    """The stage that added the most time, unless that is less than the least rise."""
    stage, rise_ms = next(iter(stage_rises(usual_ms, actual_ms).items()), (None, 0))
    return stage if rise_ms >= min_rise_ms else None


def outer_ms(stages_ms: Mapping[str, float]) -> float:
    """The sum of the stages that do not lie within another."""
    return sum(ms for stage, ms in stages_ms.items() if not enclosing_stage(stage, stages_ms))


def stage_means(sides: Sequence[Breakdown], weights: Sequence[Floats]) -> list[dict[str, float]]:
    """For each side, with what its stages leave of the total as a stage of its own."""
    means = []
    for side, capped in zip(sides, _capped(sides, weights), strict=True):
        stages = side.stages.sums(capped)
        means.append(
            stages | {UNACCOUNTED: float(capped @ np.exp(side.observations.values)) - outer_ms(stages)}
        )
    return means


def find_cause(base: Breakdown | None, head: Breakdown | None) -> Cause:
    """Both are of the segment that was hit."""
    if base is None or head is None:
        return Cause()
    release = _new_release(base.observations, head.observations)
    if head.observations.measure.floor is None:
        return Cause(release=release)
    weights = _same_pages(base.observations, head.observations)
    before, after = stage_means((base, head), weights)
    if (rise := outer_ms(after) - outer_ms(before)) <= 0:
        return Cause(release=release)
    stage, stage_rise = next(iter(stage_rises(before, after).items()))
    base_weights, head_weights = _capped((base, head), weights)
    usual, actual = base.targets.sums(base_weights), head.targets.sums(head_weights)
    rises = ((target, ms - usual.get(target, 0)) for target, ms in actual.items())
    target, target_rise = max(rises, key=lambda pair: pair[1], default=(None, 0))
    unseen = not usual and target_rise > _UNSEEN_TARGET_FIT * rise
    return Cause(
        stage if stage_rise >= STAGE_SHARE * rise and stage not in (UNACCOUNTED, OTHER) else None,
        target if target_rise >= TARGET_SHARE * rise and not unseen else None,
        release,
        stage_rise / rise,
    )


def _capped(sides: Sequence[Breakdown], weights: Sequence[Floats]) -> list[Floats]:
    logs = [side.observations.values for side in sides]
    p99 = max(np.quantile(values, 0.99, method="lower") for values in logs)
    return [
        weight * np.minimum(1, CAP_FACTOR * np.exp(p99 - values))
        for weight, values in zip(weights, logs, strict=True)
    ]


def _same_pages(base: Observations, head: Observations) -> list[Floats]:
    """Weights of the events, by which each visitor counts once and both sides have one mix of pages."""
    keys = [side.page_labels.combination_keys[side.pages] for side in (base, head)]
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    base_pages, head_pages = np.split(places, [len(base)])
    b = sums_by(base_pages, base.visitor_shares, len(distinct))
    h = sums_by(head_pages, head.visitor_shares, len(distinct))
    shares = b * h / (b + h)
    shares /= shares.sum() or 1
    return [
        base.visitor_shares * shares[base_pages] / b[base_pages],
        head.visitor_shares * shares[head_pages] / h[head_pages],
    ]


def _new_release(base: Observations, head: Observations) -> str | None:
    """The release that most of the head's visitors have, if few of the base's had it."""
    labels = head.audience_labels
    if RELEASE.name not in labels.dimensions:
        return None
    codes = labels.codes[head.audiences, labels.dimensions.index(RELEASE.name)]
    shares = sums_by(codes, head.visitor_shares) / head.visitor_shares.sum()
    _, release = labels.pairs[int(shares.argmax())]
    before = np.average(base.inside({RELEASE.name: release}), weights=base.visitor_shares)
    return release if release != NO_RELEASE and _RELEASE_SHARE <= shares.max() > 2 * before else None
