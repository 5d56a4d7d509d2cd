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
from rumline_core.reports.numbers import MISSING, counted, milliseconds, number, signed
from rumline_core.verdicts import Verdict
from rumline_gate.lighthouse.charts import difference_narrowing, metric_charts, runs_chart, score_narrowing
from rumline_gate.lighthouse.comparison import Comparison, worst_first
from rumline_gate.lighthouse.estimate import Estimate, Figure
from rumline_gate.lighthouse.scoring import short_name, unit

_TITLE = "Rumline Lighthouse"
_MAX_CHARTED_PAGES = 6  # the charts of one take 20 to 60 KB
_TONES_AND_OUTCOMES: Mapping[Verdict, tuple[Tone, Outcome]] = {
    "pass": ("good", "passed"),
    "fail": ("bad", "failure"),
    "inconclusive": ("warning", "skipped"),
    "not-measured": ("bad", "error"),
}


def score_report(pages: Mapping[str, Estimate], warnings: Sequence[str]) -> Report:
    ranked = sorted(pages.items(), key=lambda item: item[1].score.value)
    cases = [
        Case(
            f"performance score{f' of {page}' if len(pages) > 1 else ''}", "passed", _score_line(page, found)
        )
        for page, found in ranked
    ]
    headline, blocks = cases[0].message, _warnings(warnings)
    if len(pages) == 1:
        return Report(_TITLE, Text(headline), [*blocks, *_score_blocks(ranked[0][1], charts=True)], cases)
    rows = [
        [page, str(len(found.runs)), number(found.score.value, 1), _bounds(found.score)]
        for page, found in ranked
    ]
    blocks.append(_table(["Page", "Runs", "Score", _level(ranked[0][1].confidence)], rows))
    for rank, (page, found) in enumerate(ranked):
        blocks.append(Details(page, list(_score_blocks(found, charts=rank < _MAX_CHARTED_PAGES))))
    return Report(_TITLE, Text(f"{headline}, the lowest of {len(pages)} different pages"), blocks, cases)


def _score_line(page: str, found: Estimate) -> str:
    if found.score.low is None:
        return f"Score {found.score.value:g} from one run, which gives no interval, for {page}"
    interval = f"{_level(found.confidence)} {_bounds(found.score)}"
    return f"Score {found.score.value:.1f} ({interval}) from {len(found.runs)} runs of {page}"


def _score_blocks(found: Estimate, charts: bool) -> Iterator[Block]:
    rows = [
        [
            short_name(metric),
            _value(metric, part.value.value),
            _value_bounds(metric, part.value),
            f"{part.points.value:.1f} of {part.max_points:.3g}",
            f"{part.max_points - part.points.value:.1f}",
        ]
        for metric, part in sorted(found.metrics.items(), key=lambda m: m[1].points.value - m[1].max_points)
    ]
    sides = {"Runs": found}
    yield Text(f"{', '.join(sorted({run.url for run in found.runs}))}; {_conditions(found)}", "muted")
    yield _table(["Metric", "Estimate", _level(found.confidence), "Points", "Lost"], rows)
    if charts:
        yield from (runs_chart(sides), *score_narrowing(found))
        yield Details("Each run", [_runs_table(sides), *metric_charts(sides)])


def comparison_report(comparisons: Sequence[Comparison], warnings: Sequence[str], note: str = "") -> Report:
    ranked = worst_first(comparisons)
    blocks, several = _warnings(warnings), len(ranked) > 1
    if several:
        blocks.append(_pages_table(ranked))
    for rank, comparison in enumerate(ranked):
        page_blocks = list(_comparison_blocks(comparison, charts=rank < _MAX_CHARTED_PAGES))
        if not several:
            blocks += page_blocks
        elif comparison.verdict in ("fail", "not-measured") or rank == 0:
            blocks += [Heading(comparison.page), *([_headline(comparison)] if rank else []), *page_blocks]
        else:
            blocks.append(Details(comparison.page, [_headline(comparison), *page_blocks]))
    if note:
        blocks.append(Text(note, "muted"))
    cases = [
        Case(_case_name(c, several), _TONES_AND_OUTCOMES[c.verdict][1], _headline(c).text) for c in ranked
    ]
    return Report(_TITLE, _headline(ranked[0]), blocks, cases)


def _case_name(comparison: Comparison, several: bool) -> str:
    page = f"{comparison.page} in " if several and comparison.page != comparison.head_label else ""
    return f"{page}{comparison.head_label} against {comparison.base_label}"


def _pages_table(comparisons: Sequence[Comparison]) -> Table:
    rows: list[list[str | Text]] = [
        [
            c.page,
            Text(c.verdict.replace("-", " "), _TONES_AND_OUTCOMES[c.verdict][0]),
            *(_change(c.difference) if c.difference else [MISSING, MISSING]),
            *(number(side.score.value if side else None, 1) for side in (c.base, c.head)),
        ]
        for c in comparisons
    ]
    return _table(["Page", "Verdict", "Points", _level(comparisons[0].rule.confidence), "Base", "Head"], rows)


def _headline(comparison: Comparison) -> Text:
    text = f"{comparison.verdict.upper().replace('-', ' ')}: "
    if difference := comparison.difference:
        text += f"{signed(difference.value, 1)} points"
        if difference.low is not None:
            text += f" ({_level(comparison.rule.confidence)} {_signed_bounds(difference)})"
        text += f" for {comparison.page}; "
    elif comparison.page and comparison.page not in comparison.reason.split():
        text += f"for {comparison.page}, "
    return Text(text + comparison.reason, _TONES_AND_OUTCOMES[comparison.verdict][0])


def _comparison_blocks(comparison: Comparison, charts: bool) -> Iterator[Block]:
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
    if charts:
        sides = {"Base": base, "Head": head}
        yield from (runs_chart(sides), *difference_narrowing(comparison))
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


def _bounds(figure: Figure) -> str:
    return "none" if figure.low is None else f"{number(figure.low, 1)} to {number(figure.high, 1)}"


def _signed_bounds(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return "none"
    return f"{signed(figure.low, 1)} to {signed(figure.high, 1)}"
