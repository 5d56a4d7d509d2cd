"""Choosing what answers a query: raw rows where that is cheap, else rollups, else a sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import inf

from rumline_aggregator.query.coverage import Coverage, cover, expired_days
from rumline_aggregator.query.layouts import LAYOUTS, Grouping
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sampling import SAMPLE_ROWS, plan_sample
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.visitors import MAX_SCANNED_ROWS, Sampling, sample_visitors
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, Clock, format_time, now_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.periods import MINUTES_KEPT_MS, Period, read_periods
from rumline_core.store.store import Parameters, Row

_BUSY_SPAN_MS = 5 * MINUTE_MS


class Planner:
    """It remembers what it has read to make a plan, so one serves a single request or refresh."""

    def __init__(self, store: Store, settings: Settings, clock: Clock = now_ms) -> None:
        self.store = store
        self.settings = settings
        self._now_ms = clock()
        self._read_ledger = cache(read_periods)
        self._answers: dict[str, Sequence[Row]] = {}

    def plan(self, query: Query) -> Plan:
        grouping = next(
            (
                grouping
                for grouping in LAYOUTS[query.dataset].groupings
                if query.dimensions <= grouping.columns.keys() and grouping.whole_wait == query.whole_wait
            ),
            None,
        )
        # The rollups of a damaged day may hold what its raw rows have lost.
        raw_is_whole = not any(period.expired or period.damage for period in self.periods(query))
        if query.exact or not grouping or (raw_is_whole and self._is_small(query)):
            return self.plan_rows(query)
        return self._plan_rollups(query, grouping)

    def plan_rows(self, query: Query, condition: str = "1", max_rows: int | None = None) -> Plan:
        """For a question that needs single rows: those that meet `condition`, or a sample of them.

        `max_rows` is for a caller that needs fewer than the settings allow.
        """
        periods, rows = self.periods(query), query.dataset.table
        notes = _damage_notes(periods, rows)
        if expired := expired_days(periods):
            notes.append(
                f"{rows.capitalize()} before {format_time(max(expired) + DAY_MS)} are left out: "
                f"this question needs raw {rows}, and theirs have expired."
            )
        everything = Coverage(raw=[(query.start_ms, query.end_ms)])
        plan = Plan(query, everything, notes=tuple(notes), condition=condition)
        if query.exact:
            return plan
        plan = replace(plan, large=not self._is_small(query))
        if self.count(query) <= min(self.settings.limits.sample_above_millions * 1e6, max_rows or inf):
            return plan
        return plan_sample(self._read_once, plan, periods, self.count(query), max_rows or SAMPLE_ROWS)

    def plan_visitors(
        self, query: Query, max_rows: int, stored_rows: int | None = None, sampling: Sampling | None = None
    ) -> Plan:
        """For a question about people: all rows of as many visitors as make about `max_rows` at most.

        `stored_rows` is for a caller that has counted them already.
        """
        plan = self.plan_rows(replace(query, exact=True))
        stored_rows = self.count(query) if stored_rows is None else stored_rows
        if stored_rows <= max_rows:
            return plan
        sample = (
            self.plan_rows(replace(query, filters={}), max_rows=MAX_SCANNED_ROWS)
            if stored_rows > MAX_SCANNED_ROWS
            else None
        )
        return sample_visitors(self._read_once, plan, sample, stored_rows, max_rows, sampling or Sampling())

    def count(self, query: Query) -> int:
        """The raw rows of the apps in the range, some perhaps twice. Filters spare the engine no reading."""
        bind = Bindings()
        where = f"{replace(query, filters={}).matches(bind)} AND {query.during}"
        return int(
            self._read_once(f"SELECT count() FROM {query.dataset.table} WHERE {where}", bind.values)[0][0]
        )

    def periods(self, query: Query) -> Sequence[Period]:
        """Without the minutes that are too old to be read, which would be most of them."""
        return self._read_ledger(
            self.store,
            query.start_ms,
            query.end_ms,
            minutes_from_ms=self._now_ms - MINUTES_KEPT_MS,
            ledger=query.dataset.ledger,
        )

    def _plan_rollups(self, asked: Query, grouping: Grouping) -> Plan:
        periods, rows = self.periods(asked), asked.dataset.table
        query = self._aligned(asked, expired_days(periods))
        notes, widened = _damage_notes(periods, rows), f"was widened to whole hours, because raw {rows}"
        if query.step_ms != asked.step_ms:
            notes.append(f"The step {widened} in this range have expired.")
        if (query.start_ms, query.end_ms) != (asked.start_ms, asked.end_ms):
            notes.append(f"The range {widened} at its edge have expired.")
        tiers_ms = [ms for ms in query.dataset.tiers_ms if (query.step_ms or 0) % ms == 0]
        spans = pairwise(sorted({query.start_ms, *query.window_starts_ms, query.end_ms}))
        coverage = cover(spans, periods, tiers_ms, grouping.name, self._now_ms)
        if coverage.lacking and query.whole_wait:
            notes.append(
                f"Events before {format_time(coverage.lacking[-1].end_ms)} are left out: "
                "their raw events have expired, and their rollups do not hold the whole wait."
            )
        return Plan(query, coverage, grouping, large=True, notes=tuple(notes))

    def _aligned(self, query: Query, expired: set[int]) -> Query:
        """Where raw rows have expired, only whole hours can be told apart."""

        def is_expired(time_ms: int) -> bool:
            return time_ms - time_ms % DAY_MS in expired

        end_ms, step_ms = query.end_ms, query.step_ms
        starts_ms = [
            ms - ms % HOUR_MS if is_expired(ms) else ms for ms in query.window_starts_ms or [query.start_ms]
        ]
        # A window that starts inside a minute reads that minute raw, which is most of a busy site's cost.
        if query.window_starts_ms and not self._is_small(replace(query, start_ms=end_ms - _BUSY_SPAN_MS)):
            starts_ms = [_nearest_minute(ms) if end_ms - ms >= _BUSY_SPAN_MS else ms for ms in starts_ms]
        return replace(
            query,
            start_ms=min(starts_ms),
            end_ms=end_ms + -end_ms % HOUR_MS if is_expired(end_ms) else end_ms,
            step_ms=step_ms + -step_ms % HOUR_MS if step_ms and expired else step_ms,
            window_starts_ms=tuple(starts_ms) if query.window_starts_ms else (),
        )

    def _is_small(self, query: Query) -> bool:
        return self.count(query) <= self.settings.limits.exact_events

    def _read_once(self, sql: str, parameters: Parameters) -> Sequence[Row]:
        key = repr((sql, parameters))
        if key not in self._answers:
            self._answers[key] = self.store.query(sql, parameters)
        return self._answers[key]


def _damage_notes(periods: Sequence[Period], rows: str) -> list[str]:
    days = ", ".join(format_time(period.start_ms)[:10] for period in periods if period.damage)
    return [f"Figures may be short: some {rows} of {days} were lost to damage in the store."] if days else []


def _nearest_minute(time_ms: int) -> int:
    return (time_ms + MINUTE_MS // 2) // MINUTE_MS * MINUTE_MS
