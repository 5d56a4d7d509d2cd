"""The overview's charts over time."""

from collections.abc import Sequence
from functools import partial

from rumline_aggregator.answers.comparison_text import band_labels
from rumline_aggregator.page.charts import MS_AXIS, Chart, Timeline
from rumline_aggregator.page.colours import stage_colour
from rumline_aggregator.query.results import Group
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import UNACCOUNTED

_PERCENTILES = (50, 75, 95, 99)
_BAND_COLOURS = ("excellent", "good", "fair", "poor")


def apdex_chart(timeline: Timeline[Group], target: float) -> Chart:
    def score(group: Group) -> float | None:
        return None if group.apdex.hundredths is None else group.apdex.hundredths / 100

    scores = [value for group in timeline.points.values() if (value := score(group)) is not None]
    low = max(-0.02, min([*scores, target, 0.75]) - 0.05)
    line = timeline.line(
        "APDEX", "accent", score, _events_read, hovertemplate="%{y:.2f} from %{customdata:,} events"
    )
    line["customdata"] = timeline.values(lambda group: group.apdex.count)
    return timeline.chart([line], {"range": [low, 1.02], "tickformat": ".2f"}, {f"target {target:g}": target})


def percentile_chart(timeline: Timeline[Group]) -> Chart:
    """Bars, since a filled line would be drawn across the gaps."""

    def percentile(rank: int, group: Group) -> float | None:
        return group.percentiles_ms.get(rank)

    bars = [
        timeline.bars(f"p{rank}", f"p{rank}", partial(percentile, rank), _events_read)
        for rank in _PERCENTILES[::-1]
    ]
    chart = timeline.chart(bars, MS_AXIS)
    chart["layout"] |= {"barmode": "overlay", "legend": {"traceorder": "reversed"}}
    return chart


def band_chart(timeline: Timeline[Group], edges_ms: Sequence[int]) -> Chart:
    def share(place: int, group: Group) -> float | None:
        return group.bands[place][1] / group.outcomes["ok"] if group.outcomes["ok"] else None

    labels = band_labels(edges_ms)
    are_few = len(labels) <= len(_BAND_COLOURS)
    colours = (
        _BAND_COLOURS[-len(labels) :] if are_few else [f"series-{place % 10}" for place in range(len(labels))]
    )
    bars = [
        timeline.bars(text, colours[place], partial(share, place), _events_read)
        for place, text in enumerate(labels)
    ]
    return timeline.chart(bars, {"range": [0, 1], "tickformat": ".0%", "hoverformat": ".1%"})


def stage_chart(timeline: Timeline[Group]) -> Chart:
    def mean(stage: str, group: Group) -> float | None:
        return group.stages[stage].mean_ms if stage in group.stages else None

    present = dict.fromkeys(
        stage
        for group in timeline.points.values()
        for stage, figures in group.stages.items()
        if not figures.within
    )
    stages = sorted(present, key=lambda stage: stage in (OTHER, UNACCOUNTED))
    bars = [timeline.bars(stage, stage_colour(stage), partial(mean, stage), _events_read) for stage in stages]
    return timeline.chart(bars, MS_AXIS)


def _events_read(group: Group) -> float:
    return group.apdex.count / group.apdex.weight
