"""A report as Markdown for a pull request or a job summary, on GitHub or GitLab."""

import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from rumline_core.reports.model import Block, Details, Heading, Link, Report, Table, Text, as_text
from rumline_core.text import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!{}]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])(?=[\s=-]|$)")
# Mentions, references, bare links and :emoji: are found after escapes are read. Only a character
# in between stops them, and the word joiner is invisible.
_AUTOMATIC = re.compile(r"(?<=[@#!:])(?=[\w/])|(?<=www)(?=\.)", re.IGNORECASE)
_CLOCK_TIME = re.compile("(?<=\\d:)\u2060(?=\\d)")


def escape(text: str) -> str:
    """Text that shows as typed, in a paragraph or a table cell, and that notifies nobody."""
    inert = _CLOCK_TIME.sub("", _AUTOMATIC.sub("\u2060", printable(text).strip()))
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", inert))


def render_markdown(report: Report) -> str:
    parts = [f"## {escape(report.title)}", f"**{escape(report.headline.text)}**", *_blocks(report.blocks)]
    return "\n\n".join(parts) + "\n"


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Text):
            yield ("> " if block.tone == "warning" else "") + escape(block.text)
        elif isinstance(block, Link):
            yield f"[{escape(block.text)}]({quote(block.url, safe=':/?#&=%+,;@')})"
        elif isinstance(block, Heading):
            yield f"### {escape(block.text)}"
        elif isinstance(block, Table):
            yield _table(block)
        elif isinstance(block, Details) and (inner := list(_blocks(block.blocks))):
            title = html.escape(_AUTOMATIC.sub("\u2060", printable(block.title)))
            yield from (f"<details><summary>{title}</summary>", *inner, "</details>")


def _table(table: Table) -> str:
    rows = [
        [escape(column.title) for column in table.columns],
        ["---:" if column.numeric else "---" for column in table.columns],
        *([_cell(as_text(cell)) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Text) -> str:
    shown = escape(cell.text)
    return f"**{shown}**" if shown and cell.tone == "bad" else shown
