"""The lengths of time over which an app is watched, and what it takes to open an incident on each."""

from dataclasses import dataclass
from statistics import NormalDist

from rumline_aggregator.analysis.labels import Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.shifts import Shift
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS

MAX_EVENTS = 120_000  # in one reading; beyond that, visitors are sampled

# The chance that one measure of one segment stands out by luck on one horizon in a month.
_CHANCE_A_MONTH = 0.01
_MIN_APART_MS = 5 * MINUTE_MS  # searches overlap, so every second one counts, and none closer than this
# People's times are skewed, so the mean of a few is far out more often than a normal one would be.
_SKEW_VISITORS = 2
# Audiences overlap, and few have the visitors to stand out, so they count as this many separate segments.
_AUDIENCES = 15
_AUDIENCES_ON_PAGES = 250
# On the scale of shares, real traffic wanders less than its logarithms do.
_SHARE_FACTOR = 0.4


def on_scale_of(measure: Measure, log_ratio: float) -> float:
    """An effect that matters about as much for the measure as this one does for a time."""
    return log_ratio * (_SHARE_FACTOR if measure.binary else 1)


@dataclass(frozen=True)
class Horizon:
    head_ms: int
    base_ms: int
    every_ms: int
    tolerance: float  # the least rise, as a share of the base
    spread: float  # by which any segment wanders from base to head, in logarithms
    gap_ms: int = 0  # between the base and the head
    max_head_events: int = 30_000
    max_base_events: int = MAX_EVENTS

    def head(self, now_ms: int) -> TimeRange:
        return TimeRange(now_ms - self.head_ms, now_ms + 1)

    def base(self, now_ms: int) -> TimeRange:
        end_ms = now_ms - self.head_ms - self.gap_ms
        return TimeRange(end_ms - self.base_ms, end_ms)

    @property
    def min_base_ms(self) -> int:
        return max(20 * MINUTE_MS, self.base_ms // 12)

    def needed_z(self, where: Where) -> float:
        segments = (
            1 if not where else _AUDIENCES_ON_PAGES if "name" in where and len(where) > 1 else _AUDIENCES
        )
        searches = 30 * DAY_MS / max(_MIN_APART_MS, 2 * self.every_ms)
        return -NormalDist().inv_cdf(_CHANCE_A_MONTH / searches / segments)

    def z(self, shift: Shift, allowed: float = 0) -> float:
        return shift.z(allowed, on_scale_of(shift.measure, self.spread))

    def is_clear(self, shift: Shift, allowed: float = 0) -> bool:
        """Whether a shift is beyond both chance and the least rise, once `allowed` is taken off."""
        large = shift.effect - allowed >= shift.least_effect(self.tolerance)
        needed_z = self.needed_z(shift.where) * (1 + _SKEW_VISITORS / shift.visitors)
        return large and self.z(shift, allowed) >= needed_z


MINUTES = Horizon(5 * MINUTE_MS, HOUR_MS, every_ms=0, tolerance=0.27, spread=0.045)
# For small audiences.
HALF_HOUR = Horizon(30 * MINUTE_MS, 3 * HOUR_MS, 5 * MINUTE_MS, 0.4, 0.065, max_head_events=MAX_EVENTS)
# For quiet apps and slow ramps.
HOURS = Horizon(3 * HOUR_MS, DAY_MS, 15 * MINUTE_MS, tolerance=0.4, spread=0.08, max_base_events=60_000)
# For a creep, which each day hides from the next.
DAYS = Horizon(2 * DAY_MS, 7 * DAY_MS, 6 * HOUR_MS, 0.2, 0.05, gap_ms=6 * DAY_MS, max_base_events=60_000)
HORIZONS = (MINUTES, HALF_HOUR, HOURS, DAYS)
