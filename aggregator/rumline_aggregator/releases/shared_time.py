"""Releases that were live together are compared on the time they share, when both met one back end."""

from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.labels import SPLIT, Labels
from rumline_aggregator.analysis.rows import Rows, Sample
from rumline_aggregator.analysis.strata import Integers
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import Release, count_by_time
from rumline_core.model.datasets import DATASETS

# A release is live while it is served. With less of the traffic than this, the older one is only lingering.
MIN_LIVE_SHARE = 0.04
# The shared time is used if it holds this share of the newer release's traffic, or this many loads.
_MIN_SHARED_SHARE = 0.25
_ENOUGH_LOADS = 2000

# The split of the traffic is measured in blocks of time, each with this many visitors of the smaller release.
_BLOCK_VISITORS = 60
_MAX_BLOCKS = 48
_SPLIT_STEP = 0.6  # of the log odds, from one level of the split to the next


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


def with_split_levels(base: Sample, head: Sample) -> tuple[Sample, Sample]:
    """Labels each row with how the traffic was split between the releases at its time.

    A canary's share grows step by step. Unless that is held equal, a back end that slows meanwhile is charged
    to it. While the split stays the same there is one level, and nothing is lost.
    """
    dataset = next((dataset for dataset in base.rows if dataset in head.rows), None)
    if dataset is None:
        return base, head
    arrivals_ms = [_arrivals_ms(side.rows[dataset]) for side in (base, head)]
    count = min(_MAX_BLOCKS, *(len(times) // _BLOCK_VISITORS for times in arrivals_ms))
    if count < 2:
        return base, head
    edges_ms = np.quantile(min(arrivals_ms, key=len), np.arange(1, count) / count)
    b, h = (np.bincount(np.searchsorted(edges_ms, times), minlength=count) + 0.5 for times in arrivals_ms)
    odds = np.log(h / b)
    levels = np.rint((odds - np.median(odds)) / _SPLIT_STEP).astype(np.int64)
    if not levels.any():
        return base, head
    labelled = (
        replace(
            side,
            rows={
                dataset: _labelled(rows, levels[np.searchsorted(edges_ms, rows.times_ms)])
                for dataset, rows in side.rows.items()
            },
        )
        for side in (base, head)
    )
    return next(labelled), next(labelled)


def _arrivals_ms(rows: Rows) -> Integers:
    return np.minimum.reduceat(rows.times_ms, np.unique(rows.visitors, return_index=True)[1])


def _labelled(rows: Rows, levels: Integers) -> Rows:
    labels = rows.audience_labels
    distinct, level_codes = np.unique(levels, return_inverse=True)
    combinations, audiences = np.unique(rows.audiences * len(distinct) + level_codes, return_inverse=True)
    old, level = np.divmod(combinations, len(distinct))
    labels = Labels(
        (*labels.dimensions, SPLIT),
        [*labels.pairs, *((SPLIT, str(value)) for value in distinct)],
        np.column_stack([labels.codes[old], len(labels.pairs) + level]),
    )
    order = np.lexsort((rows.pages, audiences, rows.visitors))
    return replace(rows, audiences=audiences, audience_labels=labels).take(order)
