"""Answering "how good were these vitals?", exactly where that is cheap and from rollups where it is not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rumline_aggregator.figures.coverage import Coverage, cover, expired_days
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.summaries import MOST_GROUPS, TIME
from rumline_aggregator.figures.vital_source import VitalSource, split_for
from rumline_core.clock import DAY_MS, HOUR_MS, Clock, format_time, now_ms
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.dimensions import OTHER
from rumline_core.model.vitals import CORE_VITALS, PERCENTILE, RATINGS, VITALS, Vital
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.periods import VITAL_LEDGER, Period, read_periods
from rumline_core.store.vitals import VITAL_TIERS_MS

Levels = Sequence[Sequence[str]]

_OPEN_ENDED = ("name", "release", "country")
_METRICS = list(VITALS)
_GOOD_UPTO = [vital.to_millionths(vital.good_upto) for vital in VITALS.values()]
_POOR_ABOVE = [vital.to_millionths(vital.poor_above) for vital in VITALS.values()]
# Of each histogram: how many of its values are good, and how many are not poor.
_WITHIN = ", ".join(
    f"transform(metric, {_METRICS}, {edges}, 0) AS {name}_edge, "
    f"arraySum((amount, n) -> n * (amount <= {name}_edge), buckets, counts) AS {name}"
    for name, edges in (("good", _GOOD_UPTO), ("not_poor", _POOR_ABOVE))
)
# Three quarters is exact in floating point, so this is the nearest rank.
_FIGURES = (
    f"quantileExactWeightedArray({PERCENTILE / 100})(buckets, counts), "
    "sum(good), sum(not_poor), sum(arraySum(counts))"
)


@dataclass(frozen=True)
class VitalFigures:
    vital: Vital
    p75: float  # in the vital's unit
    counts: Mapping[str, int]  # by rating

    @property
    def count(self) -> int:
        return sum(self.counts.values())

    @property
    def shares(self) -> dict[str, float]:
        return {rating: count / self.count for rating, count in self.counts.items()}

    @property
    def rating(self) -> str:
        return self.vital.rating(self.p75)

    @property
    def small_sample(self) -> bool:
        return self.count < SMALL_SAMPLE


@dataclass(frozen=True)
class VitalGroup:
    key: Mapping[str, Any]
    vitals: Mapping[str, VitalFigures]  # by metric; one with no samples is absent

    @property
    def samples(self) -> int:
        return sum(figures.count for figures in self.vitals.values())

    @property
    def not_good(self) -> int:
        """How many samples of the Core Web Vitals fell short."""
        core = (figures for metric, figures in self.vitals.items() if metric in CORE_VITALS)
        return sum(figures.count - figures.counts["good"] for figures in core)


@dataclass(frozen=True)
class VitalSummary:
    start_ms: int
    end_ms: int
    groups: Sequence[VitalGroup]
    approximate: bool = False
    notes: tuple[str, ...] = ()
    step_ms: int | None = None

    def by(self, *columns: str) -> list[VitalGroup]:
        """The groups of one level."""
        return [group for group in self.groups if group.key.keys() - {TIME} == set(columns)]


class Vitals:
    def __init__(self, store: Store, settings: Settings, clock: Clock = now_ms) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock

    def summarise(
        self,
        selection: Selection,
        levels: Levels = ((),),
        *,
        step_ms: int | None = None,
        most: Mapping[str, int] | None = None,
        exact: bool = False,
    ) -> VitalSummary:
        """Groups come busiest first, or with `step_ms` in order of time.

        A level is the columns to group by, of "app" and VITAL_COLUMNS. All levels come from one reading, so
        their counts agree. `most` limits how many of a column's values an app keeps apart.
        """
        start_ms, end_ms = selection.start_ms, selection.end_ms
        periods = read_periods(self._store, start_ms, end_ms, ledger=VITAL_LEDGER)
        if not periods:
            return VitalSummary(start_ms, end_ms, [], step_ms=step_ms)
        expired = expired_days(periods)
        columns = {*selection.filters, *(column for level in levels for column in level)}
        split = None if exact else split_for(columns)
        approximate = bool(expired and split) or not (exact or self._is_small(selection))
        coverage = Coverage.all_raw(start_ms, end_ms)
        notes: list[str] = []
        if approximate and split:
            step_ms, coverage, notes = self._from_rollups(selection, periods, step_ms)
        elif expired:
            notes.append(
                f"Vitals before {format_time(max(expired) + DAY_MS)} are left out: "
                "this question needs raw vitals, and theirs have expired."
            )
        # Rounding also bounds the memory: the percentile keeps a count for each distinct value.
        source = VitalSource(selection, coverage, split, rounded=approximate)
        groups = self._groups(source, levels, step_ms, most or {})
        if approximate:
            notes.append("A p75 of vitals may be up to 1% too high. Counts, shares and ratings are exact.")
        notes += [
            f"Some periods had too many {column}s, so vitals of rare ones are counted under {OTHER}."
            for column in ("name", "release")
            if coverage.rollups and column in columns and self._was_folded(source, column)
        ]
        return VitalSummary(coverage.start_ms, coverage.end_ms, groups, approximate, tuple(notes), step_ms)

    def _from_rollups(
        self, selection: Selection, periods: Sequence[Period], step_ms: int | None
    ) -> tuple[int | None, Coverage, list[str]]:
        notes = []
        if step_ms and step_ms % HOUR_MS and expired_days(periods):
            step_ms += -step_ms % HOUR_MS
            notes.append(
                "The step was widened to whole hours, because raw vitals in this range have expired."
            )
        tiers_ms = [tier_ms for tier_ms in VITAL_TIERS_MS if not step_ms or step_ms % tier_ms == 0]
        coverage = cover(selection.start_ms, selection.end_ms, periods, tiers_ms, self._clock())
        if (coverage.start_ms, coverage.end_ms) != (selection.start_ms, selection.end_ms):
            notes.append("The range was widened to whole hours, because raw vitals at its edge have expired.")
        return step_ms, coverage, notes

    def _groups(
        self, source: VitalSource, levels: Levels, step_ms: int | None, most: Mapping[str, int]
    ) -> list[VitalGroup]:
        bind = Bindings()
        columns = dict.fromkeys(column for level in levels for column in level)
        limits = {column: most.get(column, MOST_GROUPS) for column in columns if column in _OPEN_ENDED}
        limits = source.crowded(self._store, limits)
        keys = {column: source.folded(column, limits.get(column), bind) for column in columns}
        if step_ms:
            keys[TIME] = f"time_ms - time_ms % {step_ms:d}"
            levels = [(*level, TIME) for level in levels]
        named = "".join(f"{key} AS its_{column}, " for column, key in keys.items())
        sets = dict.fromkeys(f"({''.join(f'its_{column}, ' for column in level)}metric)" for level in levels)
        rows = self._store.query(
            f"""
            SELECT {"".join(f"its_{column}, " for column in keys)}metric, {_FIGURES}
            FROM (SELECT {named}metric, buckets, counts, {_WITHIN} FROM {source.sql(bind)})
            GROUP BY GROUPING SETS ({", ".join(sets)})
            """,
            bind.values,
        )
        found: dict[tuple[Any, ...], dict[str, VitalFigures]] = defaultdict(dict)
        for *key, metric, p75, good, not_poor, count in rows:
            if vital := VITALS.get(metric):  # a newer collector may know more metrics
                counts = dict(zip(RATINGS, (good, not_poor - good, count - not_poor), strict=True))
                found[tuple(key)][metric] = VitalFigures(vital, vital.from_millionths(p75), counts)
        groups = [
            VitalGroup(
                # A column that is not of the group's level comes back empty, which no stored label is.
                {column: value for column, value in zip(keys, key, strict=True) if value != ""},
                {metric: figures[metric] for metric in VITALS if metric in figures},
            )
            for key, figures in sorted(found.items())
        ]
        return sorted(groups, key=lambda group: (group.key.get(TIME, 0), -group.samples))

    def _is_small(self, selection: Selection) -> bool:
        """Filters are left out of the count, because they spare the engine no reading."""
        most = self._settings.limits.exact_events
        bind = Bindings()
        apps = replace(selection, filters={}).matches(bind)
        sql = (
            f"SELECT count() FROM (SELECT 1 FROM vitals WHERE {apps} AND {selection.during} LIMIT {most + 1})"
        )
        return bool(self._store.query(sql, bind.values)[0][0] <= most)

    def _was_folded(self, source: VitalSource, column: str) -> bool:
        bind = Bindings()
        folded = replace(source, selection=replace(source.selection, filters={column: (OTHER,)}))
        return bool(self._store.query(f"SELECT 1 FROM {folded.rollup_rows(bind)} LIMIT 1", bind.values))
