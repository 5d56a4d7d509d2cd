"""The charts of the HTML page: the runs, and the interval narrowing as they came."""

from collections.abc import Mapping, Sequence

import numpy as np

from rumline_core.reports.charts import Axis, Colour, Level, Plot, Point, Series
from rumline_core.reports.numbers import number
from rumline_gate.lighthouse.comparison import Comparison, LabelledRuns, compare
from rumline_gate.lighthouse.estimate import Estimate, Figure, estimate
from rumline_gate.lighthouse.scoring import short_name, unit

_MAX_STEPS = 40
_COLOURS: tuple[Colour, ...] = ("blue", "orange")


def runs_chart(sides: Mapping[str, Estimate]) -> Plot:
    scores = {name: ([run.score for run in side.runs], side.score.value) for name, side in sides.items()}
    caption = "Dots are Lighthouse's own scores. The line is the estimate from all runs."
    return _samples("Each run's score", "Score", scores, caption)


def metric_charts(sides: Mapping[str, Estimate]) -> list[Plot]:
    charts = []
    for metric in next(iter(sides.values())).metrics:
        series = {
            name: ([run.values[metric] for run in side.runs], side.metrics[metric].value.value)
            for name, side in sides.items()
        }
        charts.append(_samples(short_name(metric), unit(metric), series))
    return charts


def score_narrowing(found: Estimate) -> list[Plot]:
    steps = {n: estimate(found.runs[:n], found.confidence).score for n in _counts(len(found.runs))}
    plot = Plot("The interval as runs came", [_intervals(steps)], Axis("Runs"), Axis("Score"))
    return [plot] if steps else []


def difference_narrowing(comparison: Comparison) -> list[Plot]:
    base, head, rule = comparison.base, comparison.head, comparison.rule
    if not base or not head or min(len(base.runs), len(head.runs)) < 2:
        return []
    steps = {
        n: difference
        for n in _counts(max(len(base.runs), len(head.runs)))
        if (
            difference := compare(
                LabelledRuns("", base.runs[:n]), LabelledRuns("", head.runs[:n]), rule
            ).difference
        )
    }
    return [
        Plot(
            "The interval as runs came",
            [_intervals(steps)],
            Axis("Runs a side"),
            Axis("Head minus base, points"),
            [Level(-rule.tolerance_points, "Tolerance", "red")],
            caption="An interval wholly below the dashed line fails, and one wholly above it passes.",
        )
    ]


def _counts(runs: int) -> list[int]:
    """From three runs where there are more: the interval of two would dwarf the rest."""
    counts = np.linspace(min(3, runs), runs, _MAX_STEPS).round()
    return sorted({int(count) for count in counts if count >= 2})


def _samples(
    title: str, y_title: str, sides: Mapping[str, tuple[Sequence[float], float]], caption: str = ""
) -> Plot:
    series, levels = [], []
    for (name, (values, centre)), colour in zip(sides.items(), _COLOURS, strict=False):
        points = [Point(run, value, f"Run {run}: {value:,.5g}") for run, value in enumerate(values, 1)]
        series.append(Series(points, name, colour))
        levels.append(Level(centre, colour=colour))
    return Plot(title, series, Axis("Run"), Axis(y_title), levels, caption=caption, height_px=150)


def _intervals(steps: Mapping[int, Figure]) -> Series:
    points = [
        Point(
            runs, f.value, f"{number(f.value, 1)} ({number(f.low, 1)} to {number(f.high, 1)})", f.low, f.high
        )
        for runs, f in steps.items()
    ]
    return Series(points, "Estimate and interval", "purple", "dots-and-line")
