"""A figure over events, with an interval that allows for one visitor making many of them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Visitors = NDArray[np.intp]  # each event's visitor, numbered from 0

# Few failures say little about how they cluster, so this many more are assumed to cluster fully.
_ASSUMED_FAILURES = 2


class EventValues(NamedTuple):
    values: Floats  # of each event: its time or vital; its APDEX score; or 1 if it failed and else 0
    visitors: Visitors

    def count_visitors(self, weights: Floats | None = None) -> int:
        """With `weights`, only those who have an event whose weight is above 0."""
        return int(np.count_nonzero(np.bincount(self.visitors, weights)))


@dataclass(frozen=True)
class Interval:
    low: float | None  # None where the data set no bound
    high: float | None


def effective_events(scores: Floats, visitors: Visitors) -> float:
    """How many independent events would give the mean of these scores, from 0 to 1, as precisely."""
    count, mean = len(scores), float(scores.mean())
    sizes = np.bincount(visitors)
    # The design effect if all events of a visitor were alike.
    largest_effect = float(sizes @ sizes) / count
    residuals = np.bincount(visitors, scores - mean)
    effect = (float(residuals @ residuals) + _ASSUMED_FAILURES * largest_effect) / (
        count * mean * (1 - mean) + _ASSUMED_FAILURES
    )
    return count / min(largest_effect, max(1.0, effect))


def share_interval(share: float, events: float, z: float) -> Interval:
    """Wilson's."""
    centre = share + z * z / (2 * events)
    reach = z * math.sqrt(share * (1 - share) / events + (z / (2 * events)) ** 2)
    scale = 1 + z * z / events
    return Interval(max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale))


def percentile(ordered: Floats, share: float) -> float:
    """By nearest rank."""
    return float(ordered[max(0, math.ceil(round(share * len(ordered), 6)) - 1)])


def percentile_interval(ordered: Floats, share: float, events: float, z: float) -> Interval:
    """Woodruff's: the values at the ends of an interval of ranks."""
    reach = z * math.sqrt(share * (1 - share) / events)
    low, high = (percentile(ordered, end) if 0 < end < 1 else None for end in (share - reach, share + reach))
    return Interval(low, high)


def rise_z(before: EventValues, after: EventValues) -> float:
    """By how many standard errors the values have risen, going by each visitor's mean rank."""
    ordered = np.sort(np.concatenate([before.values, after.values]))

    def mean_ranks(events: EventValues) -> Floats:
        ranks = (
            ordered.searchsorted(events.values, "left") + ordered.searchsorted(events.values, "right")
        ) / 2
        sizes = np.bincount(events.visitors)
        return np.bincount(events.visitors, ranks)[sizes > 0] / sizes[sizes > 0]

    earlier, later = mean_ranks(before), mean_ranks(after)
    error = np.concatenate([earlier, later]).std() * math.sqrt(1 / len(earlier) + 1 / len(later))
    return float((later.mean() - earlier.mean()) / error) if error else 0
