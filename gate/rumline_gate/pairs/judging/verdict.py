"""From series of samples to the gate's answer, with the stage that slowed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rumline_gate.pairs.judging.judgement import Judgement, judge_together, judgement_of, sample_fault
from rumline_gate.pairs.judging.result import GateResult, MetricResult, percent
from rumline_gate.pairs.metrics import FIRST_LOAD, STAGE, STEP, TOTAL
from rumline_gate.pairs.record import RecordedMetric, Refusal
from rumline_gate.stats.sequential import MIN_PAIRS, Floats, InterimTest, Pairs, interim_test

_CLOCK_STEP_MS = 1.0  # the snippet's
# A stage is named only if it accounts for this share of the metric's slowdown.
_MIN_SHARE = 0.25
_FIRST_SHOWN_PAIRS = 6  # with fewer, the interval is too wide to share a chart


def gated_pairs(series: Sequence[RecordedMetric], tolerance: float) -> list[Pairs]:
    """Raises Refusal unless every gated series can be judged."""
    metrics = []
    for one in series:
        if not one.gated:
            continue
        base, head = (np.array(side, dtype=np.float64) for side in (one.base, one.head))
        pairs = Pairs(
            base,
            head,
            one.absolute_tolerance or tolerance,
            one.absolute_tolerance is not None,
            one.higher_is_better,
        )
        if fault := sample_fault(pairs):
            code, reason = fault
            if any(value is not None and math.isnan(value) for value in (*one.base, *one.head)):
                code, reason = "not-finite", "a sample is not finite (NaN)"
            hint = "; a metric that can be 0 needs an absolute tolerance" if reason.endswith("(0)") else ""
            raise Refusal(code, f"{one.key}: {reason}{hint}")
        metrics.append(pairs)
    if not metrics:
        raise Refusal("missing-samples", "there are no samples of any gated metric")
    return metrics


def judge_series(series: Sequence[RecordedMetric], tolerance: float, max_pairs: int) -> GateResult:
    judgements, _ = judge_together(gated_pairs(series, tolerance), max_pairs)
    used = max(judgement.pairs_used for judgement in judgements)
    gated = [
        _result(
            one,
            judgement,
            one.absolute_tolerance is not None,
            *(np.array(side) for side in (one.base, one.head)),
        )
        for one, judgement in zip((one for one in series if one.gated), judgements, strict=True)
    ]
    stages = sum(one.stage_of is not None for one in series)
    others = [found for one in series if not one.gated and (found := _describe(one, used, max_pairs, stages))]
    gated = [replace(metric, slowed_stage=_slowed_stage(metric, others)) for metric in gated]
    gated.sort(key=_rank)

    result = GateResult(
        verdict=gated[0].judgement.verdict,
        reason="",
        tolerance=tolerance,
        pairs_used=used,
        max_pairs=max_pairs,
        metrics=(*gated, *others),
        warnings=tuple(_tail_warnings(gated)),
    )
    return replace(result, reason=_reason(result))


def _rank(metric: MetricResult) -> tuple[int, bool, bool, float]:
    """Within a verdict, what tells most: one with a stage, then a wait of the user's, then the largest."""
    verdict = ("fail", "inconclusive", "pass").index(metric.judgement.verdict)
    is_wait = metric.series.metric.startswith((TOTAL, STEP))
    return verdict, metric.slowed_stage is None, not is_wait, -metric.worsening


def narrowing(metric: MetricResult, result: GateResult) -> list[InterimTest]:
    """A gated metric's interval as its pairs came, also between the tests. Only for showing."""
    (pairs,) = gated_pairs([metric.series], result.tolerance)
    among = sum(other.series.gated for other in result.metrics)
    last = metric.pairs_shown
    counts = [*range(_FIRST_SHOWN_PAIRS, last, 1 + last // 60), last]
    tests = (interim_test(pairs, count, result.max_pairs, among=among) for count in counts)
    return [test for test in tests if np.isfinite(test.high)]


def _result(
    series: RecordedMetric, judgement: Judgement, absolute: bool, base: Floats, head: Floats
) -> MetricResult:
    base_median, head_median = (float(np.median(side[: judgement.pairs_used])) for side in (base, head))
    return MetricResult(series, judgement, absolute, base_median, head_median)


def _describe(series: RecordedMetric, pairs: int, max_pairs: int, stages: int) -> MetricResult | None:
    """A metric that decides nothing is shown from those pairs that have it."""
    count = min(pairs, len(series.base), len(series.head))
    both = np.array([series.base[:count], series.head[:count]], dtype=np.float64)
    base, head = both[:, np.isfinite(both).all(axis=0)]
    if not len(base):
        return None
    absolute = bool(series.stage_of or series.absolute_tolerance or min(base.min(), head.min()) <= 0)
    scale = (series.absolute_tolerance or _CLOCK_STEP_MS) if absolute else 0
    test = interim_test(
        Pairs(base, head, scale, absolute), pairs, max_pairs, among=stages if series.stage_of else 1
    )
    return _result(series, replace(judgement_of([test]), tail_warning=False), absolute, base, head)


def has_slowed(stage: MetricResult) -> bool:
    return stage.judgement.low > 0 and stage.judgement.change >= _CLOCK_STEP_MS


def _slowed_stage(metric: MetricResult, others: Sequence[MetricResult]) -> str | None:
    if metric.judgement.verdict != "fail":
        return None
    name = metric.series.metric
    total = name if name.startswith(TOTAL) else f"{TOTAL}{FIRST_LOAD}"
    slowdown = metric.judgement.change * (1 if metric.absolute else metric.base_median)
    suspects = [
        stage
        for stage in others
        if stage.series.scenario == metric.series.scenario
        and stage.series.stage_of is not None
        and (name == "cpu" or name.startswith(STEP) or stage.series.stage_of == total)
        and has_slowed(stage)
        and stage.judgement.change >= _MIN_SHARE * slowdown
    ]
    return max(suspects, key=lambda stage: stage.judgement.change).series.key if suspects else None


def stage_name(stage: RecordedMetric) -> tuple[str, str]:
    """The event's name and the stage's."""
    event = (stage.stage_of or "").removeprefix(TOTAL)
    return event, stage.metric.removeprefix(f"{STAGE}{event}:")


def _tail_warnings(gated: Sequence[MetricResult]) -> Iterator[str]:
    for metric in gated:
        judgement = metric.judgement
        if judgement.tail_warning and judgement.verdict != "fail":
            yield (
                f"The tail of {metric.series.key} got slower: of {judgement.pairs_used} pairs, the head "
                f"was far slower in {judgement.slow_heads} and the base in {judgement.slow_bases}."
            )


def allowance(metric: MetricResult, tolerance: float) -> str:
    limit = metric.series.absolute_tolerance
    return percent(tolerance) if limit is None else f"{limit:g} {metric.series.unit}".rstrip()


def finding(metric: MetricResult, result: GateResult) -> str:
    """One sentence on a gated metric."""
    if metric.withheld:
        return metric.withheld
    judgement = metric.judgement
    relation = {"pass": "within", "fail": "beyond", "inconclusive": "neither clearly within nor beyond"}
    words = (
        f"{metric.series.key} changed by {metric.amount(judgement.change)} ({metric.interval()}), "
        f"{relation[judgement.verdict]} the tolerance of {allowance(metric, result.tolerance)}"
    )
    if metric.series.higher_is_better:
        words += "; higher is better"
    for stage in result.metrics:
        if stage.series.key == metric.slowed_stage:
            event, name = stage_name(stage.series)
            words += f"; the stage '{name}' of {event} slowed by {stage.judgement.change:,.0f} ms"
    return words


def _reason(result: GateResult) -> str:
    deciding = [m for m in result.metrics if m.series.gated and m.judgement.verdict == result.verdict]
    if result.verdict == "pass" and len(deciding) > 1:
        return f"all {len(deciding)} gated metrics are within the tolerance"
    if short := next((m for m in deciding if m.judgement.pairs_used < MIN_PAIRS), None):
        return f"a verdict needs {MIN_PAIRS} pairs, and {short.series.key} has {short.judgement.pairs_used}"
    return finding(deciding[0], result)
