"""The report of `rumline explain`."""

from collections.abc import Iterator, Sequence

from rumline.reports.selection import selection
from rumline.reports.summary import name_label
from rumline_aggregator.answers.comparison_text import finding_detail, finding_title
from rumline_aggregator.answers.findings import ExplanationAnswer, FindingAnswer, NameChange
from rumline_core.reports.model import Block, Column, Report, Table, Text
from rumline_core.reports.numbers import counted, moment, signed_percent

_SHOWN_NAMES = 10


def explanation_report(answer: ExplanationAnswer) -> Report:
    subject = selection(answer.app, answer.filters)
    if answer.findings:
        headline = Text(f"{counted(len(answer.findings), 'finding')} in {subject}", "bad")
    elif answer.names:
        headline = Text(f"{counted(len(answer.names), 'name')} got slower in {subject}", "bad")
    elif answer.compared:
        headline = Text(f"Nothing clearly got worse in {subject}", "good")
    else:
        headline = Text(f"Nothing could be compared in {subject}", "warning")
    blocks: list[Block] = [
        Text(f"  base   {moment(answer.base_start_ms)} to {moment(answer.base_end_ms)} UTC"),
        Text(f"  range  {moment(answer.start_ms)} to {moment(answer.end_ms)} UTC"),
        *finding_blocks(answer.findings),
    ]
    if answer.names:
        blocks.append(_names(answer.names[:_SHOWN_NAMES]))
    if len(answer.names) > _SHOWN_NAMES:
        blocks.append(Text(f"The worst {_SHOWN_NAMES} of {len(answer.names)} are shown; --json has all."))
    return Report("Rumline explanation", headline, [*blocks, *map(Text, answer.notes)])


def finding_blocks(findings: Sequence[FindingAnswer], headline: str = "") -> Iterator[Block]:
    for finding in findings:
        yield Text(finding_title(finding, headline))
        yield Text(f"  {finding_detail(finding)}", "muted")


def _names(names: Sequence[NameChange]) -> Table:
    rows = [
        [
            name_label(name.name, name.kind),
            signed_percent(name.change),
            f"{signed_percent(name.low)} to {signed_percent(name.high)}",
        ]
        for name in names
    ]
    return Table([Column("Slower name"), Column("Typical", True), Column("95% interval", True)], rows)
