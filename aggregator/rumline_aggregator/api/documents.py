"""Figures as the API spells them."""

from typing import Any

from rumline_aggregator.figures.groups import PERCENTILES, Group, Share, Summary
from rumline_aggregator.figures.slow import SlowEvent
from rumline_aggregator.figures.summaries import TIME
from rumline_core.clock import format_time
from rumline_core.model.apdex import Apdex

Document = dict[str, Any]


def range_document(app: str, summary: Summary) -> Document:
    return {
        "app": app,
        "from": format_time(summary.start_ms),
        "to": format_time(summary.end_ms),
        "approximate": summary.approximate,
        "notes": summary.notes,
    }


def apdex_document(apdex: Apdex) -> Document:
    t_ms = apdex.t_ms
    return {
        "score": None if apdex.score is None else round(apdex.score, 4),
        "t_ms": int(t_ms) if t_ms is not None and t_ms == int(t_ms) else t_ms,
        "satisfied": apdex.satisfied,
        "tolerating": apdex.tolerating,
        "frustrated": apdex.frustrated,
        "rating": apdex.rating,
        "small_sample": apdex.small_sample,
    }


def group_document(group: Group) -> Document:
    return {
        "key": {column: value for column, value in group.key.items() if column != TIME},
        "count": group.apdex.count,
        "apdex": apdex_document(group.apdex),
        "outcomes": group.outcomes,
        "slow": group.slow,
        "mean_ms": _rounded(group.mean_ms),
        "percentiles_ms": {str(rank): group.percentiles_ms.get(rank) for rank in PERCENTILES},
        "bands": [{"upto_ms": upto_ms, "count": count} for upto_ms, count in group.bands],
        "stages": {stage: _share_document(share) for stage, share in group.stages.items()},
        "network": {phase: _share_document(share) for phase, share in group.network.items()},
    }


def slow_event_document(event: SlowEvent) -> Document:
    cause = event.cause
    return {
        "time": format_time(event.time_ms),
        **{label: value for label, value in event.labels.items() if label != "app"},
        "total_ms": event.total_ms,
        "stages": event.stages,
        "cause": cause and cause.stage,
        "cause_ms": cause and cause.ms,
        "usual_ms": cause and _rounded(cause.usual_ms),
    }


def _share_document(share: Share) -> Document:
    document: Document = {"mean_ms": _rounded(share.mean_ms)}
    if share.events is not None:
        document["count"] = share.events
    if share.percentiles_ms:
        document["percentiles_ms"] = {str(rank): value for rank, value in share.percentiles_ms.items()}
    return document


def _rounded(duration_ms: float | None) -> float | None:
    return None if duration_ms is None else round(duration_ms, 3)
