"""What got worse in a range of time, against the time before it."""

from dataclasses import dataclass, replace

from rumline_aggregator.analysis.measures import MEASURES, TIME
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import TAIL
from rumline_aggregator.compare.findings import Finding, relative_change
from rumline_aggregator.compare.search import Difference, Selection, is_beyond
from rumline_aggregator.compare.stored import StoredTraffic
from rumline_aggregator.compare.traffic import Span
from rumline_aggregator.compare.verdict import DEFAULT_TOLERANCE
from rumline_aggregator.compare.visits import visit_notes
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_core.clock import HOUR_MS
from rumline_core.errors import InputError

# A short range is held against more than its own length, so that the base adds little noise.
MIN_BASE_MS = HOUR_MS
_CHECKED_NAMES = 50


@dataclass(frozen=True)
class NameChange:
    kind: str
    name: str
    change: float  # of the typical time; 2.0 is 200% more
    low: float
    high: float


@dataclass(frozen=True)
class Explanation:
    findings: list[Finding]  # largest first
    names: list[NameChange]  # those of the busiest that clearly got slower, worst first
    base_start_ms: int
    base_end_ms: int
    compared: bool  # False where there was too little to compare, so that no finding is no good news
    sampled: bool
    notes: list[str]


def default_base(start_ms: int, end_ms: int, base_end_ms: int | None = None) -> Span:
    base_end_ms = start_ms if base_end_ms is None else base_end_ms
    return Span(max(0, base_end_ms - max(end_ms - start_ms, MIN_BASE_MS)), base_end_ms)


def explain(engine: Engine, query: Query, base: tuple[int, int] | None = None) -> Explanation:
    head_span = Span(query.start_ms, query.end_ms)
    base_span = Span(*base) if base else default_base(*head_span)
    if base_span.start_ms < head_span.end_ms and head_span.start_ms < base_span.end_ms:
        raise InputError("the base must not overlap the range")
    traffic = StoredTraffic(engine, query)
    difference = Difference(Selection(traffic, base_span), Selection(traffic, head_span), MEASURES.values())
    compared = any(difference.shift(measure, {}) for measure in difference.measures)
    notes = [
        note
        for start_ms, end_ms in (base_span, head_span)
        for note in engine.plan_rows(replace(query, start_ms=start_ms, end_ms=end_ms, exact=True)).notes
    ]
    if not compared:
        notes.append(
            "The range has no events."
            if not difference.heads
            else "The time before it has no events."
            if not difference.bases
            else f"There is too little to compare: each side needs {MIN_VISITORS} similar visitors."
        )
    if difference.sampled:
        notes.append("This rests on a sample of the visits.")
    notes += visit_notes(
        own.visitors for side in (difference.bases, difference.heads) for own in side.values()
    )
    return Explanation(
        difference.findings(DEFAULT_TOLERANCE),
        _slower_names(difference),
        *base_span,
        compared,
        difference.sampled,
        list(dict.fromkeys(notes)),
    )


def _slower_names(difference: Difference) -> list[NameChange]:
    if TIME not in difference.measures:
        return []
    pages = difference.heads[TIME].busiest_pages(_CHECKED_NAMES)
    names = [
        NameChange(page["kind"], page["name"], *relative_change(shift))
        for page in pages
        if (shift := difference.shift(TIME, page))
        and is_beyond(TIME, shift, DEFAULT_TOLERANCE, TAIL / len(pages))
    ]
    return sorted(names, key=lambda own: -own.low)
