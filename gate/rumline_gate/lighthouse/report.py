"""Lighthouse results as reports for people."""

from collections.abc import Iterator, Mapping, Sequence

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
from rumline_core.reports.numbers import counted, milliseconds, number, signed
from rumline_core.verdicts import Verdict
from rumline_gate.lighthouse.charts import difference_narrowing, metric_charts, runs_chart, score_narrowing
from rumline_gate.lighthouse.comparison import Comparison, worst
from rumline_gate.lighthouse.estimate import Estimate, Figure
from rumline_gate.lighthouse.scoring import short_name, unit

_TITLE = "Rumline Lighthouse"
_LOOKS: Mapping[Verdict, tuple[Tone, Outcome]] = {
    "pass": ("good", "passed"),
    "fail": ("bad", "failure"),
    "inconclusive": ("warning", "skipped"),
    "not-measured": ("bad", "error"),
}


def score_report(found: Estimate, warnings: Sequence[str]) -> Report:
    level = _level(found.confidence)
    if found.score.low is None:
        headline = f"Score {found.score.value:g} from one run, which gives no interval"
    else:
        bounds = f"{number(found.score.low, 1)} to {number(found.score.high, 1)}"
        headline = f"Score {found.score.value:.1f} ({level} {bounds}) from {len(found.runs)} runs"
    rows = [
        [
            short_name(metric),
            _value(metric, part.value.value),
            _value_bounds(metric, part.value),
            f"{part.points.value:.1f} of {part.most_points:.3g}",
            f"{part.most_points - part.points.value:.1f}",
        ]
        for metric, part in sorted(found.metrics.items(), key=lambda m: m[1].points.value - m[1].most_points)
    ]
    sides = {"Runs": found}
    blocks = [
        Text(f"{', '.join(sorted({run.url for run in found.runs}))}; {_conditions(found)}", "muted"),
        _table(["Metric", "Estimate", level, "Points", "Lost"], rows),
        *_warnings(warnings),
        runs_chart(sides),
        *score_narrowing(found),
        Details("Each run", [_runs_table(sides), *metric_charts(sides)]),
    ]
    return Report(_TITLE, Text(headline), blocks, [Case("performance score", "passed", headline)])


def comparison_report(comparisons: Sequence[Comparison], warnings: Sequence[str], note: str = "") -> Report:
    blocks = _warnings(warnings)
    for comparison in comparisons:
        if len(comparisons) > 1:
            blocks += [Heading(comparison.head_label), _headline(comparison)]
        blocks += _comparison_blocks(comparison)
    if note:
        blocks.append(Text(note, "muted"))
    cases = [
        Case(f"{c.head_label} against {c.base_label}", _LOOKS[c.verdict][1], _headline(c).text)
        for c in comparisons
    ]
    chief = worst(comparisons)
    return Report(_TITLE, _headline(chief, chief.head_label if len(comparisons) > 1 else ""), blocks, cases)


def _headline(comparison: Comparison, subject: str = "") -> Text:
    text = f"{comparison.verdict.upper().replace('-', ' ')}{f' for {subject}' if subject else ''}: "
    if difference := comparison.difference:
        text += f"{signed(difference.value, 1)} points"
        if difference.low is not None:
            text += f" ({_level(comparison.rule.confidence)} {_signed_bounds(difference)})"
        text += "; "
    return Text(text + comparison.reason, _LOOKS[comparison.verdict][0])


def _comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    base, head, difference = comparison.base, comparison.head, comparison.difference
    if not base or not head or not difference:
        return
    for name, label, side in (("Base", comparison.base_label, base), ("Head", comparison.head_label, head)):
        yield Text(f"{name}: {label}; {counted(len(side.runs), 'run')}; {_conditions(side)}", "muted")
    rows = [["Score", f"{base.score.value:.1f}", f"{head.score.value:.1f}", *_change(difference)]]
    for metric, share in sorted(comparison.shares.items(), key=lambda item: item[1].value):
        values = [_value(metric, side.metrics[metric].value.value) for side in (base, head)]
        rows.append([short_name(metric), *values, *_change(share)])
    yield _table(["", "Base", "Head", "Points", _level(comparison.rule.confidence)], rows)
    sides = {"Base": base, "Head": head}
    yield runs_chart(sides)
    yield from difference_narrowing(comparison)
    yield Details("Each run", [_runs_table(sides), *metric_charts(sides)])


def _change(figure: Figure) -> list[str | Text]:
    """Coloured only where the interval, as shown, leaves out zero."""
    tone: Tone = "plain"
    if figure.low is not None and figure.high is not None:
        tone = "bad" if round(figure.high, 1) < 0 else "good" if round(figure.low, 1) > 0 else "plain"
    return [Text(signed(figure.value, 1), tone), _signed_bounds(figure)]


def _runs_table(sides: Mapping[str, Estimate]) -> Table:
    metrics = list(next(iter(sides.values())).metrics)
    rows = [
        [
            f"{name} {position}" if len(sides) > 1 else str(position),
            f"{run.score:g}",
            *(_value(metric, run.values[metric]) for metric in metrics),
        ]
        for name, side in sides.items()
        for position, run in enumerate(side.runs, 1)
    ]
    return _table(["Run", "Score", *map(short_name, metrics)], rows)


def _table(titles: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> Table:
    return Table([Column(title, numeric=at > 0) for at, title in enumerate(titles)], rows)


def _warnings(warnings: Sequence[str]) -> list[Block]:
    return [Text(f"Warning: {warning}", "warning") for warning in warnings]


def _conditions(found: Estimate) -> str:
    return f"Lighthouse {', '.join(sorted({run.version for run in found.runs}))}, {found.runs[0].form_factor}"


def _level(confidence: float) -> str:
    return f"{100 * confidence:g}% interval"


def _value(metric: str, value: float) -> str:
    return milliseconds(value) if unit(metric) else number(value, 3)


def _value_bounds(metric: str, figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return "none"
    return f"{_value(metric, figure.low).removesuffix(' ms')} to {_value(metric, figure.high)}"


def _signed_bounds(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return "none"
    return f"{signed(figure.low, 1)} to {signed(figure.high, 1)}"
