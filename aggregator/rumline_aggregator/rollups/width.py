"""How many different names and releases some periods have, and what that means for their rollups.

A rollup has rows for each pair of a name and a release. Where most events have a pair of their own, it is
larger than the events and takes longer to read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rumline_aggregator.query.sql import between
from rumline_core.model.datasets import Dataset
from rumline_core.store import Store
from rumline_core.store.periods import Period

MAX_RELEASES = 200  # of an app; the rest count as one
MIN_RELEASES = 20
MAX_PAIRS = 10_000  # of an app in one period, above which the releases that fill no pair twice count as one

_FEW_PAIRS_A_MINUTE = 500
_LEAST_ROWS_A_PAIR = 4
_MAX_RAW_ROWS_A_MINUTE = 20_000  # an hour of these is still quick to read


class _AppWidth(NamedTuple):
    rows: int
    pairs: int  # summed over the periods
    releases: int
    dense_releases: int  # that have two rows a pair or more


@dataclass(frozen=True)
class Width:
    periods: int
    apps: Sequence[_AppWidth]

    @property
    def release_limit(self) -> int:
        """One limit serves all apps, so it is what the most demanding one needs."""
        if all(app.pairs <= MAX_PAIRS * self.periods for app in self.apps):
            return MAX_RELEASES
        wanted = (a.releases if a.pairs <= MAX_PAIRS * self.periods else a.dense_releases for a in self.apps)
        return min(MAX_RELEASES, max(MIN_RELEASES, *wanted))

    @property
    def minutes_are_better_raw(self) -> bool:
        rows, pairs = sum(app.rows for app in self.apps), sum(app.pairs for app in self.apps)
        is_wide = pairs > _FEW_PAIRS_A_MINUTE * self.periods and rows < _LEAST_ROWS_A_PAIR * pairs
        return is_wide and rows < _MAX_RAW_ROWS_A_MINUTE * self.periods


def read_width(store: Store, dataset: Dataset, batch: Sequence[Period]) -> Width:
    """`batch` holds periods of one tier."""
    spans = " OR ".join(between(period.start_ms, period.end_ms) for period in batch)
    rows = store.query(
        f"""
        SELECT sum(of_release), sum(pairs), count(), countIf(of_release >= 2 * pairs) FROM (
            SELECT app, release, sum(of_pair) AS of_release, count() AS pairs FROM (
                SELECT app, release, count() AS of_pair FROM {dataset.table} WHERE {spans}
                GROUP BY app, release, name, intDiv(toUnixTimestamp64Milli(time), {batch[0].tier_ms})
            ) GROUP BY app, release
        ) GROUP BY app""",
        in_background=True,
    )
    return Width(len(batch), [_AppWidth(*row) for row in rows])
