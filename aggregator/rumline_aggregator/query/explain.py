"""Reading a range of time and its base, to explain the difference."""

from rumline_aggregator.analysis.difference import MAX_EVENTS
from rumline_aggregator.analysis.explanation import Explanation, explain_samples
from rumline_aggregator.analysis.measures import MEASURES
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.traffic import StoredTraffic
from rumline_core.clock import HOUR_MS
from rumline_core.errors import InputError

# A short range is held against more than its own length, so that the base adds little noise.
MIN_BASE_MS = HOUR_MS
# In a longer base, the busy hours of the day would pass for dips.
_MAX_BASE_WITHOUT_DIPS_MS = 6 * HOUR_MS


def default_base(start_ms: int, end_ms: int, base_end_ms: int | None = None) -> TimeRange:
    base_end_ms = start_ms if base_end_ms is None else base_end_ms
    return TimeRange(max(0, base_end_ms - max(end_ms - start_ms, MIN_BASE_MS)), base_end_ms)


def explain(planner: Planner, query: Query, base: tuple[int, int] | None = None) -> Explanation:
    """A base that is given is used whole. Earlier dips are left out of the default one."""
    head_range = TimeRange(query.start_ms, query.end_ms)
    base_range = TimeRange(*base) if base else default_base(*head_range)
    if base_range.start_ms < head_range.end_ms and head_range.start_ms < base_range.end_ms:
        raise InputError("the base must not overlap the range")
    traffic = StoredTraffic(planner, query)
    before, after = (
        traffic.sample(span, MEASURES.values(), {}, MAX_EVENTS) for span in (base_range, head_range)
    )
    skip_dips = base is None and base_range.length_ms <= _MAX_BASE_WITHOUT_DIPS_MS
    return explain_samples(before, after, base_range, skip_dips=skip_dips)
