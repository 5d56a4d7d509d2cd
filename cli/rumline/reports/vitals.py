"""The web vitals in `rumline report`."""

from collections.abc import Iterator, Mapping, Sequence

from rumline.reports.model import ReportAnswer
from rumline_aggregator.api.answers.vitals import VitalAnswer, VitalGroupAnswer
from rumline_aggregator.query.ranking import worst_vitals_first
from rumline_core.model.vitals import RATINGS, VITALS
from rumline_core.reports.model import Block, Column, Table, Text, Tone
from rumline_core.reports.numbers import MISSING, number, percent

_TONES: dict[str, Tone] = {"good": "good", "needs_improvement": "warning", "poor": "bad"}
_MARKS = {"good": "", "needs_improvement": " !", "poor": " !!"}


def vitals_blocks(answer: ReportAnswer) -> Iterator[Block]:
    if not answer.vitals:
        return
    yield _overall(answer.vitals)
    if answer.vital_groups:
        yield _groups(worst_vitals_first(answer.vital_groups), list(answer.vitals))
    yield Text("! Needs improvement. !! Poor. * Fewer than 100 samples.")


def _overall(vitals: Mapping[str, VitalAnswer]) -> Table:
    titles = ("Samples", *(_words(rating).capitalize() for rating in RATINGS))
    columns = [Column("Web vital"), Column("p75", numeric=True), Column("Rating")]
    rows: list[list[str | Text]] = [
        [
            metric,
            _p75(metric, figures),
            Text(_words(figures.rating), _TONES[figures.rating]),
            ("≈" if figures.intervals else "") + number(figures.count),
            *(percent(figures.shares[rating]) for rating in RATINGS),
        ]
        for metric, figures in vitals.items()
    ]
    return Table([*columns, *(Column(title, numeric=True) for title in titles)], rows)


def _groups(groups: Sequence[VitalGroupAnswer], metrics: Sequence[str]) -> Table:
    heading = Column(", ".join(groups[0].key).capitalize())
    rows: list[list[str | Text]] = [
        [", ".join(group.key.values()), *(_cell(metric, group.vitals.get(metric)) for metric in metrics)]
        for group in groups
    ]
    return Table([heading, *(Column(f"{metric} p75") for metric in metrics)], rows)


def _cell(metric: str, figures: VitalAnswer | None) -> Text:
    if not figures:
        return Text(MISSING)
    return Text(_p75(metric, figures) + _MARKS[figures.rating], _TONES[figures.rating])


def _p75(metric: str, figures: VitalAnswer) -> str:
    spell = VITALS[metric].format
    shown = spell(figures.p75) + ("*" if figures.small_sample else "")
    if figures.intervals:
        bounds = figures.intervals.p75
        shown += f" (sampled: {' to '.join(map(spell, bounds))})" if bounds else " (sampled)"
    return shown


def _words(rating: str) -> str:
    return rating.replace("_", " ")
