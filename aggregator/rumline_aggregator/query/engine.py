"""Answering a query: how fast were these events, and how good were these vitals?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from rumline_aggregator.query.buckets import is_edge
from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.layouts import PARTS
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import MAX_GROUPS, TIME, Query
from rumline_aggregator.query.results import AnyGroup, Group, Summary, VitalGroup
from rumline_aggregator.query.sampling import plan_rare_groups, sample_note
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.thresholds import threshold_columns
from rumline_aggregator.query.timings import estimated_group, group_of, read_rows
from rumline_aggregator.query.top_n import STAGE, STAGES_PER_APP, TopN
from rumline_aggregator.query.vitals import Levels, read_vital_groups
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.dimensions import OTHER

MAX_STAGES = 64


class Engine(Planner):
    def timings(
        self, query: Query, *, t_ms: float | None = None, max_stages: int = MAX_STAGES
    ) -> Summary[Group]:
        """`max_stages=0` leaves out stages and network phases, which are most of the work.

        The whole wait never has them: they are those of the same query without it.
        """
        plan = self.plan(query)
        read = partial(self._read_timings, t_ms=t_ms, max_stages=0 if query.whole_wait else max_stages)
        return _in_order(self._with_rare_groups(plan, read(plan), [query.group_by], read))

    def vitals(self, query: Query, levels: Levels | None = None) -> Summary[VitalGroup]:
        """Each of `levels` replaces the query's grouping. One reading serves all, so their counts agree."""
        levels = levels or [query.group_by]
        query = query.by(*dict.fromkeys(name for level in levels for name in level))
        if not self.periods(query):
            return Summary(query, [])
        plan = self.plan(query)
        return _in_order(
            self._with_rare_groups(plan, self._read_vitals(plan, levels), levels, self._read_vitals)
        )

    def _read_timings(self, plan: Plan, t_ms: float | None, max_stages: int) -> Summary[Group]:
        settings, rolled = self.settings, plan.reads_rollups
        only_sums = plan.sampled or bool(rolled and plan.grouping and "stage" not in plan.grouping.bucketed)
        needed = threshold_columns(settings, plan.query.apps) if t_ms is None else ("kind",)
        if plan.grouping and not max_stages:
            wanted = {*needed, *plan.query.dimensions}
            plan = replace(plan, app_wide=wanted <= plan.grouping.app_wide.columns.keys())
        histograms = Histograms(plan, _dimensions(plan.query, *needed), ("total",) if only_sums else PARTS)
        top = self._top_n(histograms, {STAGE: STAGES_PER_APP} if max_stages else {})
        grouped = read_rows(self.store, settings, top, t_ms, max_stages > 0)
        groups = []
        for key, rows in grouped:
            group = group_of(key, rows, settings.bands_ms, max_stages, only_sums)
            groups.append(estimated_group(group, rows, plan.weight) if plan.sampled else group)

        notes = list(plan.notes)
        if rolled and not plan.query.window_starts_ms:  # windows are for metrics, which have no notes
            thresholds_ms = {t for _, rows in grouped for row in rows for t in row.thresholds_ms}
            notes += self._rounding_notes(thresholds_ms)
            notes += self._overflow_notes(plan)
        if only_sums and max_stages:
            source = "A sample gives" if plan.sampled else "Rollups by audience hold"
            notes.append(f"{source} no percentiles of stages or phases.")
        return Summary(plan.query, groups, rolled or plan.sampled, tuple(notes), plan.sampled)

    def _read_vitals(self, plan: Plan, levels: Levels | None = None) -> Summary[VitalGroup]:
        # Rounding also bounds the memory: the percentile keeps a count for each distinct value.
        histograms = Histograms(plan, _dimensions(plan.query), rounded=plan.large)
        groups = read_vital_groups(
            self.store, self._top_n(histograms, {}).exceeded(self.store), levels or [plan.query.group_by]
        )
        notes = list(plan.notes)
        if plan.large:
            exact = "" if plan.sampled else " Counts, shares and ratings are exact."
            notes.append(f"A p75 of vitals may be up to 1% too high.{exact}")
        notes += self._overflow_notes(plan)
        return Summary(plan.query, groups, plan.large or plan.sampled, tuple(notes), plan.sampled)

    def _with_rare_groups(
        self,
        plan: Plan,
        summary: Summary[AnyGroup],
        levels: Levels,
        read: Callable[[Plan], Summary[AnyGroup]],
    ) -> Summary[AnyGroup]:
        """The groups that a sample has missed or barely met are read from raw rows."""
        if not plan.sampled:
            return summary
        groups = {tuple(group.key.items()): group for group in summary.groups}
        complete = True
        for level in dict.fromkeys(tuple(level) for level in levels if level or plan.query.step_ms):
            seen = [(group.key, _rows(group) // plan.weight) for group in summary.by(*level)]
            # Beyond a limit, a rare value belongs to (other).
            folded = any(OTHER in key.values() for key, _ in seen)
            if folded or plan.query.window_starts_ms or not plan.query.rare_groups:
                complete = False
            elif rare := plan_rare_groups(self.store, replace(plan, query=plan.query.by(*level)), seen):
                groups |= {tuple(group.key.items()): group for group in read(rare).groups}
        note = sample_note(plan, complete=complete)
        return replace(summary, groups=list(groups.values()), notes=(note, *summary.notes))

    def _top_n(self, histograms: Histograms, other_limits: dict[str, int]) -> TopN:
        query = histograms.plan.query
        open_ended = [name for name in _dimensions(query) if query.dataset.dimension(name).values is None]
        limits = {name: query.limits.get(name, MAX_GROUPS) for name in open_ended}
        return TopN(histograms, limits | other_limits)

    def _rounding_notes(self, thresholds_ms: set[float]) -> Iterator[str]:
        yield "This comes from rollups: a percentile over 1,000 ms may be up to 1% too high."
        edges_ms = {
            "APDEX may be a little too low": [t * n for t in thresholds_ms for n in (1, TOLERATING_FACTOR)],
            "Band counts are approximate": self.settings.bands_ms,
            "The count of slow events may be a little too high": [self.settings.slow_ms],
        }
        for figure, edges in edges_ms.items():
            if odd := [edge for edge in edges if not is_edge(edge)]:
                yield f"{figure}: {min(odd):g} ms has more than three significant digits."

    def _overflow_notes(self, plan: Plan) -> Iterator[str]:
        for name in ("name", "release"):
            if plan.coverage.rollups and name in plan.query.dimensions:
                others, bind = replace(plan, query=replace(plan.query, filters={name: (OTHER,)})), Bindings()
                found = " UNION ALL ".join(
                    f"(SELECT 1 FROM {rows} LIMIT 1)" for _, rows in others.rollup_rows(bind)
                )
                if self.store.query(found, bind.values):
                    rare = f"{plan.query.dataset.table} of rare ones"
                    yield f"Some periods had too many {name}s, so {rare} are counted under {OTHER}."


def _in_order(summary: Summary[AnyGroup]) -> Summary[AnyGroup]:
    return replace(
        summary, groups=sorted(summary.groups, key=lambda group: (group.key.get(TIME, 0), -_rows(group)))
    )


def _rows(group: Group | VitalGroup) -> int:
    return group.events if isinstance(group, Group) else group.samples


def _dimensions(query: Query, *others: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys([*others, *query.group_by]) if name != "app")
