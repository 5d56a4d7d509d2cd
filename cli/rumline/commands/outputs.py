"""The output flags that the commands share, and what they do.

def tool(file: Path, as_json: AsJson = False, markdown: Markdown = None, ...):
    outputs = Outputs(as_json, markdown, junit, html)
    outputs.check(inputs=[file])
    ...
    outputs.deliver(document, report)
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rumline.commands.options import AsJson
from rumline.terminal import print_json

if TYPE_CHECKING:
    from rumline_core.reports.model import Report

__all__ = ["AsJson", "Html", "Junit", "Markdown", "Outputs"]

Markdown = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write Markdown, for a pull request or job summary.")
]
Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a self-contained HTML page.")]


@dataclass(frozen=True)
class Outputs:
    as_json: bool = False
    markdown: Path | None = None
    junit: Path | None = None
    html: Path | None = None

    def check(self, inputs: Iterable[Path] = (), others: dict[str, Path | None] | None = None) -> None:
        """Call before the work. `others` are further files that the command writes, by flag."""
        from rumline_core.reports.files import check_targets

        targets = {"--markdown": self.markdown, "--junit": self.junit, "--html": self.html}
        check_targets((others or {}) | targets, inputs)

    def deliver(self, document: object, report: "Report") -> None:
        """Print the result, and write its files even if nobody reads what is printed."""
        from rumline_core.reports.terminal import print_report

        try:
            if self.as_json:
                print_json(document)
            else:
                print_report(report)
        finally:
            self._write(report)

    def _write(self, report: "Report") -> None:
        from rumline_core.reports.files import write_file
        from rumline_core.reports.junit import render_junit
        from rumline_core.reports.markdown import render_markdown

        if self.markdown:
            write_file(self.markdown, render_markdown(report))
        if self.junit:
            write_file(self.junit, render_junit(report))
        if self.html:
            from rumline_core.reports.html import render_html

            write_file(self.html, render_html(report))
