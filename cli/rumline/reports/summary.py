"""The report of `rumline report`."""

from collections.abc import Iterator, Mapping, Sequence

from rumline.reports.attribution import slow_blocks, target_blocks
from rumline.reports.model import ReportAnswer
from rumline.reports.opportunities import sentence_blocks, vital_opportunity_blocks
from rumline.reports.selection import headline
from rumline.reports.vitals import vitals_blocks
from rumline_aggregator.api.answers.timings import GroupAnswer, StageAnswer
from rumline_aggregator.query.ranking import worst_first
from rumline_core.model.apdex import Apdex
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import UNACCOUNTED
from rumline_core.reports.model import Block, Column, Report, Table, Text, Tone
from rumline_core.reports.numbers import MISSING, counted, number, percent

_TONES: dict[str | None, Tone] = {
    "Excellent": "good",
    "Good": "good",
    "Fair": "warning",
    "Poor": "bad",
    "Unacceptable": "bad",
}
_PERCENTILES = (50, 75, 95, 99)


def summary_report(answer: ReportAnswer) -> Report:
    blocks = [
        *_timings(answer),
        *sentence_blocks(answer.opportunities),
        *target_blocks(answer.attribution),
        *slow_blocks(answer.slow),
        *vitals_blocks(answer),
        *vital_opportunity_blocks(answer.vital_opportunities),
        *map(Text, answer.notes),
    ]
    return Report("Rumline report", headline(answer), blocks)


def name_label(name: str, kind: str) -> str:
    return name if kind == "transition" else f"{name} ({kind})"


def _timings(answer: ReportAnswer) -> Iterator[Block]:
    overall, whole_wait = answer.overall, answer.whole_wait
    if overall is None:
        yield Text("APDEX NS: there are no events in this range.")
        return
    groups, score = worst_first(answer.groups), _score(overall)
    yield Text(f"APDEX {score.text}, from {_about(overall)}{counted(overall.count, 'event')}", score.tone)
    if whole_wait:
        score = _score(whole_wait.overall)
        yield Text(f"Whole wait {score.text}, with the network and the server counted", score.tone)
    yield Text(_bands(overall))
    yield _figures(groups, whole_wait.groups if whole_wait else [])
    if any(len(group.stages) > 1 or group.network for group in groups):
        yield _stages(groups)
    if any(group.apdex.small_sample for group in groups):
        yield Text("* Fewer than 100 events. Such a row comes last, unless it is clearly bad.")
    if any(OTHER in group.key.values() for group in groups):
        yield Text(f"The worst are listed, and the rest are summed as {OTHER}.")


def _score(group: GroupAnswer) -> Text:
    apdex = group.apdex
    shown = str(Apdex(apdex.satisfied, apdex.tolerating, apdex.frustrated, apdex.t_ms)).removesuffix("*")
    if apdex.rating:
        shown += f"{'*' if apdex.small_sample else ''} {apdex.rating}"
    if group.intervals:
        shown += " (sampled: {:.3f} to {:.3f})".format(*group.intervals.apdex)
    return Text(shown, _TONES.get(apdex.rating, "plain"))


def _about(group: GroupAnswer) -> str:
    return "≈" if group.intervals else ""


def _label(group: GroupAnswer) -> str:
    key = dict(group.key)
    kind = key.pop("kind") if "name" in key and "kind" in key else "transition"
    return name_label(", ".join(key.values()), kind)


def _heading(groups: Sequence[GroupAnswer]) -> Column:
    columns = list(groups[0].key) if groups else []
    return Column(", ".join(c for c in columns if c != "kind" or "name" not in columns).capitalize())


def _figures(groups: Sequence[GroupAnswer], whole_wait: Sequence[GroupAnswer]) -> Table:
    waits = {_label(group): _score(group) for group in whole_wait}
    rows: list[list[str | Text]] = [
        [
            _label(group),
            _score(group),
            waits.get(_label(group), MISSING),
            _about(group) + number(group.count),
            _about(group) + number(group.outcomes["error"] + group.outcomes["timeout"]),
            *(number(group.percentiles_ms[rank]) for rank in _PERCENTILES),
        ]
        for group in groups
    ]
    numbers = (Column(title, numeric=True) for title in ("Events", "Failed", "p50", "p75", "p95", "p99 ms"))
    return Table([_heading(groups), Column("APDEX"), Column("Whole wait"), *numbers], rows)


def _stages(groups: Sequence[GroupAnswer]) -> Table:
    columns = [_heading(groups), Column("Mean ms", numeric=True), Column("Stages, mean ms")]
    rows = []
    for group in groups:
        if group.mean_ms is not None:
            network = f"; before the total: {_means(group.network)}" if group.network else ""
            rows.append([_label(group), number(group.mean_ms), _means(group.stages) + network])
    return Table(columns, rows)


def _means(stages: Mapping[str, StageAnswer], within: str | None = None) -> str:
    """A stage that lies within another is written in brackets after it."""
    return ", ".join(
        f"{name} {number(stage.mean_ms)}{inner and f' (of which {inner})'}"
        for name, stage in stages.items()
        if stage.within == within and (name != UNACCOUNTED or abs(stage.mean_ms) >= 0.5)
        for inner in [_means(stages, name)]
    )


def _bands(group: GroupAnswer) -> str:
    ok, bands = group.outcomes["ok"], group.bands
    if not ok:
        return "No event ended ok."
    shares = [f"{percent(band.count / ok)} up to {band.upto_ms:,} ms" for band in bands[:-1]]
    return f"Of ok events: {', '.join(shares)}, {percent(bands[-1].count / ok)} longer"
