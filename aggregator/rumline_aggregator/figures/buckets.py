"""A rollup's histogram rounds each duration up to three significant digits.

Rounding up makes every such number the upper edge of a bucket, so that "at most T" is counted exactly.
"""

_STEPS = tuple(10**power for power in range(1, 7))


def bucket_sql(duration: str) -> str:
    cases = ", ".join(
        f"{duration} > {100 * step}, intDiv({duration} + {step - 1}, {step}) * {step}"
        for step in _STEPS[::-1]
    )
    return f"toUInt32(multiIf({cases}, {duration}))"


def is_edge(limit_ms: float) -> bool:
    """Durations are whole milliseconds, so a limit's fraction makes no difference."""
    whole = int(limit_ms)
    return all(whole % step == 0 for step in _STEPS if whole > 100 * step)
