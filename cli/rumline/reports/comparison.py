"""The report of `rumline compare` and `rumline canary`."""

from collections.abc import Iterator, Sequence

from rumline.reports.explanation import finding_blocks
from rumline.reports.selection import selection
from rumline.reports.summary import name_label
from rumline_aggregator.answers.comparison import ComparedFigures, ComparedName, Comparison, Culprit
from rumline_aggregator.answers.comparison_text import basis, event_lines, overall_lines, size, standing
from rumline_core.model.vitals import VITALS
from rumline_core.reports.model import Block, Column, Report, Table, Text, Tone
from rumline_core.reports.numbers import MISSING, milliseconds, moment, number, percent, signed

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "warning",
    "not-measured": "warning",
}
_SHOWN_CULPRITS = 10
_SHOWN_NAMES = 20


def comparison_report(answer: Comparison, title: str = "Rumline comparison") -> Report:
    headline = Text(f"{answer.verdict.upper()}  {answer.reason}", _TONES[answer.verdict])
    subject = [Text(f"  app   {selection(answer.app, answer.filters)}")] if answer.filters else []
    figures = _figures(answer, answer.overall) if answer.overall else ()
    return Report(title, headline, [*subject, *figures, *map(Text, answer.notes)])


def _figures(answer: Comparison, overall: ComparedFigures) -> Iterator[Block]:
    for title, side in (("base", answer.base), ("head", answer.head)):
        period = f"{moment(side.start_ms or 0)[:-3]} to {moment(side.end_ms or 0)[:-3]} UTC"
        yield Text(f"  {title}  {side.release}: {size(side, answer.sampled)}, {period}")
    yield from finding_blocks(answer.audience_findings, answer.reason)
    if answer.culprits:
        yield _culprits(answer.culprits[:_SHOWN_CULPRITS])
    if answer.new_names:
        yield _new_names(answer.new_names[:_SHOWN_NAMES])
    if names := [name for name in answer.names if not name.is_new]:
        yield _names(names[:_SHOWN_NAMES])
    rows = [[title, *vars(line).values()] for title, line in overall_lines(overall).items()]
    if rows:
        yield Table(
            [Column(f"{answer.app}, overall"), *_numeric("Base", "Head", "Change", "95% interval")], rows
        )
    if len(names) > _SHOWN_NAMES:
        yield Text(f"The worst {_SHOWN_NAMES} of {len(names)} names are shown; --json has all.")
    yield Text(basis(answer))


def _numeric(*titles: str) -> list[Column]:
    return [Column(title, numeric=True) for title in titles]


def _culprits(culprits: Sequence[Culprit]) -> Table:
    rows = [
        [name_label(culprit.name, culprit.kind), culprit.stage, f"{signed(culprit.change_ms)} ms"]
        for culprit in culprits
    ]
    columns = [Column("Culprit"), Column("Stage"), *_numeric("Mean change")]
    if any(culprit.target for culprit in culprits):
        columns.append(Column("Mostly"))
        for row, culprit in zip(rows, culprits, strict=True):
            row.append(culprit.target.target if culprit.target else "")
    return Table(columns, rows)


def _names(names: Sequence[ComparedName]) -> Table:
    rows: list[list[str | Text]] = []
    for name in names:
        lines = event_lines(name)
        typical = lines["Typical time"]
        verdict = Text(standing(name), _TONES[name.verdict])
        figures = typical.change, typical.interval, lines["APDEX"].change, lines["Errors"].change
        rows.append([name_label(name.name, name.kind), verdict, *figures])
    return Table(
        [Column("Name"), Column("Verdict"), *_numeric("Typical", "95% interval", "APDEX", "Errors")], rows
    )


def _new_names(names: Sequence[ComparedName]) -> Table:
    heads = [(name, name.own.head) for name in names if name.own.head]
    metrics = [metric for metric in VITALS if any(metric in head.vitals for _, head in heads)]
    rows = [
        [
            name_label(name.name, name.kind),
            number(name.events.head),
            milliseconds(head.typical_ms),
            milliseconds(head.p95_ms),
            number(head.apdex, 3),
            percent(head.errors, 2),
            *(
                VITALS[metric].format(head.vitals[metric]) if metric in head.vitals else MISSING
                for metric in metrics
            ),
        ]
        for name, head in heads
    ]
    titles = "Events", "Typical", "p95", "APDEX", "Errors", *(f"{metric} p75" for metric in metrics)
    return Table([Column("New, so not judged"), *_numeric(*titles)], rows)
