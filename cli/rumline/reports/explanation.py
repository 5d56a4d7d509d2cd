"""The report of `rumline explain`."""

from collections.abc import Sequence

from rumline.reports.summary import name_label
from rumline_aggregator.compare.wording import Document, finding_detail
from rumline_core.reports.model import Block, Column, Report, Table, Text
from rumline_core.reports.numbers import counted, moment, signed_percent

_SHOWN_NAMES = 10


def explanation_report(answer: Document) -> Report:
    findings = answer["findings"]
    if findings:
        headline = Text(f"{counted(len(findings), 'finding')} in {answer['app']}", "bad")
    elif answer["compared"]:
        headline = Text(f"Nothing clearly got worse in {answer['app']}", "good")
    else:
        headline = Text(f"Nothing could be compared in {answer['app']}", "warning")
    blocks: list[Block] = [
        Text(f"  {title}  {moment(answer[start])} to {moment(answer[end])} UTC")
        for title, start, end in (("base ", "base_from", "base_to"), ("range", "from", "to"))
    ]
    blocks += finding_blocks(findings)
    if answer["names"]:
        blocks.append(_names(answer["names"][:_SHOWN_NAMES]))
    if len(answer["names"]) > _SHOWN_NAMES:
        blocks.append(Text(f"The worst {_SHOWN_NAMES} of {len(answer['names'])} are shown; --json has all."))
    return Report("Rumline explanation", headline, [*blocks, *map(Text, answer["notes"])])


def finding_blocks(findings: Sequence[Document]) -> list[Block]:
    return [
        text for own in findings for text in (Text(own["text"]), Text(f"  {finding_detail(own)}", "muted"))
    ]


def _names(names: Sequence[Document]) -> Table:
    rows = [
        [
            name_label(own["name"], own["kind"]),
            signed_percent(own["change"]),
            f"{signed_percent(own['low'])} to {signed_percent(own['high'])}",
        ]
        for own in names
    ]
    return Table([Column("Slower name"), Column("Typical", True), Column("95% interval", True)], rows)
