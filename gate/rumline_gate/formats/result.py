"""What every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Result:
    """One benchmark, or one metric of a page, in one run of a tool."""

    name: str
    values: Sequence[float | None]
    """Its repeats. None is a failed one."""
    unit: str = ""
    metric: str = ""
    series: str = ""
    """Its name in `rumline changes`, if that is not the name and the metric."""
    commit: str | None = None
    """None to name the build after the file. Empty where the runs are no builds."""
    time: str = ""
    platform: str = ""
    higher_is_better: bool | None = None
    """Where the file says so, and the unit need not."""
    run: str | None = ""
    """Tells apart the runs of a file that holds many; each is one point of a series. None where every value
    is a run of its own, and those of one commit make the point."""
    exited_with_error: frozenset[int] = frozenset()
    """Positions in `values`. They are failed repeats, unless the command never exits otherwise."""
