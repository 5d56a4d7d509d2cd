"""The gate's result as a report: tables for every form, and charts for the HTML page."""

import math
from collections.abc import Iterator, Sequence

from rumline_core.reports.model import (
    Block,
    Case,
    Column,
    Details,
    Heading,
    Outcome,
    Report,
    Table,
    Text,
    Tone,
)
from rumline_core.reports.numbers import MISSING, byte_size, milliseconds, signed
from rumline_gate.pairs.judging.result import GateResult, MetricResult
from rumline_gate.pairs.judging.verdict import allowance, finding, has_slowed, stage_name
from rumline_gate.pairs.record import PairRecord, RecordedBuild, Transfer
from rumline_gate.pairs.reporting.charts import interval_chart, samples_chart
from rumline_gate.pairs.transfers import by_type, grown, slowed

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "warning",
    "not-measured": "warning",
}
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failure", "inconclusive": "skipped"}
_MAX_CHARTED_METRICS = 8  # the charts of one take up to 35 KB for 100 pairs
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
    if any(metric.pairs_shown > result.pairs_used for metric in gated):
        yield Text(f"The table's figures are those of the first {result.pairs_used} pairs.", "muted")
    yield from (Text(f"Warning: {warning}", "warning") for warning in result.warnings)
    stages = [metric for metric in result.metrics if metric.series.stage_of and not metric.series.gated]
    if result.metrics:
        rows = [
            _row(metric, result)
            for metric in result.metrics
            if metric.series.gated or not metric.series.stage_of
        ]
        yield Table([Column("Metric"), Column("Verdict"), *_FIGURES, Column("Tolerance", numeric=True)], rows)
    if slower := [stage for stage in stages if has_slowed(stage)]:
        yield Heading("Stages that slowed")
        yield _stage_table(sorted(slower, key=lambda stage: -stage.judgement.change))
    if result.metrics and record and record.transfers:
        tables = list(_transfer_blocks(record.transfers))
        yield from tables if result.verdict == "fail" else [Details("Bytes and requests", tables)]
    if stages:
        yield Details("All stages", [_stage_table(stages)])
    for metric in gated[:_MAX_CHARTED_METRICS]:
        yield samples_chart(metric)
        if math.isfinite(metric.judgement.high):
            yield interval_chart(metric, result)
    if record:
        yield Details("How it was measured", [Table([Column("Item"), Column("Value")], _provenance(record))])


def _side(side: RecordedBuild) -> str:
    return f"{side.source} ({side.commit[:12]})" if side.commit else side.source


def _figures(metric: MetricResult) -> list[str]:
    medians = map(metric.value, (metric.base_median, metric.head_median))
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


def _transfer_blocks(transfers: Sequence[Transfer]) -> Iterator[Block]:
    skipped = len({one.scenario for one in transfers}) == 1  # the column of scenarios

    def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
        columns = [Column(title, numeric=at > 1) for at, title in enumerate(("Scenario", *titles))]
        return Table(columns[skipped:], [row[skipped:] for row in rows])

    def sizes(one: Transfer) -> list[str]:
        change = ("+" if one.added_bytes > 0 else "") + byte_size(one.added_bytes)
        return [
            change,
            *(byte_size(side.bytes) if side.requests else MISSING for side in (one.base, one.head)),
        ]

    def times(one: Transfer) -> list[str]:
        sides = (milliseconds(side.ms if side.requests else None) for side in (one.base, one.head))
        return [f"{signed(one.added_ms)} ms", *sides]

    yield Heading("Bytes and requests by type")
    totals = [
        [t.scenario, t.type, *sizes(t), f"{t.base.requests} to {t.head.requests}"] for t in by_type(transfers)
    ]
    yield table(["Type", "Change", "Base", "Head", "Requests"], totals)
    for title, chosen, figures in (
        ("Files that grew most", grown(transfers), sizes),
        ("Requests that slowed most", slowed(transfers), times),
    ):
        if chosen:
            yield Heading(title)
            yield table(
                ["Address", "Change", "Base", "Head"], [[t.scenario, t.name, *figures(t)] for t in chosen]
            )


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
