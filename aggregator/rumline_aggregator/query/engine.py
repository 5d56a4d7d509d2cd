"""Answering a query: how fast were these events, and how good were these vitals?"""

from collections.abc import Iterator
from dataclasses import replace

from rumline_aggregator.query.buckets import is_edge
from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.layouts import PARTS
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import MAX_GROUPS, TIME, Query
from rumline_aggregator.query.results import Group, Summary, VitalGroup
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.timings import group_of, read_rows
from rumline_aggregator.query.top_n import STAGE, STAGES_PER_APP, TopN
from rumline_aggregator.query.vitals import Levels, read_vital_groups
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.dimensions import OTHER

MAX_STAGES = 64


class Engine(Planner):
    def timings(
        self, query: Query, *, t_ms: float | None = None, max_stages: int = MAX_STAGES
    ) -> Summary[Group]:
        """`max_stages=0` leaves out stages and network phases, which are most of the work."""
        settings, plan = self.settings, self.plan(query)
        rolled = bool(plan.coverage.rollups)
        bucketed = plan.grouping.bucketed if rolled and plan.grouping else PARTS
        # T depends on these.
        needed = ("kind", "name") if any(app.names for app in settings.apps.values()) else ("kind",)
        histograms = Histograms(plan, _dimensions(query, *needed), bucketed)
        top = self._top_n(histograms, {STAGE: STAGES_PER_APP} if max_stages else {})
        grouped = read_rows(self.store, settings, top, t_ms, max_stages > 0)
        only_sums = "stage" not in bucketed
        groups = [group_of(key, rows, settings.bands_ms, max_stages, only_sums) for key, rows in grouped]
        groups.sort(key=lambda group: (group.key.get(TIME, 0), -group.events))

        notes = list(plan.notes)
        if rolled and not query.window_starts_ms:  # windows are for metrics, which have no place for notes
            notes += self._rounding_notes(
                {t for _, rows in grouped for row in rows for t in row.thresholds_ms}
            )
            if only_sums and max_stages:
                notes.append("Rollups by audience hold no percentiles of stages or phases.")
            notes += self._overflow_notes(plan)
        return Summary(plan.query, groups, rolled, tuple(notes))

    def vitals(self, query: Query, levels: Levels | None = None) -> Summary[VitalGroup]:
        """Each of `levels` replaces the query's grouping. One reading serves all, so their counts agree."""
        levels = levels or [query.group_by]
        query = query.by(*dict.fromkeys(name for level in levels for name in level))
        if not self.periods(query):
            return Summary(query, [])
        plan = self.plan(query)
        # Rounding also bounds the memory: the percentile keeps a count for each distinct value.
        histograms = Histograms(plan, _dimensions(query), rounded=plan.large)
        groups = read_vital_groups(self.store, self._top_n(histograms, {}), levels)
        groups.sort(key=lambda group: (group.key.get(TIME, 0), -group.samples))
        notes = list(plan.notes)
        if plan.large:
            notes.append("A p75 of vitals may be up to 1% too high. Counts, shares and ratings are exact.")
        notes += self._overflow_notes(plan)
        return Summary(plan.query, groups, plan.large, tuple(notes))

    def _top_n(self, histograms: Histograms, other_limits: dict[str, int]) -> TopN:
        query = histograms.plan.query
        open_ended = [name for name in _dimensions(query) if query.dataset.dimensions[name].values is None]
        limits = {name: query.limits.get(name, MAX_GROUPS) for name in open_ended}
        return TopN(histograms, limits | other_limits).exceeded(self.store)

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
                if self.store.query(f"SELECT 1 FROM {others.rollup_rows(bind)} LIMIT 1", bind.values):
                    rare = f"{plan.query.dataset.table} of rare ones"
                    yield f"Some periods had too many {name}s, so {rare} are counted under {OTHER}."


def _dimensions(query: Query, *others: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys([*others, *query.group_by]) if name != "app")
