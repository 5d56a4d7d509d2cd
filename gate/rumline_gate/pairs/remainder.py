"""The pairs that a file holds beyond those at which the rule stopped with a pass."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.pairs.result import GateResult, MetricResult
from rumline_gate.pairs.verdict import gated_pairs
from rumline_gate.stats.sequential import MIN_PAIRS, Pairs, take_look

_MIN_REMAINING = 3  # fewer give no useful interval


def heeding_remaining_pairs(result: GateResult) -> GateResult:
    """The early stop saves measuring. Pairs that were measured anyway cannot be left unread."""
    if result.verdict != "pass":
        return result
    metrics, reasons, warnings = list(result.metrics), [], list(result.warnings)
    for at, metric in enumerate(metrics):
        used, key = metric.judgement.pairs_used, metric.series.key
        if not metric.series.gated or len(metric.series.base) - used < _MIN_REMAINING:
            continue
        (pairs,) = gated_pairs([metric.series], result.tolerance)
        if contradiction := next(_contradictions(metric, pairs, result), None):
            reason = f"{key} passes on its first {used} pairs, but {contradiction}, beyond the tolerance"
            metrics[at] = replace(
                metric, judgement=replace(metric.judgement, verdict="inconclusive"), withheld=reason
            )
            reasons.append(reason)
        elif (
            take_look(pairs, len(pairs.base), result.max_pairs).tail_slower
            and not metric.judgement.tail_warning
        ):
            warnings.append(f"The tail of {key} got slower in the pairs after the first {used}.")
    if not reasons:
        return replace(result, warnings=tuple(warnings))
    metrics.sort(key=lambda metric: not metric.withheld)
    return replace(
        result, verdict="inconclusive", reason=reasons[0], metrics=tuple(metrics), warnings=tuple(warnings)
    )


def _contradictions(metric: MetricResult, pairs: Pairs, result: GateResult) -> Iterator[str]:
    """All the rest, then each short stretch of it, as a robust estimate would ignore a slow minority."""
    used, total = metric.judgement.pairs_used, len(pairs.base)
    gated = sum(other.series.gated for other in result.metrics)
    for size in dict.fromkeys((total - used, min(total - used, MIN_PAIRS))):
        starts = np.unique([*range(used, total - size, size // 2), total - size])
        base, head = (sliding_window_view(side, size)[starts] for side in (pairs.base, pairs.head))
        look = take_look(
            replace(pairs, base=base, head=head), size, result.max_pairs, among=gated * len(starts)
        )
        for at in np.flatnonzero(look.beyond):
            yield f"pairs {starts[at] + 1} to {starts[at] + size} changed by {metric.amount(look.change[at])}"
    change = float(take_look(pairs, total, result.max_pairs).change)
    if (-change if pairs.higher_is_better else change) > pairs.tolerance:
        yield f"all {total} changed by {metric.amount(change)}"
