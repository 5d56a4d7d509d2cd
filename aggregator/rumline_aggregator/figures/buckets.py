"""A rollup's histogram rounds each duration up to three significant digits.

Rounding up makes every such number the upper edge of a bucket, so that "at most T" is counted exactly.
"""

_STEPS = tuple(10**power for power in range(1, 7))


def bucket_sql(duration: str) -> str:
    cases = ", ".join(f"{duration} > {100 * step}, {step}" for step in _STEPS[::-1])
    step = f"multiIf({cases}, 1)"
    return f"toUInt32(intDiv({duration} + {step} - 1, {step}) * {step})"


def compacted_sql(table: str, columns: str) -> str:
    """A table's `columns`, and its arrays `edges` and `tallies` sorted and with equal edges added up.

    sumMap does the same at several times the cost. Here an edge and its tally are sorted as one number, and
    the running sum is read off where the edge changes.
    """
    return f"""(
        SELECT {columns}, arrayFilter((edge, last) -> last, sorted, is_last) AS compact_edges,
            arrayMap((upto, prior) -> toUInt64(upto - prior), sums, arrayShiftRight(sums, 1))
                AS compact_tallies
        FROM (
            WITH arraySort(arrayMap((e, n) -> bitShiftLeft(toUInt64(e), 32) + n, edges, tallies)) AS packed,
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
