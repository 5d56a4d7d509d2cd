"""A gated metric's charts: its samples, and its interval narrowing as the pairs came."""

import math

from rumline_core.reports.charts import Axis, Level, Marker, Plot, Point, Series
from rumline_gate.pairs.judging.result import GateResult, MetricResult
from rumline_gate.pairs.judging.verdict import narrowing

_MAX_DRAWN_PAIRS = 1000


def samples_chart(metric: MetricResult) -> Plot:
    every = math.ceil(metric.pairs_shown / _MAX_DRAWN_PAIRS)

    def points(samples: list[float | None], diamonds: bool) -> list[Point]:
        return [
            Point(pair, value, f"pair {pair}: {metric.value(value)}", shape="diamond" if diamonds else "dot")
            for pair, value in enumerate(samples[: metric.pairs_shown], 1)
            if value is not None and (pair - 1) % every == 0
        ]

    series = metric.series
    return Plot(
        f"{series.key}: samples",
        [
            Series(points(series.base, False), "base", "blue"),
            Series(points(series.head, True), "head", "orange"),
        ],
        Axis("pair"),
        Axis(series.unit, include=[0]),
        markers=_stop_markers(metric),
        caption=f"One pair in {every} is drawn." if every > 1 else "",
        height_px=160,
    )


def interval_chart(metric: MetricResult, result: GateResult) -> Plot:
    factor = 1 if metric.absolute else 100

    def point(pairs: int, change: float, low: float, high: float) -> Point:
        tooltip = f"{pairs} pairs: {metric.amount(change)} ({metric.amount(low)} to {metric.amount(high)})"
        return Point(pairs, factor * change, tooltip, factor * low, factor * high)

    trail = [
        point(at.pairs, float(at.change), float(at.low), float(at.high)) for at in narrowing(metric, result)
    ]
    tests = [point(test.pairs, test.change, test.low, test.high) for test in metric.judgement.looks]
    limit = factor * (metric.series.absolute_tolerance or result.tolerance)
    within, beyond = ("over", "under") if metric.series.higher_is_better else ("under", "over")
    return Plot(
        f"{metric.series.key}: the interval as the pairs came",
        [
            Series(trail, "95% interval", style="band"),
            Series(tests, "change at each test", style="dots-and-line"),
        ],
        Axis("pairs so far", include=[0]),
        Axis(f"change, {metric.series.unit if metric.absolute else '%'}", include=[0]),
        [Level(-limit if metric.series.higher_is_better else limit, "tolerance", "red")],
        markers=_stop_markers(metric),
        caption=f"An interval wholly {within} the dashed line passes, and one wholly {beyond} it fails.",
        height_px=160,
    )


def _stop_markers(metric: MetricResult) -> list[Marker]:
    used = metric.judgement.pairs_used
    label = "the rule stopped"
    return [Marker(used, label, "grey", f"{label} after {used} pairs")] if used < metric.pairs_shown else []
