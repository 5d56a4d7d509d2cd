"""Holds the API's figures to what was added. A group is one of /api/summary's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rumline.selftest import plan

Group = Mapping[str, Any]

# Two standard errors of a median, in units of (p75 - p50) / sqrt(n): 2 * 1.253 / 0.6745 for a normal spread.
_NOISE_FACTOR = 3.7


@dataclass(frozen=True)
class FigureCheck:
    scenario: str
    figure: str
    unit: str
    expected: float
    measured: float | None  # None when the API lacks the figure, which fails the check
    tolerance: float
    noise: float = 0  # about two standard errors of `measured`

    @property
    def passed(self) -> bool:
        return self.measured is not None and abs(self.measured - self.expected) <= self.tolerance

    @property
    def settled(self) -> bool:
        """Whether the figure is further from the bound, on either side, than noise would explain."""
        if self.measured is None:
            return True
        return abs(abs(self.measured - self.expected) - self.tolerance) >= self.noise


def check_slowed_stage(scenario: str, baseline: Group, slowed: Group) -> list[FigureCheck]:
    """The delay is in the total and in its own stage, and in no other."""
    expected_ms = dict.fromkeys(plan.TRANSITION_STAGES, 0) | {plan.SLOWED_STAGES[scenario]: plan.ADDED_MS}
    return [
        _check_change(scenario, "total", plan.ADDED_MS, baseline, slowed),
        *(
            _check_change(scenario, f"stage {stage}", ms, baseline, slowed, "stages", stage)
            for stage, ms in expected_ms.items()
        ),
    ]


def check_first_byte(baseline: Group, slowed: Group) -> list[FigureCheck]:
    """The delay is in the wait for the server, and not in the first load."""
    scenario = plan.SLOW_FIRST_BYTE
    return [
        _check_change(scenario, "network server", plan.ADDED_MS, baseline, slowed, "network", "server"),
        _check_change(scenario, "first load", 0, baseline, slowed),
    ]


def check_target(scenario: str, targets: Sequence[Group], clicks: int) -> FigureCheck:
    """What was slowed is the first of /api/attribution's targets, in its stage, and the clicks name it."""
    kind, path = plan.TARGETS[scenario]
    naming = sum(
        first["count"]
        for first in targets[:1]
        if (first["type"], first["stage"]) == (kind, plan.SLOWED_STAGES[scenario])
        and first["target"].endswith(path)
    )
    return FigureCheck(scenario, "first target", "events", clicks, naming, clicks // plan.CLICKS_FOR_ONE_MISS)


def check_failures(failing: Group) -> list[FigureCheck]:
    half = plan.FAILING_CLICKS // 2
    return [
        FigureCheck(plan.FAILING, "errors", "events", half, failing["outcomes"]["error"], 0),
        FigureCheck(plan.FAILING, "frustrated", "events", half, failing["apdex"]["frustrated"], 0),
    ]


def _check_change(
    scenario: str, figure: str, expected_ms: int, baseline: Group, slowed: Group, *path: str
) -> FigureCheck:
    before, after = _median(baseline, path), _median(slowed, path)
    if before is None or after is None:
        return FigureCheck(scenario, figure, "ms", expected_ms, None, plan.TOLERANCE_MS)
    noise_ms = round(math.hypot(before[1], after[1]), 1)
    return FigureCheck(scenario, figure, "ms", expected_ms, after[0] - before[0], plan.TOLERANCE_MS, noise_ms)


def _median(group: Group, path: tuple[str, ...]) -> tuple[float, float] | None:
    """The median of the timings under `path` and its noise, in milliseconds."""
    percentiles = group
    for key in (*path, "percentiles_ms"):
        percentiles = percentiles.get(key) or {}
    if percentiles.get("50") is None:
        return None
    spread_ms = percentiles["75"] - percentiles["50"]
    return percentiles["50"], _NOISE_FACTOR * spread_ms / math.sqrt(group["count"])
