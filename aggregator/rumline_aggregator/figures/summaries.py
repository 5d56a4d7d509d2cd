"""Answering "how fast were these events?", exactly where that is cheap and from rollups where it is not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rumline_aggregator.figures.buckets import is_edge
from rumline_aggregator.figures.coverage import Coverage, cover, expired_days
from rumline_aggregator.figures.folding import STAGE, STAGES_PER_APP, crowded
from rumline_aggregator.figures.groups import Summary
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.source import PARTS, Source
from rumline_aggregator.figures.statement import group_of, rows_by_key, summary_sql
from rumline_aggregator.figures.thresholds import threshold_sql
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, Clock, format_time, now_ms
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.dimensions import AUDIENCES, OTHER
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.periods import TIERS_MS, read_periods

TIME = "time_ms"  # the key of a series' points
WINDOW = "window"  # the key of a trailing window, which is its place among the plan's starts
MOST_GROUPS = 1000
MOST_STAGES = 64
BUSY_SPAN_MS = 5 * MINUTE_MS

_OPEN_ENDED = ("name", "release", "country")


@dataclass(frozen=True)
class Plan:
    """Where a range's events are to be read. Questions about the same apps and range can share one."""

    coverage: Coverage
    step_ms: int | None = None
    notes: tuple[str, ...] = ()
    starts_ms: tuple[int, ...] = ()  # of windows that all run to the end


class Summaries:
    def __init__(self, store: Store, settings: Settings, clock: Clock = now_ms) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock

    def plan(self, selection: Selection, *, step_ms: int | None = None, only_raw: bool = False) -> Plan:
        start_ms, end_ms = selection.start_ms, selection.end_ms
        periods = read_periods(self._store, start_ms, end_ms)
        expired = expired_days(periods)
        if only_raw:
            gone = f"Events before {format_time(max(expired, default=0) + DAY_MS)} are left out: "
            notes = [gone + "this question needs raw events, and theirs have expired."] if expired else []
            return Plan(Coverage.all_raw(start_ms, end_ms), step_ms, tuple(notes))
        if not expired and self._is_small(selection):
            return Plan(Coverage.all_raw(start_ms, end_ms), step_ms)
        notes = []
        if expired and step_ms and step_ms % HOUR_MS:
            step_ms += -step_ms % HOUR_MS
            notes.append(
                "The step was widened to whole hours, because raw events in this range have expired."
            )
        tiers_ms = [tier_ms for tier_ms in TIERS_MS if not step_ms or step_ms % tier_ms == 0]
        coverage = cover(start_ms, end_ms, periods, tiers_ms, self._clock())
        if (coverage.start_ms, coverage.end_ms) != (start_ms, end_ms):
            notes.append("The range was widened to whole hours, because raw events at its edge have expired.")
        return Plan(coverage, step_ms, tuple(notes))

    def plan_windows(self, selection: Selection, starts_ms: Sequence[int]) -> Plan:
        """For several windows that end with the selection, so that their events are read only once."""
        selection = replace(selection, start_ms=min(starts_ms))
        periods = read_periods(self._store, selection.start_ms, selection.end_ms)
        expired = expired_days(periods)
        if not expired and self._is_small(selection):
            return Plan(Coverage.all_raw(selection.start_ms, selection.end_ms), starts_ms=tuple(starts_ms))
        starts_ms = [ms - ms % HOUR_MS if ms - ms % DAY_MS in expired else ms for ms in starts_ms]
        # A window that starts inside a minute reads that minute raw, which is most of a busy site's cost.
        if not self._is_small(replace(selection, start_ms=selection.end_ms - BUSY_SPAN_MS)):
            starts_ms = [_on_minute(ms) if selection.end_ms - ms >= BUSY_SPAN_MS else ms for ms in starts_ms]
        coverage = Coverage(min(starts_ms), min(starts_ms))
        for since_ms, until_ms in pairwise(sorted({*starts_ms, selection.end_ms})):
            coverage.extend(cover(since_ms, until_ms, periods, TIERS_MS, self._clock()))
        return Plan(coverage, starts_ms=tuple(starts_ms))

    def summarise(
        self,
        selection: Selection,
        by: Sequence[str] = (),
        *,
        t_ms: float | None = None,
        step_ms: int | None = None,
        most_stages: int = MOST_STAGES,
        most: Mapping[str, int] | None = None,
        exact: bool = False,
        plan: Plan | None = None,
    ) -> Summary:
        """Groups come busiest first, or with `step_ms` in order of time.

        `by` holds "app" and columns of a selection. `most` limits how many of a column's values an app
        keeps apart. `most_stages=0` leaves out stages and network phases, which are most of the work.
        """
        settings = self._settings
        audiences = tuple(name for name in AUDIENCES if name in by or name in selection.filters)
        plan = plan or self.plan(selection, step_ms=step_ms, only_raw=exact or len(audiences) > 1)
        rolled = bool(plan.coverage.rollups)
        only_sums = rolled and bool(audiences)
        keys, slot = {column: column for column in by}, "0"
        if plan.step_ms:
            keys[TIME], slot = f"time_ms - time_ms % {plan.step_ms:d}", f"{{0}} - {{0}} % {plan.step_ms:d}"
        elif starts := list(plan.starts_ms):
            keys[WINDOW] = (
                f"arrayJoin(arrayFilter((at, ms) -> time_ms >= ms, range({len(starts)}), {starts}))"
            )
            slot = f"roundDown({{0}}, {sorted(set(starts))})"
        by_name = any(app.names for app in settings.apps.values())
        columns = dict.fromkeys(["kind", *(["name"] if by_name else []), *by])
        columns.pop("app", None)
        source = Source(selection, plan.coverage, tuple(columns), slot, ("total",) if only_sums else PARTS)
        limits = {column: (most or {}).get(column, MOST_GROUPS) for column in by if column in _OPEN_ENDED}
        limits = crowded(self._store, source, limits | ({STAGE: STAGES_PER_APP} if most_stages else {}))

        bind = Bindings()
        threshold = threshold_sql(settings, bind) if t_ms is None else bind(t_ms, "Float64")
        sql = summary_sql(settings, source, list(keys.values()), threshold, limits, most_stages > 0, bind)
        grouped = rows_by_key(self._store.query(sql, bind.values))
        groups = [
            group_of(dict(zip(keys, key, strict=True)), rows, settings.bands_ms, most_stages, only_sums)
            for key, rows in sorted(grouped.items())
        ]
        groups.sort(key=lambda group: (group.key.get(TIME, 0), -group.events))

        notes = list(plan.notes)
        if rolled and not plan.starts_ms:  # windows are for metrics, which have no place for notes
            used_ms = {t for rows in grouped.values() for row in rows for t in row.thresholds_ms}
            notes += self._rollup_notes(source, by, used_ms, most_stages > 0)
        coverage = plan.coverage
        return Summary(coverage.start_ms, coverage.end_ms, groups, rolled, tuple(notes), plan.step_ms)

    def _is_small(self, selection: Selection) -> bool:
        """Filters are left out of the count, because they spare the engine no reading."""
        most = self._settings.limits.exact_events
        bind = Bindings()
        apps = replace(selection, filters={}).matches(bind)
        sql = (
            f"SELECT count() FROM (SELECT 1 FROM events WHERE {apps} AND {selection.during} LIMIT {most + 1})"
        )
        return bool(self._store.query(sql, bind.values)[0][0] <= most)

    def _rollup_notes(
        self, source: Source, by: Sequence[str], thresholds_ms: set[float], with_stages: bool
    ) -> list[str]:
        notes = ["This comes from rollups: a percentile over 1,000 ms may be up to 1% too high."]
        edges_ms = {
            "APDEX may be a little too low": [
                t * factor for t in thresholds_ms for factor in (1, TOLERATING_FACTOR)
            ],
            "Band counts are approximate": self._settings.bands_ms,
            "The count of slow events may be a little too high": [self._settings.slow_ms],
        }
        for figure, edges in edges_ms.items():
            if odd := [edge for edge in edges if not is_edge(edge)]:
                notes.append(f"{figure}: {min(odd):g} ms has more than three significant digits.")
        if source.dimension and with_stages:
            notes.append("Rollups by browser, device or country hold no percentiles of stages or phases.")
        for column in ("name", "release"):
            if (column in by or column in source.selection.filters) and self._was_folded(source, column):
                notes.append(
                    f"Some periods had too many {column}s, so events of rare ones are counted under {OTHER}."
                )
        return notes

    def _was_folded(self, source: Source, column: str) -> bool:
        bind = Bindings()
        folded = Source(replace(source.selection, filters={column: (OTHER,)}), source.coverage)
        return bool(self._store.query(f"SELECT 1 FROM {folded.rollup_rows(bind)} LIMIT 1", bind.values))


def _on_minute(time_ms: int) -> int:
    return (time_ms + MINUTE_MS // 2) // MINUTE_MS * MINUTE_MS
