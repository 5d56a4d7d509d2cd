"""A report, before it has a form. Every string is plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rumline_core.reports.charts import BarChart, Heatmap, Plot

Tone = Literal["plain", "good", "bad", "warning", "muted"]
Outcome = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class Text:
    """A paragraph, or a table cell with a tone."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Link:
    """A paragraph that is a link. Its address comes from the settings, never from a visitor."""

    text: str
    url: str

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise ValueError(f"not a web address: {self.url!r}")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[str | Text]]


@dataclass(frozen=True)
class Details:
    """Secondary matter: folded in Markdown and HTML, and left out in a terminal."""

    title: str
    blocks: Sequence["Block"]


Block = Text | Link | Heading | Table | Plot | BarChart | Heatmap | Details


@dataclass(frozen=True)
class Case:
    """One JUnit test case."""

    name: str
    outcome: Outcome
    message: str = ""


@dataclass(frozen=True)
class Report:
    title: str  # the tool, such as "Rumline pair gate"; also the JUnit suite's name
    headline: Text  # the answer, in one line
    blocks: Sequence[Block] = ()
    cases: Sequence[Case] = ()


def as_text(cell: str | Text) -> Text:
    return Text(cell) if isinstance(cell, str) else cell
