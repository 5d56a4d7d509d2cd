"""The web vitals in `rumline report`."""

from collections.abc import Iterator

from rumline.reports.attribution import target_label
from rumline.reports.fetching import Document
from rumline_core.model.vitals import CORE_VITALS, RATINGS, VITALS
from rumline_core.reports.model import Block, Column, Table, Text, Tone
from rumline_core.reports.numbers import number, percent

_TONES: dict[str, Tone] = {"good": "good", "needs_improvement": "warning", "poor": "bad"}
_MARKS = {"good": "", "needs_improvement": " !", "poor": " !!"}


def vitals_blocks(answer: Document) -> Iterator[Block]:
    if not answer["vitals"]:
        return
    yield _overall(answer["vitals"])
    yield from _culprits(answer.get("vital_attribution", {}))
    if groups := sorted(answer["vital_groups"], key=lambda group: -_not_good(group["vitals"])):
        yield _groups(groups, list(answer["vitals"]))
    yield Text("! Needs improvement. !! Poor. * Fewer than 100 samples.")


def _overall(vitals: Document) -> Table:
    titles = ("Samples", *(_words(rating).capitalize() for rating in RATINGS))
    columns = [Column("Web vital"), Column("p75", numeric=True), Column("Rating")]
    rows: list[list[str | Text]] = [
        [
            metric,
            _p75(metric, figures),
            Text(_words(figures["rating"]), _TONES[figures["rating"]]),
            number(figures["count"]),
            *(percent(figures["shares"][rating]) for rating in RATINGS),
        ]
        for metric, figures in vitals.items()
    ]
    return Table([*columns, *(Column(title, numeric=True) for title in titles)], rows)


def _culprits(attribution: Document) -> Iterator[Text]:
    for metric, found in attribution.items():
        facts = [f"costliest is {target_label(target)}" for target in found["targets"][:1]] if found else []
        if found and found["phases_ms"]:
            phases = (f"{_words(phase)} {number(ms)}" for phase, ms in found["phases_ms"].items())
            facts.append(f"phases, mean ms: {', '.join(phases)}")
        if facts:
            yield Text(f"{metric}: {'; '.join(facts)}")


def _groups(groups: list[Document], metrics: list[str]) -> Table:
    heading = Column(", ".join(groups[0]["key"]).capitalize())
    rows: list[list[str | Text]] = [
        [
            ", ".join(group["key"].values()),
            *(_cell(metric, group["vitals"].get(metric)) for metric in metrics),
        ]
        for group in groups
    ]
    return Table([heading, *(Column(f"{metric} p75") for metric in metrics)], rows)


def _cell(metric: str, figures: Document | None) -> Text:
    if not figures:
        return Text("-")
    return Text(_p75(metric, figures) + _MARKS[figures["rating"]], _TONES[figures["rating"]])


def _p75(metric: str, figures: Document) -> str:
    spell = VITALS[metric].format
    shown = spell(figures["p75"]) + ("*" if figures["small_sample"] else "")
    if intervals := figures.get("intervals"):
        shown += (
            f" (sampled: {' to '.join(map(spell, intervals['p75']))})" if intervals["p75"] else " (sampled)"
        )
    return shown


def _not_good(vitals: Document) -> int:
    return sum(vitals[m]["count"] - vitals[m]["counts"]["good"] for m in CORE_VITALS if m in vitals)


def _words(rating: str) -> str:
    return rating.replace("_", " ")
