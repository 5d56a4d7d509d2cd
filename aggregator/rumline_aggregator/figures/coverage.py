"""Dividing a range of time between rollups and raw events, so that each event is read once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.store.periods import MINUTES_KEPT_MS, Period

Span = tuple[int, int]


@dataclass
class Coverage:
    start_ms: int
    end_ms: int
    rollups: list[Period] = field(default_factory=list)
    raw: list[Span] = field(default_factory=list)
    stragglers: list[Span] = field(default_factory=list)  # read beside the minutes, which lack them

    @classmethod
    def all_raw(cls, start_ms: int, end_ms: int) -> "Coverage":
        return cls(start_ms, end_ms, raw=[(start_ms, end_ms)])

    def extend(self, other: "Coverage") -> None:
        """Add a later range."""
        self.end_ms = other.end_ms
        self.rollups += other.rollups
        for own, added in ((self.raw, other.raw), (self.stragglers, other.stragglers)):
            for span in added:
                _append(own, *span)


def expired_days(periods: Iterable[Period]) -> set[int]:
    return {period.start_ms for period in periods if period.expired and period.tier_ms == DAY_MS}


def cover(
    start_ms: int, end_ms: int, periods: Sequence[Period], tiers_ms: Sequence[int], now_ms: int
) -> Coverage:
    """Use the coarsest current rollups that fit, of `tiers_ms`, which run from coarse to fine.

    Where raw events have expired, the range widens to whole hours. `periods` must reach that far.
    """
    expired = expired_days(periods)
    if start_ms - start_ms % DAY_MS in expired:
        start_ms -= start_ms % HOUR_MS
    if end_ms - end_ms % DAY_MS in expired:
        end_ms += -end_ms % HOUR_MS
    known = {(period.tier_ms, period.start_ms): period for period in periods}
    coverage = Coverage(start_ms, end_ms)

    def fill(since_ms: int, until_ms: int, tiers: Sequence[int]) -> None:
        # A range can run decades into the future, which is too many minutes to go through.
        beyond_minutes = since_ms < now_ms - MINUTES_KEPT_MS or until_ms - since_ms > DAY_MS
        if not tiers or (tiers[0] == MINUTE_MS and beyond_minutes):
            _append(coverage.raw, since_ms, until_ms)
            return
        tier_ms = tiers[0]
        for begin_ms in range(since_ms - since_ms % tier_ms, until_ms, tier_ms):
            part = max(begin_ms, since_ms), min(begin_ms + tier_ms, until_ms)
            period = known.get((tier_ms, begin_ms))
            if part[1] - part[0] < tier_ms or (period and not period.current):
                fill(*part, tiers[1:])
                continue
            if period:
                coverage.rollups.append(period)
            if tier_ms == MINUTE_MS:
                _append(coverage.stragglers, *part)

    fill(start_ms, end_ms, tiers_ms)
    return coverage


def _append(spans: list[Span], start_ms: int, end_ms: int) -> None:
    if spans and spans[-1][1] == start_ms:
        start_ms = spans.pop()[0]
    spans.append((start_ms, end_ms))
