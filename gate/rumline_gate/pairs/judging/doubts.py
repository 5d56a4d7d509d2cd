"""What keeps a pass of the stopping rule from standing. The verdict is then inconclusive."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.pairs.judging.result import GateResult, MetricResult
from rumline_gate.pairs.judging.verdict import gated_pairs
from rumline_gate.stats.sequential import MIN_PAIRS, Pairs, interim_test
from rumline_gate.tables.names import is_known, may_be_better_higher, may_be_rate
from rumline_gate.tables.units import parse_unit

_MIN_REMAINING = 3  # fewer give no useful interval


def heeding_doubts(result: GateResult) -> GateResult:
    gated = [metric for metric in result.metrics if metric.series.gated]
    warnings = (*result.warnings, *filter(None, (_direction_warning(metric, result) for metric in gated)))
    result = replace(result, warnings=warnings)
    if result.verdict != "pass":
        return result
    doubted = [
        replace(metric, judgement=replace(metric.judgement, verdict="inconclusive"), withheld=reason)
        for metric in gated
        if (reason := next(_doubts(metric, result, len(gated)), None))
    ]
    if not doubted:
        return result
    keys = {metric.series.key for metric in doubted}
    others = [metric for metric in result.metrics if metric.series.key not in keys]
    return replace(result, verdict="inconclusive", reason=doubted[0].withheld, metrics=(*doubted, *others))


def _doubts(metric: MetricResult, result: GateResult, gated_count: int) -> Iterator[str]:
    key, used = metric.series.key, metric.judgement.pairs_used
    (pairs,) = gated_pairs([metric.series], result.tolerance)
    total = len(pairs.base)
    # The early stop saves measuring. Pairs that were measured anyway cannot be left unread.
    if total - used >= _MIN_REMAINING:
        for contradiction in _contradictions(metric, pairs, result):
            yield f"{key} passes on its first {used} pairs, but {contradiction}, beyond the tolerance"
    whole = interim_test(pairs, total, result.max_pairs, among=gated_count)
    if metric.judgement.tail_warning or whole.tail_slower:
        yield (
            f"{key} is usually within the tolerance, but its tail got slower: of {total} pairs, the head "
            f"was far slower in {whole.slow_heads} and the base in {whole.slow_bases}"
        )
    if may_be_better_higher(metric.series.metric) and _direction_warning(metric, result):
        yield f"{key} changed by {metric.amount(metric.judgement.change)}, and higher may be better in it"


def _direction_warning(metric: MetricResult, result: GateResult) -> str | None:
    """Only where the other direction would give another verdict."""
    series, unit = metric.series, parse_unit(metric.series.unit)
    is_web_metric = series.metric != "value" and is_known(series.metric)
    unit_tells = unit and unit.higher_is_better is not None and not may_be_rate(series.metric)
    known = series.higher_is_better or is_web_metric or unit_tells
    if known or metric.judgement.high >= -(series.absolute_tolerance or result.tolerance):
        return None
    return (
        f"{series.key} changed by {metric.amount(metric.judgement.change)}, and its unit does not "
        "say which way is better. Lower is assumed; if that is wrong, give --higher-is-better."
    )


def _contradictions(metric: MetricResult, pairs: Pairs, result: GateResult) -> Iterator[str]:
    """All the rest, then each short stretch of it, as a robust estimate would ignore a slow minority."""
    used, total = metric.judgement.pairs_used, len(pairs.base)
    gated = sum(other.series.gated for other in result.metrics)
    for size in dict.fromkeys((total - used, min(total - used, MIN_PAIRS))):
        starts = np.unique([*range(used, total - size, size // 2), total - size])
        base, head = (sliding_window_view(side, size)[starts] for side in (pairs.base, pairs.head))
        test = interim_test(
            replace(pairs, base=base, head=head), size, result.max_pairs, among=gated * len(starts)
        )
        for at in np.flatnonzero(test.beyond):
            yield f"pairs {starts[at] + 1} to {starts[at] + size} changed by {metric.amount(test.change[at])}"
    change = float(interim_test(pairs, total, result.max_pairs).change)
    if (-change if pairs.higher_is_better else change) > pairs.tolerance:
        yield f"all {total} changed by {metric.amount(change)}"
