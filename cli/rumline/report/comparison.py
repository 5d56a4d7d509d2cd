"""A release comparison as terminal text. Users' text goes in as Text, so that rich reads no markup in it."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rumline_aggregator.compare.wording import Document, lines, signed, standing
from rumline_core.text import printable

_COLOURS = {"pass": "green", "fail": "bold red", "inconclusive": "yellow", "not-measured": "yellow"}
_SHOWN_CULPRITS = 10
_SHOWN_NAMES = 20
_PIPED_WIDTH = 120


def print_comparison(answer: Document) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    verdict = (answer["verdict"].upper(), _COLOURS.get(answer["verdict"], ""))
    console.print(Text.assemble(verdict, "  ", printable(answer["reason"])), soft_wrap=True)
    footer = list(answer["notes"])
    if answer["overall"]:
        for side in ("base", "head"):
            console.print(Text(_side(side, answer[side])), soft_wrap=True)
        if answer["culprits"]:
            console.print(_culprits(answer["culprits"][:_SHOWN_CULPRITS]))
        console.print(_names(answer["names"][:_SHOWN_NAMES]))
        console.print(_overall(answer["overall"], answer["app"]))
        if len(answer["names"]) > _SHOWN_NAMES:
            footer.append(
                f"The worst {_SHOWN_NAMES} of {len(answer['names'])} names are shown; --json has all."
            )
        footer.append("Both sides are weighted to one mix of names, browsers, devices and countries.")
    for line in footer:
        console.print(Text(printable(line)), soft_wrap=True)


def _side(side: str, own: Document) -> str:
    since, until = (own[edge][:16].replace("T", " ") for edge in ("from", "to"))
    return f"  {side}  {printable(own['release'])}: {own['events']:,} events, {since} to {until} UTC"


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _words(title: str) -> Column:
    return Column(Text(printable(title)), overflow="fold", max_width=48)


def _numbers(*titles: str) -> list[Column]:
    return [Column(title, justify="right", no_wrap=True) for title in titles]


def _label(named: Document) -> Text:
    kind = "" if named["kind"] == "transition" else f" ({named['kind']})"
    return Text.assemble(printable(named["name"]), (kind, "dim"))


def _culprits(culprits: list[Document]) -> Table:
    table = _table(_words("Culprit"), _words("Stage"), *_numbers("Mean change"))
    for culprit in culprits:
        table.add_row(
            _label(culprit), Text(printable(culprit["stage"])), f"{signed(culprit['change_ms'])} ms"
        )
    return table


def _names(names: list[Document]) -> Table:
    table = _table(_words("Name"), _words("Verdict"), *_numbers("Typical", "95% interval", "APDEX", "Errors"))
    for name in names:
        own = lines(name)
        typical = own["Typical time"]
        verdict = Text(standing(name), _COLOURS[name["verdict"]])
        figures = typical.change, typical.interval, own["APDEX"].change, own["Errors"].change
        table.add_row(_label(name), verdict, *figures)
    return table


def _overall(overall: Document, app: str) -> Table:
    table = _table(_words(f"{app}, overall"), *_numbers("Base", "Head", "Change", "95% interval"))
    for title, line in lines(overall).items():
        table.add_row(title, line.base, line.head, line.change, line.interval)
    return table
