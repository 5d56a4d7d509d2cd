"""Holds the API's figures to what was added. Each argument is a group of /api/summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rumline.selftest import plan

Group = Mapping[str, Any]


@dataclass(frozen=True)
class Check:
    scenario: str
    figure: str
    unit: str
    expected: float
    measured: float | None  # None when the API lacks the figure, which fails the check
    tolerance: float

    @property
    def passed(self) -> bool:
        return self.measured is not None and abs(self.measured - self.expected) <= self.tolerance


def check_slowed_stage(scenario: str, baseline: Group, slowed: Group) -> list[Check]:
    """The delay is in the total and in its own stage, and in no other."""
    expected_ms = dict.fromkeys(plan.TRANSITION_STAGES, 0) | {plan.SLOWED_STAGES[scenario]: plan.ADDED_MS}
    return [
        _check_change(scenario, "total", plan.ADDED_MS, baseline, slowed),
        *(
            _check_change(
                scenario, f"stage {stage}", ms, baseline["stages"].get(stage), slowed["stages"].get(stage)
            )
            for stage, ms in expected_ms.items()
        ),
    ]


def check_first_byte(baseline: Group, slowed: Group) -> list[Check]:
    """The delay is in the wait for the server, and not in the first load."""
    before, after = (group.get("network", {}).get("server") for group in (baseline, slowed))
    return [
        _check_change(plan.SLOW_FIRST_BYTE, "network server", plan.ADDED_MS, before, after),
        _check_change(plan.SLOW_FIRST_BYTE, "first load", 0, baseline, slowed),
    ]


def check_failures(failing: Group) -> list[Check]:
    half = plan.FAILING_CLICKS // 2
    return [
        Check(plan.FAILING, "errors", "events", half, failing["outcomes"]["error"], 0),
        Check(plan.FAILING, "frustrated", "events", half, failing["apdex"]["frustrated"], 0),
    ]


def _check_change(
    scenario: str, figure: str, expected_ms: int, before: Group | None, after: Group | None
) -> Check:
    before_ms, after_ms = _median_ms(before), _median_ms(after)
    change_ms = None if before_ms is None or after_ms is None else after_ms - before_ms
    return Check(scenario, figure, "ms", expected_ms, change_ms, plan.TOLERANCE_MS)


def _median_ms(timings: Group | None) -> float | None:
    median: float | None = ((timings or {}).get("percentiles_ms") or {}).get("50")
    return median
