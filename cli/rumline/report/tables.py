"""A report as terminal text. Users' text goes in as Text, so that rich reads no markup in it."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rumline.report.vitals import percentage, print_vitals
from rumline_core.model.apdex import Apdex
from rumline_core.model.events import UNACCOUNTED
from rumline_core.text import printable

Document = dict[str, Any]

_COLOURS = {"Excellent": "blue", "Good": "green", "Fair": "yellow", "Poor": "red", "Unacceptable": "bold red"}
_PERCENTILES = ("50", "75", "95", "99")
_SHOWN_CAUSES = 5
_PIPED_WIDTH = 120


def print_report(report: Document) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    since, until = (report[edge][:19].replace("T", " ") for edge in ("from", "to"))
    console.print(Text.assemble((printable(report["app"]), "bold"), f", {since} to {until} UTC"))
    overall = report["overall"]
    if overall is None:
        console.print("APDEX NS: there are no events in this range.")
    else:
        groups = sorted(
            report["groups"], key=lambda group: (_apdex(group).score is None, _apdex(group).score or 0)
        )
        console.print(Text.assemble("APDEX ", _score(overall), f", from {overall['count']:,} events"))
        console.print(Text(_bands(overall)))
        console.print(_figures(groups))
        if any(len(group["stages"]) > 1 or group["network"] for group in groups):
            console.print(_stages(groups))
        if any(group["apdex"]["small_sample"] for group in groups):
            console.print(Text("* Fewer than 100 events."))
    for line in _slow(report["slow"]):
        console.print(Text(printable(line)), soft_wrap=True)
    print_vitals(console, report)
    for line in report["notes"]:
        console.print(Text(printable(line)), soft_wrap=True)


def _apdex(group: Document) -> Apdex:
    return Apdex(*(group["apdex"][field] for field in ("satisfied", "tolerating", "frustrated", "t_ms")))


def _score(group: Document) -> Text:
    apdex = _apdex(group)
    return Text(f"{apdex} {apdex.rating or ''}".strip(), _COLOURS.get(apdex.rating or "", ""))


def _label(group: Document) -> Text:
    key = dict(group["key"])
    kind = key.pop("kind") if "name" in key and "kind" in key else "transition"
    return Text.assemble(
        printable(", ".join(key.values())), ("" if kind == "transition" else f" ({kind})", "dim")
    )


def _heading(groups: list[Document]) -> Column:
    columns = list(groups[0]["key"]) if groups else []
    shown = [column for column in columns if column != "kind" or "name" not in columns]
    return Column(", ".join(shown).capitalize(), overflow="fold", max_width=48)


def _figures(groups: list[Document]) -> Table:
    titles = ("Events", "Failed", *(f"p{rank}" for rank in _PERCENTILES))
    numbers = (Column(title, justify="right", no_wrap=True) for title in titles)
    table = Table(_heading(groups), Column("APDEX", no_wrap=True), *numbers, box=box.SIMPLE_HEAD, padding=0)
    table.columns[-1].header = "p99 ms"
    table.padding, table.collapse_padding, table.pad_edge = (0, 0, 0, 1), True, False
    for group in groups:
        failed = group["outcomes"]["error"] + group["outcomes"]["timeout"]
        figures = (group["count"], failed, *(group["percentiles_ms"][rank] for rank in _PERCENTILES))
        table.add_row(_label(group), _score(group), *("-" if n is None else f"{n:,}" for n in figures))
    return table


def _stages(groups: list[Document]) -> Table:
    mean = Column("Mean ms", justify="right", no_wrap=True)
    table = Table(_heading(groups), mean, Column("Stages, mean ms", overflow="fold"), box=box.SIMPLE_HEAD)
    table.pad_edge = False
    for group in groups:
        if group["mean_ms"] is None:
            continue
        shares = {
            stage: share
            for stage, share in group["stages"].items()
            if stage != UNACCOUNTED or abs(share["mean_ms"]) >= 0.5
        }
        parts = _means(shares)
        if group["network"]:
            parts += f"\nbefore the total: {_means(group['network'])}"
        table.add_row(_label(group), f"{group['mean_ms']:,.0f}", Text(parts))
    return table


def _means(shares: Document) -> str:
    return ", ".join(f"{printable(name)} {share['mean_ms']:,.0f}" for name, share in shares.items())


def _bands(group: Document) -> str:
    ok, bands = group["outcomes"]["ok"], group["bands"]
    if not ok:
        return "No event ended ok."
    shares = [f"{percentage(band['count'] / ok)} up to {band['upto_ms']:,} ms" for band in bands[:-1]]
    return f"Of ok events: {', '.join(shares)}, {percentage(bands[-1]['count'] / ok)} longer"


def _slow(slow: Document | None) -> list[str]:
    if not slow:
        return []
    headline = f"Slow events, over {slow['slow_ms']:,} ms: {slow['count']:,}."
    if not slow["examined"]:
        return [f"{headline} Their causes are unknown, because their raw events have expired."]
    sample = "" if slow["examined"] == slow["count"] else f" of the latest {slow['examined']:,}"
    return [
        f"{headline} Main causes{sample}:",
        *(
            f"  {cause['count']:>5,}  {cause['name']}: {cause['stage'] or 'no stages were sent'}"
            for cause in slow["causes"][:_SHOWN_CAUSES]
        ),
    ]
