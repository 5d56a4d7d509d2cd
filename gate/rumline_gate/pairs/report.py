"""The gate's result as a report: tables for every form, and charts for the HTML page."""

import math
from collections.abc import Iterator, Sequence

from rumline_core.reports.html import BLUE, GREY, ORANGE, RED, chart_text
from rumline_core.reports.model import (
    Block,
    Case,
    Chart,
    Column,
    Details,
    Heading,
    Outcome,
    Report,
    Table,
    Text,
    Tone,
)
from rumline_gate.pairs.record import PairRecord, Side
from rumline_gate.pairs.result import GateResult, MetricResult
from rumline_gate.pairs.verdict import allowance, finding, has_slowed, narrowing, stage_name

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "warning",
    "not-measured": "warning",
}
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failure", "inconclusive": "skipped"}
_FIGURES = [Column(title, numeric=True) for title in ("Change", "95% interval", "Base", "Head")]


def gate_report(result: GateResult) -> Report:
    headline = Text(f"{result.verdict.upper().replace('-', ' ')}: {result.reason}", _TONES[result.verdict])
    gated = [metric for metric in result.metrics if metric.series.gated]
    cases = [Case(m.series.key, _OUTCOMES[m.judgement.verdict], finding(m, result)) for m in gated]
    return Report(
        "Rumline pair gate",
        headline,
        list(_blocks(result, gated)),
        cases or [Case("measured", "error", headline.text)],
    )


def _blocks(result: GateResult, gated: Sequence[MetricResult]) -> Iterator[Block]:
    record = result.record
    if result.metrics:
        sides = f"Head: {_side(record.head)}. Base: {_side(record.base)}. " if record else ""
        yield Text(f"{sides}Pairs used: {result.pairs_used}. Base and head are medians.", "muted")
    yield from (Text(f"Warning: {warning}", "warning") for warning in result.warnings)
    stages = [metric for metric in result.metrics if metric.series.stage_of and not metric.series.gated]
    if result.metrics:
        rows = [
            _row(metric, result)
            for metric in result.metrics
            if metric.series.gated or not metric.series.stage_of
        ]
        yield Table([Column("Metric"), Column("Verdict"), *_FIGURES, Column("Tolerance", numeric=True)], rows)
    if slowed := [stage for stage in stages if has_slowed(stage)]:
        yield Heading("Stages that slowed")
        yield _stage_table(sorted(slowed, key=lambda stage: -stage.judgement.change))
    if stages:
        yield Details("All stages", [_stage_table(stages)])
    for metric in sorted(gated, key=lambda metric: metric.judgement.verdict != result.verdict):
        yield _samples_chart(metric)
        if math.isfinite(metric.judgement.high):
            yield _interval_chart(metric, result)
    if record:
        yield Details("How it was measured", [Table([Column("Item"), Column("Value")], _provenance(record))])


def _side(side: Side) -> str:
    return f"{side.source} ({side.commit[:12]})" if side.commit else side.source


def _figures(metric: MetricResult) -> list[str]:
    medians = (
        f"{f'{value:,.0f}' if abs(value) >= 100 else f'{value:.3g}'} {metric.series.unit}".rstrip()
        for value in (metric.base_median, metric.head_median)
    )
    return [metric.amount(metric.judgement.change), metric.interval(), *medians]


def _row(metric: MetricResult, result: GateResult) -> list[str | Text]:
    if not metric.series.gated:
        return [Text(cell, "muted") for cell in (metric.series.key, "not gated", *_figures(metric), "")]
    verdict = metric.judgement.verdict
    return [
        metric.series.key,
        Text(verdict, _TONES[verdict]),
        *_figures(metric),
        allowance(metric, result.tolerance),
    ]


def _stage_table(stages: Sequence[MetricResult]) -> Table:
    rows: list[list[str | Text]] = []
    for stage in stages:
        event, name = stage_name(stage.series)
        shown = Text(name, "bad" if has_slowed(stage) else "plain")
        rows.append([f"{stage.series.scenario}/{event}", shown, *_figures(stage)])
    return Table([Column("Load or transition"), Column("Stage"), *_FIGURES], rows)


def _provenance(record: PairRecord) -> list[list[str]]:
    machine, harness = record.machine, record.harness
    items = {
        "When": record.created,
        "Base": _side(record.base),
        "Head": _side(record.head),
        "Browser": record.browser,
        "Machine": ", ".join(
            filter(
                None, (machine.system, machine.processor, f"{machine.cores} cores" if machine.cores else "")
            )
        ),
        "Harness": f"{harness.name} {harness.revision}, Rumline {harness.rumline}",
        "Conditions": ", ".join(
            f"{name} {value}" for name, value in record.conditions.items() if value != []
        ),
        "Fingerprint": record.fingerprint,
        "Seed": str(record.seed),
        "Stopped": record.stopped,
    }
    return [[name, value] for name, value in items.items() if value]


def _samples_chart(metric: MetricResult) -> Chart:
    series, used = metric.series, metric.judgement.pairs_used
    traces = [
        {
            "name": name,
            "x": list(range(1, used + 1)),
            "y": samples[:used],
            "mode": "markers",
            "marker": {"color": colour, "symbol": symbol, "size": 8},
        }
        for name, samples, colour, symbol in (
            ("base", series.base, BLUE, "circle"),
            ("head", series.head, ORANGE, "diamond"),
        )
    ]
    layout = {
        "xaxis": {"title": {"text": "pair"}, "zeroline": False},
        "yaxis": {"title": {"text": chart_text(series.unit)}, "rangemode": "tozero"},
        "hovermode": "x",
    }
    return Chart(f"{series.key}: samples", traces, layout, height_px=240)


def _interval_chart(metric: MetricResult, result: GateResult) -> Chart:
    looks, factor = metric.judgement.looks, 1 if metric.absolute else 100
    limit = factor * (metric.series.absolute_tolerance or result.tolerance)
    edges = [0, looks[-1].pairs * 1.08]
    trail = narrowing(metric, result)
    band = {
        "name": "95% interval",
        "x": [look.pairs for look in (*trail, *reversed(trail))],
        "y": [factor * float(look.low) for look in trail]
        + [factor * float(look.high) for look in reversed(trail)],
        "fill": "toself",
        "fillcolor": f"{BLUE}33",
        "mode": "none",
        "hoverinfo": "skip",
    }
    estimate = {
        "name": "change at each look",
        "x": [look.pairs for look in looks],
        "y": [factor * look.change for look in looks],
        "error_y": {
            "array": [factor * (look.high - look.change) for look in looks],
            "arrayminus": [factor * (look.change - look.low) for look in looks],
            "width": 6,
        },
        "mode": "lines+markers",
        "line": {"color": GREY},
        "marker": {"color": BLUE, "size": 8},
    }
    bar = {
        "name": "tolerance",
        "x": edges,
        "y": [limit, limit],
        "mode": "lines",
        "line": {"color": RED, "dash": "dash"},
    }
    suffix = f" {chart_text(metric.series.unit)}" if metric.absolute else "%"
    layout = {
        "xaxis": {"title": {"text": "pairs so far"}, "range": edges, "zeroline": False},
        "yaxis": {"ticksuffix": suffix, "rangemode": "tozero", "hoverformat": ".1f"},
    }
    caption = "At a look, an interval wholly under the tolerance passes, and one wholly over it fails."
    return Chart(
        f"{metric.series.key}: the interval as the pairs came",
        [band, estimate, bar],
        layout,
        caption,
        height_px=240,
    )
