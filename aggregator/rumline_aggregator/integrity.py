"""Finding damage in the store, rebuilding what can be rebuilt, and saying what cannot."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rumline_aggregator.rollups.audit import audit
from rumline_core.clock import DAY_MS, HOUR_MS, LATEST_MS, format_time
from rumline_core.clock_watch import ClockWatch
from rumline_core.data_dir import make_private
from rumline_core.model.datasets import DATASETS, Dataset
from rumline_core.reports.numbers import counted
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.data_parts import DataPart, Inventory, broken_parts, set_aside_corrupt_parts
from rumline_core.store.deletions import unfinished_deletions
from rumline_core.store.periods import KEPT, Damage, Period, read_periods, write_periods
from rumline_core.store.releases import rebuild_releases

log = logging.getLogger("rumline")

INTERVAL_S = 6 * 3600
_RETRY_S = 10
_RECHECK_DELAY_S = 2
_INVENTORY_INTERVAL_S = 30
_LISTED = 5
# Tables that hold nothing of their own, except the rollups of expired days, which the audit looks after.
_REBUILT = {"releases", "clock", "migrations"} | {
    table for dataset in DATASETS for table in (dataset.ledger, dataset.rollups, dataset.sample)
}


@dataclass(frozen=True)
class DamageFinding:
    message: str
    lost: bool  # or else it was made whole


class Integrity:
    """Make it before the embedded engine starts."""

    def __init__(self, store: Store, settings: Settings, clock: ClockWatch) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock
        tables = [] if store.shared else [name for data in DATASETS for name in (data.table, data.sample)]
        self._inventory = Inventory(settings.data_dir, tables)
        self._missing = list(self._inventory.missing())
        self._seen = (-1, -1)  # the failed reads and the clock's jumps, by the last check
        self._checked_s = self._retry_s = self._recorded_s = -math.inf
        self.parts: list[DataPart] = []
        self.days: dict[Dataset, list[int]] = {}  # that have lost rows, and that nobody has been told of
        self.repairs = 0

    def step(self) -> None:
        """Check at the start, after a failed read or a jump of the clock, and every few hours."""
        now_s, seen = time.monotonic(), (self._store.damaged_reads, self._clock.jumps)
        wanted = seen != self._seen or now_s - self._checked_s >= INTERVAL_S
        if wanted and now_s >= self._retry_s:
            try:
                if not self.check():
                    return
            finally:
                # A check reads the whole store, so one that keeps failing must not run all the time.
                self._retry_s = now_s + max(_RETRY_S, 5 * (time.monotonic() - now_s))
            self._seen, self._checked_s = seen, now_s
        if now_s - self._recorded_s >= _INVENTORY_INTERVAL_S:
            self._recorded_s = now_s
            self.record_parts()

    def record_parts(self) -> None:
        # Until a loss is in the ledger, the old record is the only trace of it.
        if not self._missing:
            self._inventory.record()

    def forget_parts(self) -> None:
        """After a deletion, when parts are gone by right."""
        self._missing = []
        self.record_parts()

    def check(self) -> bool:
        """Say whether it could be done: in the middle of a deletion, a loss cannot be told."""
        if unfinished_deletions(self._store):
            return False
        known, new_parts = self.findings(), []
        if not self._store.shared:
            set_aside_corrupt_parts(self._store)
            new_parts = [part for part in broken_parts(self._store) if part not in self.parts]
        try:
            for dataset in DATASETS:
                self._audit(dataset, new_parts)
                self._mark_lost_parts(dataset, new_parts)
            rebuild_releases(self._store, self._clock.now_ms())
            self.parts, self._missing = self.parts + new_parts, []
        finally:
            for finding in self.findings():
                if finding not in known:
                    log.error("%s", finding.message)
        return True

    def findings(self) -> list[DamageFinding]:
        return [*self._part_findings(), *self._ledger_findings()]

    def acknowledge(self) -> None:
        """Stop reporting what was found. Answers about a day that has lost rows go on saying so."""
        for dataset, days_ms in self.days.items():
            told = [Period(DAY_MS, day_ms, damage=Damage.ACKNOWLEDGED) for day_ms in days_ms]
            write_periods(self._store, told, dataset.ledger)
        for part in self.parts:
            if part.path:
                make_private(kept := self._settings.damaged_dir / part.table)
                part.path.rename(kept / f"{self._clock.now_ms()}-{part.name}")

    def _audit(self, dataset: Dataset, new_parts: Sequence[DataPart]) -> None:
        now_ms = self._clock.now_ms()
        oldest_raw_ms = self._clock.passed_ms() - self._settings.raw_days * DAY_MS
        rollups_lost = any(part.table == dataset.rollups for part in new_parts)
        changes = audit(self._store, dataset, now_ms, oldest_raw_ms, rollups_lost)
        if changes and not new_parts:
            time.sleep(_RECHECK_DELAY_S)
            changes &= audit(self._store, dataset, now_ms, oldest_raw_ms, rollups_lost)
        write_periods(self._store, changes, dataset.ledger)
        self.repairs += sum(not change.damage and KEPT not in change.groupings for change in changes)

    def _mark_lost_parts(self, dataset: Dataset, broken: Sequence[DataPart]) -> None:
        """A day that has lost raw rows is marked, and one that has lost some of its sample is redone."""
        ledger = read_periods(self._store, 0, LATEST_MS, ledger=dataset.ledger)
        # Retention drops parts too.
        expired = {period.start_ms for period in ledger if period.expired and period.tier_ms == DAY_MS}
        daily = [part for part in (*broken, *self._missing) if part.table in (dataset.table, dataset.sample)]
        lost = [part for part in daily if part.day_ms not in expired]
        self.parts += [part for part in lost if part in self._missing and part not in self.parts]

        short = {part.day_ms for part in lost if part.table == dataset.table}
        unsampled = {part.day_ms for part in lost if part.table == dataset.sample}
        changes = [Period(DAY_MS, day_ms, damage=Damage.FOUND) for day_ms in short]
        for period in ledger:
            if period.tier_ms == HOUR_MS and period.start_ms // DAY_MS * DAY_MS in unsampled:
                changes.append(Period(HOUR_MS, period.start_ms, arrivals=1))
        write_periods(self._store, changes, dataset.ledger)
        self.days[dataset] = sorted(short | {day.start_ms for day in ledger if day.damage == Damage.FOUND})

    def _part_findings(self) -> Iterator[DamageFinding]:
        for table in dict.fromkeys(part.table for part in self.parts):
            parts = [
                f"{p.name} ({'broken' if p.path else 'missing'})" for p in self.parts if p.table == table
            ]
            lost = table not in _REBUILT
            outcome = "What could not be read is lost" if lost else "The table is rebuilt from the others"
            yield DamageFinding(f"The table {table} has damaged parts: {_listed(parts)}. {outcome}.", lost)

    def _ledger_findings(self) -> Iterator[DamageFinding]:
        for dataset, days_ms in self.days.items():
            if days_ms:
                days = _listed([format_time(day_ms)[:10] for day_ms in days_ms])
                yield DamageFinding(
                    f"Some {dataset.table} of {days} are lost, so figures may be short.", lost=True
                )
        if self.repairs:
            periods = counted(self.repairs, "period")
            yield DamageFinding(
                f"The ledger or rollups of {periods} were wrong, and are rebuilt.", lost=False
            )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _LISTED
    return ", ".join(names[:_LISTED]) + (f" and {more} more" if more > 0 else "")
