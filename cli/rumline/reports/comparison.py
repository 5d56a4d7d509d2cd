"""The report of `rumline compare`."""

from collections.abc import Iterator

from rumline.reports.explanation import finding_blocks
from rumline.reports.summary import name_label
from rumline_aggregator.compare.wording import Document, adds_to_names, lines, measure_lines, standing
from rumline_core.reports.model import Block, Column, Report, Table, Text, Tone
from rumline_core.reports.numbers import milliseconds, moment, number, percent, signed

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "warning",
    "not-measured": "warning",
}
_SHOWN_CULPRITS = 10
_SHOWN_NAMES = 20


def comparison_report(answer: Document) -> Report:
    headline = Text(f"{answer['verdict'].upper()}  {answer['reason']}", _TONES[answer["verdict"]])
    figures = _figures(answer) if answer["overall"] else ()
    return Report("Rumline comparison", headline, [*figures, *map(Text, answer["notes"])])


def _figures(answer: Document) -> Iterator[Block]:
    for side in ("base", "head"):
        own = answer[side]
        period = f"{moment(own['from'])[:-3]} to {moment(own['to'])[:-3]} UTC"
        yield Text(f"  {side}  {own['release']}: {own['events']:,} events, {period}")
    yield from finding_blocks(
        [own for own in answer["segments"] if adds_to_names(own["measure"], own["where"])]
    )
    if answer["culprits"]:
        yield _culprits(answer["culprits"][:_SHOWN_CULPRITS])
    if answer["names"]:
        yield _names(answer["names"][:_SHOWN_NAMES])
    if new := [name for name in answer["names"] if name["own"]["head"] and not name["events"]["base"]]:
        yield _new_names(sorted(new, key=lambda name: -name["events"]["head"])[:_SHOWN_NAMES])
    yield _overall(answer)
    if len(answer["names"]) > _SHOWN_NAMES:
        yield Text(f"The worst {_SHOWN_NAMES} of {len(answer['names'])} names are shown; --json has all.")
    yield Text("Both sides are weighted to one mix of names, browsers, devices and countries.")


def _numeric(*titles: str) -> list[Column]:
    return [Column(title, numeric=True) for title in titles]


def _culprits(culprits: list[Document]) -> Table:
    rows = [
        [name_label(culprit["name"], culprit["kind"]), culprit["stage"], f"{signed(culprit['change_ms'])} ms"]
        for culprit in culprits
    ]
    columns = [Column("Culprit"), Column("Stage"), *_numeric("Mean change")]
    if any("target" in culprit for culprit in culprits):
        columns.append(Column("Mostly"))
        for row, culprit in zip(rows, culprits, strict=True):
            row.append(culprit["target"]["target"] if "target" in culprit else "")
    return Table(columns, rows)


def _names(names: list[Document]) -> Table:
    rows: list[list[str | Text]] = []
    for name in names:
        own = lines(name)
        typical = own["Typical time"]
        verdict = Text(standing(name), _TONES[name["verdict"]])
        figures = typical.change, typical.interval, own["APDEX"].change, own["Errors"].change
        rows.append([name_label(name["name"], name["kind"]), verdict, *figures])
    return Table(
        [Column("Name"), Column("Verdict"), *_numeric("Typical", "95% interval", "APDEX", "Errors")], rows
    )


def _new_names(names: list[Document]) -> Table:
    rows = [
        [
            name_label(name["name"], name["kind"]),
            number(name["events"]["head"]),
            *(milliseconds(name["own"]["head"][figure]) for figure in ("typical_ms", "p95_ms")),
            number(name["own"]["head"]["apdex"], 3),
            percent(name["own"]["head"]["errors"], 2),
        ]
        for name in names
    ]
    return Table(
        [Column("New, so not judged"), *_numeric("Events", "Typical", "p95", "APDEX", "Errors")], rows
    )


def _overall(answer: Document) -> Table:
    app, figures = (
        answer["app"],
        (lines(answer["overall"]) if answer["names"] else {}) | measure_lines(answer),
    )
    rows = [[title, line.base, line.head, line.change, line.interval] for title, line in figures.items()]
    return Table([Column(f"{app}, overall"), *_numeric("Base", "Head", "Change", "95% interval")], rows)
