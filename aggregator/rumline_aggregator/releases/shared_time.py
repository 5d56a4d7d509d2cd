"""Releases that were live together are compared on the time they share, when both met one back end."""

from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.labels import Booleans
from rumline_aggregator.analysis.observations import changes
from rumline_aggregator.analysis.rows import Rows, Sample
from rumline_aggregator.analysis.strata import Floats, Integers
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import Release, count_by_time
from rumline_aggregator.releases.figures import Thinning
from rumline_core.model.datasets import DATASETS

# A release is live while it is served. With less of the traffic than this, the older one is only lingering.
MIN_LIVE_SHARE = 0.04
# The shared time is used if it holds this share of the newer release's traffic, or this many loads.
_MIN_SHARED_SHARE = 0.25
_ENOUGH_LOADS = 2000

_STEP_Z = 4  # by which the split of the traffic must change for a new period to begin
_MIN_PERIOD_VISITORS = 20
_GOLDEN_RATIO = 0x9E3779B1  # times 2**32. It spreads any ids evenly
_THINNED_NOTE = "The head's share of the traffic changed, so some visitors are left out to hold it equal."


def shared_time(planner: Planner, first: Release, second: Release) -> TimeRange | None:
    """From the newer one's start until the older was no longer served. None if that was only a handover."""
    older, newer = sorted((first, second), key=lambda release: release.first_ms)
    if older.last_ms < newer.first_ms:
        return None
    for dataset in DATASETS:
        life = Query(dataset, (newer.app,), newer.first_ms, newer.last_ms + 1)
        ends_ms, of_older, of_newer = count_by_time(planner, life, older.release, newer.release)
        if of_newer.any():
            # This sum rises while the older release is live, and falls after that.
            surplus = np.cumsum(of_older - MIN_LIVE_SHARE * (of_older + of_newer))
            last = int(surplus.argmax())
            enough = of_newer[: last + 1].sum() >= min(_MIN_SHARED_SHARE * of_newer.sum(), _ENOUGH_LOADS)
            return TimeRange(newer.first_ms, int(ends_ms[last])) if enough and surplus[last] > 0 else None
    return None


def thinning(base: Sample, head: Sample) -> Thinning | None:
    """Leaves out visitors, so that the head has the same share of the rest at all times.

    A canary's share grows step by step, and a back end that slows meanwhile would be charged to it. While the
    share stays the same, nobody is left out.
    """
    dataset = next((dataset for dataset in base.rows if dataset in head.rows), None)
    if dataset is None:
        return None
    arrivals_ms = [_arrivals_ms(side.rows[dataset]) for side in (base, head)]
    times_ms = np.concatenate(arrivals_ms)
    order = np.argsort(times_ms, kind="stable")
    if not (steps_ms := _steps_ms(times_ms[order], order >= len(arrivals_ms[0]))):
        return None
    b, h = (np.histogram(side, [0, *steps_ms, np.inf])[0] + 0.5 for side in arrivals_ms)
    # Of the ratios that the periods had, the one that keeps the most information.
    ratio = max(h / b, key=lambda ratio: np.minimum(ratio * b, h).sum() / (1 + ratio))
    return lambda before, after: (
        _thinned(before, steps_ms, h / (ratio * b)),
        _thinned(after, steps_ms, ratio * b / h),
    )


def _arrivals_ms(rows: Rows) -> Integers:
    return np.minimum.reduceat(rows.times_ms, np.flatnonzero(changes(rows.visitors)))


def _steps_ms(times_ms: Integers, is_head: Booleans) -> list[int]:
    """When the head's share of the arriving visitors changed, by binary segmentation."""
    count, share = len(is_head), is_head.mean()
    before = np.arange(count)
    possible = changes(times_ms) & (np.minimum(before, count - before) >= _MIN_PERIOD_VISITORS)
    excess = np.abs(np.cumsum(is_head) - is_head - share * before)
    z = possible * excess / np.sqrt(np.maximum(share * (1 - share) * before * (count - before) / count, 1))
    if z[step := int(z.argmax())] < _STEP_Z:
        return []
    earlier, later = _steps_ms(times_ms[:step], is_head[:step]), _steps_ms(times_ms[step:], is_head[step:])
    return [*earlier, int(times_ms[step]), *later]


def _thinned(sample: Sample, steps_ms: list[int], kept_shares: Floats) -> Sample:
    def kept(rows: Rows) -> Booleans:
        luck = (rows.visitors * _GOLDEN_RATIO % 2**32) / 2**32
        return luck < kept_shares[np.searchsorted(steps_ms, rows.times_ms, side="right")]

    return replace(sample.only(kept), notes=(*sample.notes, _THINNED_NOTE))
