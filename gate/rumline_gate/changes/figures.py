"""How a change's figures are written."""

from rumline_core.reports.numbers import number, signed_percent
from rumline_gate.stats.changes.detector import Change


def magnitude(change: Change) -> str:
    if not change.relative:
        return f"{change.after - change.before:+.3g}"
    return (
        signed_percent(change.magnitude)
        if abs(change.magnitude) >= 0.001
        else f"{change.magnitude * 100:+.1g}%"
    )


def figure(value: float, unit: str) -> str:
    """To four digits, since a benchmark may take nanoseconds or hours."""
    return f"{number(value) if 1000 <= abs(value) < 1e15 else format(value, '.4g')} {unit}".strip()
