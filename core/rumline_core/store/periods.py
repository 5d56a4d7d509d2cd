"""The ledger of periods, which says whose rollups are current.

A writer adds one to a period's `arrivals` after its rows are stored. A rollup reads `arrivals` before it
reads the rows, and records that number as `rolled` when it is complete. Whoever is killed at whatever
point, a period whose two numbers agree has every acknowledged row in its rollup. No clock is compared.
"""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum

from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.model.datasets import TIMINGS, Dataset
from rumline_core.store.store import Store

# Minutes serve the trailing windows, the longest of which is six hours by default.
MINUTES_KEPT_MS = 8 * HOUR_MS
# An event that was older than this when it arrived is late, which the column `straggler` records. Late events
# stay out of the minute rollups and are read beside them, or a steady trickle of them would keep every recent
# minute out of date.
LATE_AGE_MS = 10_000

# Among a period's groupings: its raw rows have lost some of what its rollup holds, so that rollup is final.
KEPT = "kept"
# Among a day's groupings: a deletion could reach only some of them, so their counts differ.
NARROWED = "narrowed"

Arrival = tuple[int, bool]  # when a stored row is, to its finest tier or better, and if it is late

_COLUMNS = {
    "tier": "UInt32",
    "start": "UInt32",
    "arrivals": "UInt64",
    "rolled": "UInt64",
    "closed": "UInt8",
    "expired": "UInt8",
    "nonce": "UInt32",
    "groupings": "Array(String)",
    "damage": "UInt8",
}


class Damage(IntEnum):
    """Whether a day has lost rows."""

    NONE = 0
    FOUND = 1
    ACKNOWLEDGED = 2


@dataclass(frozen=True)
class Period:
    tier_ms: int
    start_ms: int
    arrivals: int = 0
    rolled: int = 0
    closed: bool = False  # it is past retention and takes no more events
    expired: bool = False  # its raw events are gone, so its rollup is final
    groupings: frozenset[str] = frozenset()  # that its rollup holds
    damage: Damage = Damage.NONE

    @property
    def end_ms(self) -> int:
        return self.start_ms + self.tier_ms

    @property
    def final(self) -> bool:
        """Its rollup is the only whole record of it, and is never made again."""
        return self.expired or KEPT in self.groupings

    @property
    def current(self) -> bool:
        return self.final or 0 < self.arrivals <= self.rolled

    def holds(self, grouping: str) -> bool:
        return self.current and grouping in self.groupings


def read_periods(
    store: Store,
    start_ms: int,
    end_ms: int,
    *,
    minutes_from_ms: int = 0,
    only_outdated: bool = False,
    groupings: Collection[str] = (),
    ledger: str = TIMINGS.ledger,
) -> list[Period]:
    """The periods that overlap a range and have had events, oldest first.

    Minutes that begin before `minutes_from_ms` are left out. An hour or a day whose rollup lacks one of
    `groupings` is outdated too.
    """
    outdated = (
        "HAVING (arrived > seen OR tier > 60 AND NOT hasAll(held, {groupings:Array(String)})) "
        f"AND NOT gone AND NOT has(held, '{KEPT}')"
    )
    rows = store.query(
        f"""
        SELECT tier, start, sum(arrivals) AS arrived, max(rolled) AS seen, max(closed), max(expired) AS gone,
            groupUniqArrayArray(groupings) AS held, max(damage)
        FROM {ledger}
        WHERE (toInt64(start) + tier) * 1000 > {{start:Int64}} AND toInt64(start) * 1000 < {{end:Int64}}
            AND (tier > 60 OR toInt64(start) * 1000 >= {{minutes:Int64}})
        GROUP BY tier, start {outdated if only_outdated else ""}
        ORDER BY start
        """,
        {"start": start_ms, "end": end_ms, "minutes": minutes_from_ms, "groupings": list(groupings)},
    )
    return [
        Period(
            tier * 1000,
            start * 1000,
            arrived,
            seen,
            bool(closed),
            bool(gone),
            frozenset(held),
            Damage(damage),
        )
        for tier, start, arrived, seen, closed, gone, held, damage in rows
    ]


def write_periods(store: Store, changes: Iterable[Period], ledger: str = TIMINGS.ledger) -> None:
    """Add to `arrivals`; raise `rolled`, `closed`, `expired` and `damage`; add to `groupings`."""
    nonce = secrets.randbits(32)
    rows = [
        (
            p.tier_ms // 1000,
            p.start_ms // 1000,
            p.arrivals,
            p.rolled,
            int(p.closed),
            int(p.expired),
            nonce,
            sorted(p.groupings),
            int(p.damage),
        )
        for p in changes
    ]
    if rows:
        store.insert(ledger, _COLUMNS, rows)


def record_arrivals(store: Store, arrivals: Iterable[Arrival], dataset: Dataset = TIMINGS) -> None:
    touched = {
        (tier_ms, time_ms - time_ms % tier_ms)
        for time_ms, is_late in arrivals
        for tier_ms in dataset.tiers_ms
        if not (is_late and tier_ms == MINUTE_MS)
    }
    write_periods(store, (Period(*period, arrivals=1) for period in touched), dataset.ledger)
