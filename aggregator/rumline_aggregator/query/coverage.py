"""Dividing a range of time between rollups and raw rows, so that each row is read once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rumline_aggregator.query.layouts import SAMPLE
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.store.periods import MINUTES_KEPT_MS, Period

Span = tuple[int, int]


@dataclass(frozen=True)
class Coverage:
    rollups: list[Period] = field(default_factory=list)
    raw: list[Span] = field(default_factory=list)
    late_events: list[Span] = field(default_factory=list)  # read beside the minutes, which lack them
    lacking: list[Period] = field(default_factory=list)  # expired, and rolled up without the grouping
    sample: list[Span] = field(default_factory=list)


def expired_days(periods: Iterable[Period]) -> set[int]:
    return {period.start_ms for period in periods if period.expired and period.tier_ms == DAY_MS}


def cover(
    spans: Iterable[Span], periods: Sequence[Period], tiers_ms: Sequence[int], grouping: str, now_ms: int
) -> Coverage:
    """Use the coarsest current rollups that fit in a span, of `tiers_ms`, which run from coarse to fine."""
    known = {(period.tier_ms, period.start_ms): period for period in periods}
    coverage = Coverage()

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
            if part[1] - part[0] < tier_ms or (period and not (period.expired or period.holds(grouping))):
                fill(*part, tiers[1:])
                continue
            if period:
                (coverage.rollups if period.holds(grouping) else coverage.lacking).append(period)
            if tier_ms == MINUTE_MS:
                _append(coverage.late_events, *part)

    for span in spans:
        fill(*span, tiers_ms)
    return coverage


def cover_with_sample(start_ms: int, end_ms: int, periods: Iterable[Period]) -> Coverage:
    """The hours whose sample is not current are left to the raw rows."""
    coverage = Coverage()
    for period in periods:
        if period.tier_ms == HOUR_MS and not period.expired:
            span = max(start_ms, period.start_ms), min(end_ms, period.end_ms)
            _append(coverage.sample if period.holds(SAMPLE) else coverage.raw, *span)
    return coverage


def _append(spans: list[Span], start_ms: int, end_ms: int) -> None:
    if spans and spans[-1][1] == start_ms:
        start_ms = spans.pop()[0]
    spans.append((start_ms, end_ms))
