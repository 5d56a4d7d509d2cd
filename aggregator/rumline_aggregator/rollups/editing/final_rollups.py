"""The rollups that cannot be made again, since their raw rows are gone: they are edited where they lie."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from rumline_aggregator.query.layouts import LAYOUTS, Grouping
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_core.clock import DAY_MS, HOUR_MS, format_time
from rumline_core.model.datasets import Dataset
from rumline_core.model.dimensions import OTHER
from rumline_core.store import Store
from rumline_core.store.mutations import delete_rows
from rumline_core.store.periods import NARROWED, Period, read_periods, write_periods
from rumline_core.store.tables import stored_tables

_SUMMED = {
    "events": "sum(events)",
    "sum_ms": "sum(sum_ms)",
    "buckets": "sumMap(buckets, counts).1",
    "counts": "sumMap(buckets, counts).2",
}
_STAGED = "renamed:"  # before a grouping's name, where no query looks


def among(periods: Iterable[Period]) -> str:
    """The condition that a rollup row is of one of these."""
    keys = sorted((period.tier_ms // 1000 << 32) + period.start_ms // 1000 for period in periods)
    return f"bitShiftLeft(toUInt64(tier), 32) + start IN {keys}" if keys else "0"


class FinalRollups:
    def __init__(self, store: Store, dataset: Dataset, selection: Selection) -> None:
        self._store = store
        self._dataset = dataset
        self._selection = selection
        self._layout = layout = LAYOUTS[dataset]
        self._grouping_column = layout.grouping_column
        start_ms, end_ms = selection.start_ms, selection.end_ms
        # From whole days, since a day that the range cuts is put together from all its hours.
        periods = read_periods(store, start_ms - start_ms % DAY_MS, end_ms + DAY_MS, ledger=dataset.ledger)
        self._final = [period for period in periods if period.final]
        self._overlapping = [p for p in self._final if p.end_ms > start_ms and p.start_ms < end_ms]
        self._within = [p for p in self._overlapping if p.start_ms >= start_ms and p.end_ms <= end_ms]
        needed = {"name"} if selection.pattern else selection.filters.keys()
        self._unknown = sorted(needed - layout.base.columns.keys())
        self._narrowed = [g for g in layout.groupings if not self._unknown and needed <= g.columns.keys()]

    def count(self) -> int:
        """The selected measurements that only these rollups hold."""
        hours = [period for period in self._within if period.tier_ms == HOUR_MS and period.expired]
        return self._count(hours, self._selected(self._narrowed[:1]))

    def limitations(self) -> Iterator[str]:
        """What a deletion would leave behind, as sentences."""
        hours = [period for period in self._overlapping if period.tier_ms == HOUR_MS]
        base, rows = self._layout.base, self._dataset.table
        of_base = f"{self._grouping_column} = '{base.name}'"
        if self._selection.pattern or not self._count(hours, of_base):
            return
        before = f"The raw {rows} before {format_time(hours[-1].end_ms)} are gone"
        if self._unknown:
            yield (
                f"{before}, and their rollups cannot be narrowed by {' or '.join(self._unknown)}, so they "
                "stay as they are. To remove them, delete that range with no such filter."
            )
            return
        for hour in hours:
            if hour not in self._within and self._count([hour], self._selected([base])):
                yield (
                    f"{before}, and the range covers only a part of the hour from "
                    f"{format_time(hour.start_ms)}, so its rollup stays as it is."
                )
        if (others := [g.name for g in self._layout.groupings if g not in self._narrowed]) and self.count():
            yield (
                f"{before}, and their rollups by {', '.join(others)} cannot be narrowed. They hold none of "
                f"the deleted text, but go on counting the deleted {rows}."
            )
        for name in self._selection.filters.keys() & {"name", "release"}:
            if self._count(hours, f"{of_base} AND {name} = '{OTHER}'"):
                yield f"{before}, and those that a rollup counts under the {name} {OTHER} stay."

    def delete(self) -> None:
        """The rows that show what is selected go last, so that a second run finds what the first left."""
        selected, of_app = self._selected(self._narrowed), self._selection.of_app
        found = self._store.query(
            f"SELECT DISTINCT tier, start FROM {self._dataset.rollups} "
            f"WHERE {of_app} AND {among(self._within)} AND {selected}",
            in_background=True,
        )
        if not (periods := [Period(tier_s * 1000, start_s * 1000) for tier_s, start_s in found]):
            return
        deleted = f"({among(periods)} AND {selected})"
        days_ms = {period.start_ms - period.start_ms % DAY_MS for period in periods}
        days = [day for day in self._final if day.tier_ms == DAY_MS and day.start_ms in days_ms]
        if len(self._narrowed) < len(self._layout.groupings):
            marks = (Period(DAY_MS, day.start_ms, groupings=frozenset({NARROWED})) for day in days)
            write_periods(self._store, marks, self._dataset.ledger)
        if self._layout.app_wide:
            self._sum_app_wide([period for period in periods if period.tier_ms >= HOUR_MS], deleted)
        for day in days:
            if day not in self._within:
                self._sum_day(day, deleted)
        self._delete(deleted)

    def stage_renamed(self) -> None:
        """Sum the rows under their new names, out of sight, so that `finish_renaming` counts none twice."""
        changes = {
            "name": self._selection.new_name_sql,
            self._grouping_column: f"concat('{_STAGED}', {self._grouping_column})",
        }
        for month in self._by_month(self._final):
            self._insert_sums(f"{among(month)} AND {self._with_pattern}", changes)

    def finish_renaming(self) -> None:
        staged = f"startsWith({self._grouping_column}, '{_STAGED}')"
        unstaged = {self._grouping_column: f"substring({self._grouping_column}, {len(_STAGED) + 1})"}
        # A row that has the new name already is replaced, since the staged one has its key and version.
        for month in self._by_month(self._final):
            self._insert_sums(f"{among(month)} AND {staged}", unstaged)
        self._delete(f"{staged} OR ({among(self._final)} AND {self._selected(self._narrowed)})")

    @cached_property
    def _columns(self) -> list[str]:
        return stored_tables(self._store)[self._dataset.rollups]

    @property
    def _with_pattern(self) -> str:
        names = [grouping.name for grouping in self._narrowed]
        return f"{self._grouping_column} IN {names} AND {self._selection.has_pattern}"

    def _selected(self, groupings: Iterable[Grouping]) -> str:
        each = (
            f"{self._grouping_column} = '{g.name}' AND {self._selection.matches(g.columns)}"
            for g in groupings
        )
        return f"({' OR '.join(each) or 0})"

    def _sum_app_wide(self, periods: list[Period], deleted: str) -> None:
        names = [grouping.app_wide.name for grouping in self._layout.groupings]
        self._delete(f"{among(periods)} AND {self._grouping_column} IN {names}")
        for grouping in self._layout.groupings:
            summed = {*grouping.columns.values()} - {*grouping.app_wide.columns.values()}
            changes = dict.fromkeys(summed, "''") | {self._grouping_column: f"'{grouping.app_wide.name}'"}
            source = f"{self._grouping_column} = '{grouping.name}'"
            if grouping.whole_wait:
                source += f" OR ({self._grouping_column} = '{self._layout.base.name}' AND kind != 'load')"
            totals = f"({source}) AND part = 'total'"
            self._insert_sums(f"{among(periods)} AND {totals} AND NOT {deleted}", changes)

    def _sum_day(self, day: Period, deleted: str) -> None:
        hours = [p for p in self._final if p.tier_ms == HOUR_MS and day.start_ms <= p.start_ms < day.end_ms]
        changes = {"tier": DAY_MS // 1000, "start": day.start_ms // 1000, "version": day.rolled}
        self._delete(among([day]))
        self._insert_sums(f"{_latest(hours)} AND NOT {deleted}", changes)

    def _insert_sums(self, condition: str, changes: Mapping[str, object]) -> None:
        """Rows that differ only in the columns that are changed become one."""
        table, columns = self._dataset.rollups, self._columns
        values = (f"{changes.get(c, _SUMMED.get(c, c))} AS new_{c}" for c in columns)
        keys = (f"new_{column}" for column in columns if column not in _SUMMED)
        self._store.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM {table} FINAL "
            f"WHERE {self._selection.of_app} AND {condition} GROUP BY {', '.join(keys)} "
            "SETTINGS max_block_size = 4096, insert_deduplicate = 0"
        )

    def _count(self, hours: list[Period], condition: str) -> int:
        if not hours:
            return 0
        totals = " AND part = 'total'" if "part" in self._layout.written else ""
        [(count,)] = self._store.query(
            f"SELECT sum(arraySum(counts)) FROM {self._dataset.rollups} FINAL "
            f"WHERE {self._selection.of_app} AND {_latest(hours)} AND {condition}{totals}",
            in_background=True,
        )
        return int(count)

    def _delete(self, condition: str) -> None:
        delete_rows(self._store, self._dataset.rollups, f"{self._selection.of_app} AND ({condition})")

    @staticmethod
    def _by_month(periods: list[Period]) -> Iterable[list[Period]]:
        """So that one statement sums a bounded number of rows."""
        months: dict[int, list[Period]] = {}
        for period in periods:
            months.setdefault(period.start_ms // (30 * DAY_MS), []).append(period)
        return months.values()


def _latest(hours: list[Period]) -> str:
    """An earlier rollup of an hour may have left rows under keys that the latest does not have."""
    if not hours:
        return "0"
    starts = f"CAST({[hour.start_ms // 1000 for hour in hours]} AS Array(UInt32))"
    versions = f"CAST({[hour.rolled for hour in hours]} AS Array(UInt64))"
    rolled = f"transform(start, {starts}, {versions}, toUInt64(0))"
    return f"tier = 3600 AND start IN {starts} AND version >= {rolled}"
