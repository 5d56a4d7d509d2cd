"""The result of `rumline changes` as JSON."""

from typing import Any

from rumline_core.clock import format_time
from rumline_gate.changes.analysis import Analysis
from rumline_gate.changes.axis import Axis
from rumline_gate.changes.grouping import ChangeGroup
from rumline_gate.changes.history import Series
from rumline_gate.changes.tracking import Tracked
from rumline_gate.stats.changes.detector import Change

Document = dict[str, Any]


def changes_document(analysis: Analysis) -> Document:
    axis = analysis.history.axis
    group_ids: dict[Tracked, str | None] = {}
    for finding in analysis.findings:
        group_ids |= dict.fromkeys(finding.members, finding.id)
    return {
        "verdict": analysis.verdict,
        "new_regressions": sum(map(analysis.is_new_regression, analysis.findings)),
        "open_regressions": sum(each.is_open for each in analysis.changes),
        "changes": [_change(analysis, each) | {"group": group_ids[each]} for each in analysis.changes],
        "groups": [_group(analysis, each, rank) for rank, each in enumerate(analysis.findings, 1)],
        "series": [
            {
                "name": series.name,
                "points": len(series.values),
                "higher_is_better": series.higher_is_better,
                "direction_known": series.direction_known,
                "unit": series.unit or None,
                "too_short": series.too_short,
                "last": _place(axis, series, len(series.values) - 1) if len(series.values) else None,
            }
            for series in analysis.history.series
        ],
    }


def _moment(axis: Axis, slot: int) -> Document:
    time_ms = axis.time_ms(slot)
    return {"commit": axis.commit(slot), "timestamp": None if time_ms is None else format_time(time_ms)}


def _place(axis: Axis, series: Series, point: int) -> Document:
    return {"index": int(series.indexes[point]), **_moment(axis, int(series.slots[point]))}


def _size(change: Change) -> Document:
    return {
        "kind": change.kind,
        "direction": change.direction,
        "magnitude": change.magnitude,
        "relative": change.relative,
        "figure": change.figure,
        "before": change.before,
        "after": change.after,
    }


def _change(analysis: Analysis, tracked: Tracked) -> Document:
    axis, series, change = analysis.history.axis, tracked.series, tracked.change
    return {
        "id": tracked.id,
        "series": series.name,
        **_place(axis, series, change.index),
        "status": change.status,
        **_size(change),
        "confidence": change.confidence,
        "evidence": change.evidence,
        "new": analysis.is_new(tracked),
        "open": tracked.is_open,
        "undone_by": tracked.undone_by,
        "end": _place(axis, series, change.end) if change.kind == "drift" else None,
    }


def _group(analysis: Analysis, finding: ChangeGroup, rank: int) -> Document:
    axis = analysis.history.axis
    suspects = slice(finding.first_suspect, finding.last_suspect + 1)
    affected = [each.series.name for each in finding.members] + [
        each.series.name for each in finding.supports
    ]
    return {
        "id": finding.id,
        "rank": rank,
        "index": finding.slot,
        **_moment(axis, finding.slot),
        "first_suspect_index": finding.first_suspect,
        "last_suspect_index": finding.last_suspect,
        "suspects": list(axis.commits[suspects]) if axis.commits else [],
        "series": sorted(affected),
        "regressed": sorted(each.series.name for each in finding.members if each.change.is_regression),
        "status": finding.status,
        "kind": finding.main_change.kind,
        "direction": finding.main_change.direction,
        "magnitude": finding.main_change.magnitude,
        "relative": finding.main_change.relative,
        "confidence": finding.confidence,
        "new_regression": analysis.is_new_regression(finding),
        "open": any(member.is_open for member in finding.members),
        "changes": sorted(member.id for member in finding.members),
        "supporting": [{"series": each.series.name, **_size(each.change)} for each in finding.supports],
    }
