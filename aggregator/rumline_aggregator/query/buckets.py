"""A rollup's histogram rounds each value up, by 1% at most.

Rounding up makes every round number the upper edge of a bucket, so that "at most T" is counted exactly.
"""

_STEPS = tuple(10**power for power in range(1, 7))
_VITAL_STEPS = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]


def vital_bucket_sql(millionths: str) -> str:
    """From 100 in steps of 1, from 200 of 2, from 500 of 5, and so on, so every threshold is an edge."""
    floors = f"CAST({[100 * step for step in _VITAL_STEPS]} AS Array(UInt64))"
    step = f"intDiv(roundDown(toUInt64({millionths}), {floors}), 100)"
    return f"toUInt32(intDiv({millionths} + {step} - 1, {step}) * {step})"


def duration_bucket_sql(duration: str) -> str:
    """Three significant digits."""
    cases = ", ".join(f"{duration} > {100 * step}, {step}" for step in _STEPS[::-1])
    step = f"multiIf({cases}, 1)"
    return f"toUInt32(intDiv({duration} + {step} - 1, {step}) * {step})"


def compacted_sql(table: str, columns: str) -> str:
    """A table's `columns`, and its arrays `edges` and `weights` sorted and with equal edges added up.

    sumMap does the same at several times the cost. Here an edge and its weight are sorted as one number, and
    the running sum is read off where the edge changes.
    """
    return f"""(
        SELECT {columns}, arrayFilter((edge, last) -> last, sorted, is_last) AS compact_edges,
            arrayMap((upto, prior) -> toUInt64(upto - prior), sums, arrayShiftRight(sums, 1))
                AS compact_weights
        FROM (
            WITH arraySort(arrayMap((e, n) -> bitShiftLeft(toUInt64(e), 32) + n, edges, weights)) AS packed,
                arrayCumSum(both -> toUInt64(toUInt32(both)), packed) AS running
            SELECT {columns}, arrayMap(both -> toUInt32(bitShiftRight(both, 32)), packed) AS sorted,
                arrayMap((e, next) -> e != next, sorted, arrayShiftLeft(sorted, 1, 0xFFFFFFFF)) AS is_last,
                arrayFilter((upto, last) -> last, running, is_last) AS sums
            FROM {table}
        ))"""


def is_edge(limit_ms: float) -> bool:
    """Durations are whole milliseconds, so a limit's fraction makes no difference."""
    whole = int(limit_ms)
    return all(whole % step == 0 for step in _STEPS if whole > 100 * step)
