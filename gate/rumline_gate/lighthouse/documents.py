"""Lighthouse results as JSON documents."""

from collections.abc import Mapping, Sequence
from typing import Any

from rumline_gate.lighthouse.comparison import Comparison, worst_first
from rumline_gate.lighthouse.estimate import Estimate, Figure
from rumline_gate.lighthouse.gathering import Gathered, RunPlan
from rumline_gate.lighthouse.scoring import unit

FORMAT = 1

Document = dict[str, Any]


def score_document(pages: Mapping[str, Estimate], warnings: Sequence[str]) -> Document:
    """The page that scores lowest stands at the top."""
    each = [
        {"page": page, **_estimate(found), "confidence": found.confidence} for page, found in pages.items()
    ]
    return {
        "format": FORMAT,
        **min(each, key=lambda page: page["score"]),
        "warnings": warnings,
        "pages": each,
    }


def comparison_document(comparisons: Sequence[Comparison], warnings: Sequence[str]) -> Document:
    """The worst comparison stands at the top."""
    return {
        "format": FORMAT,
        **_comparison(worst_first(comparisons)[0]),
        "warnings": warnings,
        "comparisons": [_comparison(comparison) for comparison in comparisons],
    }


def run_document(plan: RunPlan, gathered: Gathered, warnings: Sequence[str]) -> Document:
    return {
        **comparison_document(gathered.comparisons, warnings),
        "urls": plan.urls,
        "seed": plan.seed,
        "looks": plan.schedule,
        "workers": plan.workers,
        "order": gathered.order,
    }


def _comparison(comparison: Comparison) -> Document:
    base, head = comparison.base, comparison.head
    return {
        "page": comparison.page,
        "verdict": comparison.verdict,
        "reason": comparison.reason,
        **_figure("difference", comparison.difference),
        "confidence": comparison.rule.confidence,
        "tolerance": comparison.rule.tolerance_points,
        "metrics": {metric: _figure("difference", share) for metric, share in comparison.shares.items()},
        "base": {"label": comparison.base_label, **_estimate(base)} if base else None,
        "head": {"label": comparison.head_label, **_estimate(head)} if head else None,
    }


def _estimate(estimate: Estimate) -> Document:
    return {
        "runs": len(estimate.runs),
        **_figure("score", estimate.score),
        "form_factor": estimate.runs[0].form_factor,
        "versions": sorted({run.version for run in estimate.runs}),
        "urls": sorted({run.url for run in estimate.runs}),
        "metrics": {
            metric: {
                **_figure("value", found.value),
                "unit": unit(metric),
                "points": round(found.points.value, 4),
                "most_points": round(found.max_points, 4),
            }
            for metric, found in estimate.metrics.items()
        },
        "samples": [
            {"time": run.fetch_time, "score": run.score, "values": dict(run.values)} for run in estimate.runs
        ],
    }


def _figure(name: str, figure: Figure | None) -> Document:
    numbers = (figure.value, figure.low, figure.high) if figure else (None, None, None)
    rounded = (None if number is None else round(number, 4) + 0.0 for number in numbers)
    return dict(zip((name, "low", "high"), rounded, strict=True))
