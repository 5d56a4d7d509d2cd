"""The web vitals of a report: gathering them, and their tables."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rumline.client import AdminClient
from rumline_core.errors import RumlineError
from rumline_core.model.vitals import CORE_VITALS, RATINGS, VITALS
from rumline_core.text import printable

Document = dict[str, Any]

_COLOURS = {"good": "green", "needs_improvement": "yellow", "poor": "red"}
_MARKS = {"good": "", "needs_improvement": " !", "poor": " !!"}


def read_vitals(client: AdminClient, question: Document, by: str) -> Document:
    """`vitals` as /api/vitals has them, and its groups. A failure here does not cost the report."""
    report: Document = {"vitals": {}, "vital_groups": [], "notes": []}
    if question.get("kind"):  # vitals have none
        return report
    columns = ",".join(column for column in by.split(",") if column != "kind") or "name"
    try:
        found = client.get("/api/vitals", **question | {"t": None}, by=columns)
    except RumlineError as error:
        return report | {"vitals": None, "notes": [f"Web vitals could not be read: {error}"]}
    return {"vitals": found["vitals"], "vital_groups": found["groups"], "notes": found["notes"]}


def print_vitals(console: Console, report: Document) -> None:
    if not report["vitals"]:
        return
    numbers = ("Samples", *(_words(rating).capitalize() for rating in RATINGS))
    table = _table(Column("Web vital"), Column("p75", justify="right", no_wrap=True), Column("Rating"))
    for title in numbers:
        table.add_column(title, justify="right")
    for metric, figures in report["vitals"].items():
        table.add_row(
            metric,
            _p75(metric, figures),
            Text(_words(figures["rating"]), _COLOURS[figures["rating"]]),
            f"{figures['count']:,}",
            *(percentage(figures["shares"][rating]) for rating in RATINGS),
        )
    console.print(table)
    groups = sorted(report["vital_groups"], key=lambda group: -_not_good(group["vitals"]))
    if groups:
        console.print(_groups(groups, list(report["vitals"])))
    console.print(Text("! Needs improvement. !! Poor. * Fewer than 100 samples."))


def _groups(groups: list[Document], metrics: list[str]) -> Table:
    heading = Column(", ".join(groups[0]["key"]).capitalize(), overflow="fold", max_width=48)
    table = _table(heading, *(Column(f"{metric} p75", no_wrap=True) for metric in metrics))
    for group in groups:
        cells = [
            Text(_p75(metric, figures) + _MARKS[figures["rating"]], _COLOURS[figures["rating"]])
            if (figures := group["vitals"].get(metric))
            else Text("-")
            for metric in metrics
        ]
        table.add_row(Text(printable(", ".join(group["key"].values()))), *cells)
    return table


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _p75(metric: str, figures: Document) -> str:
    return VITALS[metric].format(figures["p75"]) + ("*" if figures["small_sample"] else "")


def percentage(share: float) -> str:
    """Never rounded to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _not_good(vitals: Document) -> int:
    return sum(vitals[m]["count"] - vitals[m]["counts"]["good"] for m in CORE_VITALS if m in vitals)


def _words(rating: str) -> str:
    return rating.replace("_", " ")
