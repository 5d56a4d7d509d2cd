"""A report as terminal text. Strings go in as rich's Text, so that no markup is read in them."""

from rich import box, table, text
from rich.console import Console

from rumline_core.reports.files import discard_output
from rumline_core.reports.model import Heading, Link, Report, Table, Text, as_text
from rumline_core.text import printable

_STYLES = {"plain": "", "good": "green", "bad": "red", "warning": "yellow", "muted": "dim"}
_PIPED_WIDTH = 140


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` has seen enough. The command goes on to its files and its exit code."""
        discard_output(self.file)


def print_report(report: Report) -> None:
    console = _Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(_text(report.headline, console), style="bold", soft_wrap=True)
    for block in report.blocks:
        if isinstance(block, Text):
            console.print(_text(block, console), soft_wrap=True)
        elif isinstance(block, Link):
            console.print(_text(f"{block.text}: {block.url}", console), soft_wrap=True)
        elif isinstance(block, Heading):
            console.print(_text(block.text, console), style="bold", soft_wrap=True)
        elif isinstance(block, Table):
            console.print(_table(block, console))


def _text(cell: str | Text, console: Console) -> text.Text:
    cell = as_text(cell)
    # A log in a narrow encoding must not turn a verdict into a crash.
    shown = printable(cell.text).encode(console.encoding, "backslashreplace").decode(console.encoding)
    return text.Text(shown, style=_STYLES[cell.tone])


def _table(block: Table, console: Console) -> table.Table:
    columns = (
        table.Column(
            _text(column.title, console), justify="right" if column.numeric else "left", overflow="fold"
        )
        for column in block.columns
    )
    shown = table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in block.rows:
        shown.add_row(*(_text(cell, console) for cell in row))
    return shown
