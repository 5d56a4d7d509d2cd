"""A judgement as the API spells it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from rumline_aggregator.analysis.strata import Change
from rumline_aggregator.compare.figures import own_figures
from rumline_aggregator.compare.findings import relative_change
from rumline_aggregator.compare.measure_checks import MeasureCheck
from rumline_aggregator.compare.reasons import reason
from rumline_aggregator.compare.samples import Sample
from rumline_aggregator.compare.traffic import Target
from rumline_aggregator.compare.verdict import Checked, Culprit, Judgement
from rumline_aggregator.query.results import PERCENTILES

Document = dict[str, Any]

_MS_DIGITS = 1
_SHARE_DIGITS = 4


def judgement_document(
    judgement: Judgement, bands_ms: Sequence[int], targets: Mapping[Culprit, Target] | None = None
) -> Document:
    return {
        "verdict": judgement.verdict,
        "reason": reason(judgement),
        "culprits": [_culprit_document(own, (targets or {}).get(own)) for own in judgement.culprits()],
        "segments": [finding.document() for finding in judgement.segments],
        "measures": {own.measure.name: _measure_document(own) for own in judgement.measures},
        "comparable_share": round(judgement.comparable_share, _SHARE_DIGITS),
        "settled_share": round(judgement.settled_share, _SHARE_DIGITS),
        "overall": _checked_document(judgement.overall, bands_ms),
        "names": [
            {"name": own.name, "kind": own.kind, "events": {"base": own.base.events, "head": own.head.events}}
            | {"own": {"base": _own_document(own.base, own.t_ms), "head": _own_document(own.head, own.t_ms)}}
            | _checked_document(checked, bands_ms)
            for own, checked in judgement.names
        ],
    }


def _culprit_document(culprit: Culprit, target: Target | None) -> Document:
    document = asdict(culprit) | {"change_ms": round(culprit.change_ms, _MS_DIGITS)}
    return document | {"target": asdict(target)} if target else document


def _measure_document(check: MeasureCheck) -> Document:
    shift = check.shift
    figures = check.measure.typical(shift.base), check.measure.typical(shift.head), *relative_change(shift)
    fields = "base", "head", "change", "low", "high"
    return {
        "verdict": "fail" if check.failed else "pass" if check.within else "inconclusive",
        "compared": {"base": shift.base_events, "head": shift.events},
        **{field: _rounded(figure, _SHARE_DIGITS) for field, figure in zip(fields, figures, strict=True)},
    }


def _own_document(sample: Sample, t_ms: float) -> Document | None:
    if (figures := own_figures(sample, t_ms)) is None:
        return None
    return {
        field: _rounded(figure, _MS_DIGITS if field.endswith("_ms") else _SHARE_DIGITS)
        for field, figure in asdict(figures).items()
    }


def _checked_document(checked: Checked, bands_ms: Sequence[int]) -> Document:
    figures = checked.figures
    errors, totals = figures.errors, figures.totals_ms
    typical = figures.log_totals and figures.log_totals.mean()
    stages = figures.stages_ms()
    change_ms = sum(stage.change for stage in stages.values())
    # Shares of a change that may be none would be noise divided by noise.
    moved = bool(typical and (typical.low or 0) * (typical.high or 0) > 0 and abs(change_ms) >= 1)
    return {
        "verdict": checked.verdict,
        "failed": checked.failed,
        "suspect": checked.suspect,
        "compared": {
            "base": len(errors.base.values) if errors else 0,
            "head": len(errors.head.values) if errors else 0,
        },
        "typical": typical and _typical_document(typical),
        "apdex": _change_document(figures.apdex(), _SHARE_DIGITS),
        "errors": _change_document(errors.share() if errors else None, _SHARE_DIGITS),
        "percentiles_ms": {
            str(rank): _change_document(totals.quantile(rank / 100) if totals else None, _MS_DIGITS)
            for rank in PERCENTILES
        },
        "bands": [
            {"upto_ms": upto_ms, **(_change_document(share, _SHARE_DIGITS) or {})}
            for upto_ms, share in figures.bands(bands_ms)
        ],
        "stages": [
            {
                "stage": stage,
                "base_ms": _rounded(mean.base, _MS_DIGITS),
                "head_ms": _rounded(mean.head, _MS_DIGITS),
                "change_ms": _rounded(mean.change, _MS_DIGITS),
                "explains": _rounded(mean.change / change_ms if moved else None, _SHARE_DIGITS),
            }
            for stage, mean in stages.items()
        ],
    }


def _typical_document(logs: Change) -> Document:
    ratios = {"change": logs.change, "low": logs.low, "high": logs.high}
    return {
        "base_ms": round(math.exp(logs.base), _MS_DIGITS),
        "head_ms": round(math.exp(logs.head), _MS_DIGITS),
        **{field: _rounded(log and math.expm1(log), _SHARE_DIGITS) for field, log in ratios.items()},
    }


def _change_document(change: Change | None, digits: int) -> Document | None:
    fields = ("base", "head", "change", "low", "high")
    return {field: _rounded(getattr(change, field), digits) for field in fields} if change else None


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0  # never -0.0
