"""Summing rollups into more groups than memory holds at once.

Every period has rows of every group. So spilling to disk writes each group's histogram again for each period,
and merging those files takes more time and memory than reading the rollups several times does.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from rumline_core.store import QueryMemoryError, Store
from rumline_core.store.store import Parameters, Row

_BATCHES = (1, 4)  # tried in turn, in memory
_MOST_BATCHES = 16  # which may spill


def read_in_batches(
    store: Store, sql: Callable[[str], str], parameters: Parameters, keys: Sequence[str]
) -> Sequence[Row]:
    """`sql` gives the statement for the groups that meet a condition on the columns `keys`."""
    key_hash = f"cityHash64({', '.join(f'toString({key})' for key in keys)})"

    def read(batches: int, *, spill: bool) -> list[Row]:
        conditions = (
            [f"{key_hash} % {batches} = {batch}" for batch in range(batches)] if batches > 1 else ["1"]
        )
        return [
            row for condition in conditions for row in store.query(sql(condition), parameters, spill=spill)
        ]

    for batches in _BATCHES:
        with suppress(QueryMemoryError):
            return read(batches, spill=False)
    return read(_MOST_BATCHES, spill=True)
