"""The report of `rumline report`."""

from collections.abc import Iterator

from rumline.reports.attribution import slow_blocks, target_blocks
from rumline.reports.fetching import Document
from rumline.reports.vitals import vitals_blocks
from rumline_core.model.apdex import Apdex
from rumline_core.model.events import UNACCOUNTED
from rumline_core.reports.model import Block, Column, Report, Table, Text, Tone
from rumline_core.reports.numbers import MISSING, moment, number, percent

_TONES: dict[str | None, Tone] = {
    "Excellent": "good",
    "Good": "good",
    "Fair": "warning",
    "Poor": "bad",
    "Unacceptable": "bad",
}
_PERCENTILES = ("50", "75", "95", "99")


def summary_report(answer: Document) -> Report:
    headline = Text(f"{answer['app']}, {moment(answer['from'])} to {moment(answer['to'])} UTC")
    blocks = [
        *_timings(answer),
        *target_blocks(answer.get("attribution")),
        *slow_blocks(answer["slow"]),
        *vitals_blocks(answer),
        *map(Text, answer["notes"]),
    ]
    return Report("Rumline report", headline, blocks)


def name_label(name: str, kind: str) -> str:
    return name if kind == "transition" else f"{name} ({kind})"


def _timings(answer: Document) -> Iterator[Block]:
    overall = answer["overall"]
    if overall is None:
        yield Text("APDEX NS: there are no events in this range.")
        return
    groups = sorted(
        answer["groups"], key=lambda group: (_apdex(group).score is None, _apdex(group).score or 0)
    )
    score = _score(overall)
    yield Text(f"APDEX {score.text}, from {_count(overall)} events", score.tone)
    whole_wait = answer.get("whole_wait")
    if whole_wait:
        score = _score(whole_wait["overall"])
        yield Text(f"Whole wait {score.text}, with the network and the server counted", score.tone)
    yield Text(_bands(overall))
    yield _figures(groups, whole_wait["groups"] if whole_wait else [])
    if any(len(group["stages"]) > 1 or group["network"] for group in groups):
        yield _stages(groups)
    if any(group["apdex"]["small_sample"] for group in groups):
        yield Text("* Fewer than 100 events.")


def _apdex(group: Document) -> Apdex:
    return Apdex(*(group["apdex"][field] for field in ("satisfied", "tolerating", "frustrated", "t_ms")))


def _score(group: Document) -> Text:
    apdex = _apdex(group)
    shown = f"{apdex} {apdex.rating or ''}".strip()
    if intervals := group.get("intervals"):
        shown += " (sampled: {:.3f} to {:.3f})".format(*intervals["apdex"])
    return Text(shown, _TONES.get(apdex.rating, "plain"))


def _count(group: Document) -> str:
    return ("≈" if group.get("intervals") else "") + number(group["count"])


def _label(group: Document) -> str:
    key = dict(group["key"])
    kind = key.pop("kind") if "name" in key and "kind" in key else "transition"
    return name_label(", ".join(key.values()), kind)


def _heading(groups: list[Document]) -> Column:
    columns = list(groups[0]["key"]) if groups else []
    return Column(", ".join(c for c in columns if c != "kind" or "name" not in columns).capitalize())


def _figures(groups: list[Document], whole_wait: list[Document]) -> Table:
    waits = {_label(group): _score(group) for group in whole_wait}
    titles = ("Events", "Failed", "p50", "p75", "p95", "p99 ms")
    rows: list[list[str | Text]] = []
    for group in groups:
        failed = group["outcomes"]["error"] + group["outcomes"]["timeout"]
        figures = (failed, *(group["percentiles_ms"][rank] for rank in _PERCENTILES))
        rows.append(
            [
                _label(group),
                _score(group),
                waits.get(_label(group), MISSING),
                _count(group),
                *map(number, figures),
            ]
        )
    return Table(
        [
            _heading(groups),
            Column("APDEX"),
            Column("Whole wait"),
            *(Column(title, numeric=True) for title in titles),
        ],
        rows,
    )


def _stages(groups: list[Document]) -> Table:
    columns = [_heading(groups), Column("Mean ms", numeric=True), Column("Stages, mean ms")]
    rows = []
    for group in groups:
        if group["mean_ms"] is not None:
            network = f"; before the total: {_means(group['network'])}" if group["network"] else ""
            rows.append([_label(group), number(group["mean_ms"]), _means(group["stages"]) + network])
    return Table(columns, rows)


def _means(stages: Document) -> str:
    return ", ".join(
        f"{name} {number(stage['mean_ms'])}"
        for name, stage in stages.items()
        if name != UNACCOUNTED or abs(stage["mean_ms"]) >= 0.5
    )


def _bands(group: Document) -> str:
    ok, bands = group["outcomes"]["ok"], group["bands"]
    if not ok:
        return "No event ended ok."
    shares = [f"{percent(band['count'] / ok)} up to {band['upto_ms']:,} ms" for band in bands[:-1]]
    return f"Of ok events: {', '.join(shares)}, {percent(bands[-1]['count'] / ok)} longer"
