"""What `rumline gate` concludes, and its JSON document."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from rumline_core.errors import ExitCode
from rumline_core.reports.numbers import number, signed, signed_percent
from rumline_core.text import printable
from rumline_core.verdicts import EXIT_CODES, Verdict
from rumline_gate.pairs.judging.judgement import DEFAULT_MAX_PAIRS, Judgement
from rumline_gate.pairs.record import PairRecord, RecordedMetric, Refusal
from rumline_gate.pairs.transfers import by_type, grown, slowed

_ABOUT_THE_RUN = {
    "created",
    "harness",
    "fingerprint",
    "conditions",
    "seed",
    "base",
    "head",
    "browser",
    "machine",
    "stopped",
}


@dataclass(frozen=True)
class MetricResult:
    series: RecordedMetric
    judgement: Judgement  # its verdict counts only if the series is gated
    absolute: bool  # the change is a difference in the series' unit, and not a fraction of the base
    base_median: float
    head_median: float
    slowed_stage: str | None = None  # the key of the stage that explains a failure
    withheld: str = ""  # why its pass does not stand

    @property
    def pairs_shown(self) -> int:
        """A pass that does not stand may owe that to the pairs after the rule's stop."""
        return len(self.series.base) if self.withheld else self.judgement.pairs_used

    @property
    def worsening(self) -> float:
        """As a fraction of the base, so that metrics of any unit can be ranked."""
        change = self.judgement.change / ((self.base_median or 1) if self.absolute else 1)
        return -change if self.series.higher_is_better else change

    def value(self, value: float) -> str:
        return f"{number(value) if abs(value) >= 100 else f'{value:.3g}'} {self.series.unit}".rstrip()

    def amount(self, change: float) -> str:
        if not math.isfinite(change):
            return "?"
        if not self.absolute:
            return signed_percent(change)
        unit = self.series.unit
        return f"{signed(change, 1)} ms" if unit == "ms" else f"{change:+.4g} {unit}".rstrip()

    def interval(self) -> str:
        if not math.isfinite(self.judgement.high):
            return "unknown"
        return f"{self.amount(self.judgement.low)} to {self.amount(self.judgement.high)}"

    def document(self) -> dict[str, Any]:
        judgement = self.judgement
        bounded = math.isfinite(judgement.high)
        return {
            "scenario": self.series.scenario or None,
            "metric": self.series.metric,
            "unit": self.series.unit,
            "gated": self.series.gated,
            "higher_is_better": self.series.higher_is_better,
            "verdict": judgement.verdict if self.series.gated else None,
            "pairs_used": judgement.pairs_used,
            "base_median": self.base_median,
            "head_median": self.head_median,
            "scale": "difference" if self.absolute else "ratio",
            "change": judgement.change,
            "low": judgement.low if bounded else None,
            "high": judgement.high if bounded else None,
            "absolute_tolerance": self.series.absolute_tolerance,
            "tail_warning": judgement.tail_warning,
            "stage_of": self.series.stage_of,
            "slowed_stage": self.slowed_stage,
            "looks": [asdict(test) for test in judgement.looks if math.isfinite(test.high)],
        }


@dataclass(frozen=True)
class GateResult:
    verdict: Verdict
    reason: str
    tolerance: float
    code: str | None = None  # why nothing was measured
    pairs_used: int = 0
    metrics: tuple[MetricResult, ...] = ()  # the gated ones first, from the worst
    warnings: tuple[str, ...] = ()
    max_pairs: int = DEFAULT_MAX_PAIRS
    record: PairRecord | None = None  # None for a CSV file, and when there is none to read

    @classmethod
    def refused(cls, refusal: Refusal, tolerance: float, record: PairRecord | None = None) -> "GateResult":
        return cls("not-measured", str(refusal), tolerance, refusal.code, record=record)

    @property
    def exit_code(self) -> ExitCode:
        return EXIT_CODES[self.verdict]

    def document(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": printable(self.reason),
            "code": self.code,
            "tolerance": self.tolerance,
            "pairs_used": self.pairs_used,
            "warnings": list(self.warnings),
            "metrics": {metric.series.key: metric.document() for metric in self.metrics},
            "transfers": self._transfers(),
            "run": self.record.model_dump(include=_ABOUT_THE_RUN) if self.record else None,
        }

    def _transfers(self) -> dict[str, Any] | None:
        if not self.metrics or not self.record or not (transfers := self.record.transfers):
            return None
        return {
            "by_type": [
                total.model_dump(exclude={"name": True, "slower_share": True, "base": {"ms"}, "head": {"ms"}})
                for total in by_type(transfers)
            ],
            "grown": [one.model_dump() for one in grown(transfers)],
            "slowed": [one.model_dump() for one in slowed(transfers)],
        }


def percent(fraction: float) -> str:
    return f"{fraction * 100:.6g}%"
