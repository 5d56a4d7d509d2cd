"""The names of what the gate measures, and the choice of those that decide."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from rumline_core.text import quoted
from rumline_gate.pairs.record import Refusal

FIRST_LOAD = "first-load"
TOTAL, STAGE, STEP = "total:", "stage:", "step:"
WALL, PRINTED = "wall", "printed"

# Each further metric makes a pass slower to reach, and FCP and load mostly repeat LCP.
DEFAULT_GATE = ("lcp", "cpu", f"{TOTAL}*")


def matches(pattern: str, scenario: str, metric: str) -> bool:
    """A pattern names a metric of every scenario (`lcp`) or of one (`inbox/lcp`). `*` is any text."""
    glob = pattern.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(metric, glob) or fnmatchcase(f"{scenario}/{metric}", glob)


def matches_any(patterns: Iterable[str], scenario: str, metric: str) -> bool:
    return any(matches(pattern, scenario, metric) for pattern in patterns)


def gated_keys(patterns: Sequence[str] | None, found: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """Which of the scenarios' metrics decide. A gate on something that is not there must not pass."""
    for pattern in patterns or ():
        if not any(matches(pattern, *key) for key in found):
            names = ", ".join(dict.fromkeys(metric for _, metric in found if not metric.startswith(STAGE)))
            raise Refusal(
                "missing-samples", f"there are no samples of {quoted(pattern)} to gate on, only {names}"
            )
    chosen = patterns or (*DEFAULT_GATE, WALL, PRINTED)
    for scenario, metric in found:
        if (
            metric == "cpu"
            and matches_any(chosen, scenario, "lcp")
            and scenario
            and (scenario, "lcp") not in found
        ):
            raise Refusal(
                "missing-samples", f"scenario {quoted(scenario)} painted no content, so it has no LCP"
            )
    return {key for key in found if matches_any(chosen, *key)}
