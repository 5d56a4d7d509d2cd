"""The plots of the HTML page."""

from collections.abc import Sequence

from rumline_core.reports.charts import Axis, Bar, BarChart, Colour, Heatmap, Level, Plot, Point, Series
from rumline_core.reports.numbers import moment, percent, signed
from rumline_gate.score.result import BuildScore, BuildScores, CombinedScore, MetricOverlap

_LINE_COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "red")
_MAX_BARS = 20
# These keep the page below 500 KB. The heat maps of all platforms share their cells.
_MAX_TREND_POINTS = 600
_MAX_HEAT_PAGES = 30
_MAX_HEAT_CELLS = 3000


def trend_chart(result: BuildScores) -> Plot:
    lines: list[tuple[str, Colour, Sequence[BuildScore | CombinedScore]]] = [
        (
            reference.platform or "",
            _LINE_COLOURS[at % len(_LINE_COLOURS)],
            [score for score in result.scores if score.platform == reference.platform],
        )
        for at, reference in enumerate(result.references)
    ]
    if result.combined:
        lines.append(("combined", "grey", result.combined))
    builds = list(dict.fromkeys(score.build for score in result.scores))
    shown = builds[-max(2, _MAX_TREND_POINTS // len(lines)) :]
    positions = {build: at for at, build in enumerate(shown)}
    caption = "The dashed line is the reference, and diamonds are its builds."
    if any(score.imputed for score in result.scores):
        caption += " Open marks have imputed pages; their bars are two standard deviations of the imputation."
    if len(shown) < len(builds):
        caption += f" These are the last {len(shown)} of {len(builds):,} builds."
    return Plot(
        "Score of each build",
        [
            Series(
                [_point(positions[score.build], score) for score in scores if score.build in positions],
                name,
                colour,
                "dots-and-line",
            )
            for name, colour, scores in lines
        ],
        x=Axis(labels={at: _short(build, 12) for build, at in positions.items()}),
        y=Axis("score (lower is faster)", include=(0, 1)),
        levels=[Level(0.5)],
        caption=caption,
        height_px=280,
    )


def contribution_chart(score: BuildScore) -> BarChart:
    pages = sorted((score.pages or ())[:_MAX_BARS], key=lambda page: -page.contribution)
    bars = [
        Bar(
            _short(page.page),
            page.contribution,
            signed(page.contribution, 4),
            "grey" if not page.samples else "red" if page.contribution > 0 else "blue",
        )
        for page in pages
    ]
    imputed = " Grey pages are imputed." if any(not page.samples for page in pages) else ""
    return BarChart(
        "The largest contributions", bars, f"What each page adds to the score; right is slower.{imputed}"
    )


def history_chart(scores: Sequence[BuildScore], platforms: int) -> Heatmap:
    """One platform's measured page scores. Pages that stray furthest from the reference come first."""
    names = sorted({page.page for score in scores for page in score.pages or () if page.samples})
    last = scores[-max(3, _MAX_HEAT_CELLS // platforms // min(len(names), _MAX_HEAT_PAGES)) :]
    cells = [{page.page: page.score for page in score.pages or () if page.samples} for score in last]
    names.sort(key=lambda name: -sum(abs(cell.get(name, 0.5) - 0.5) for cell in cells))
    shown = names[:_MAX_HEAT_PAGES]
    caption = "Red is slower than the reference and blue is faster. A gap was not measured."
    if len(shown) < len(names):
        caption += f" These are the {len(shown)} of {len(names)} pages that moved most."
    if len(last) < len(scores):
        caption += f" Only the last {len(last)} builds are shown."
    rows = {name: [cell.get(name) for cell in cells] for name in shown}
    return Heatmap("Score of each page", [_short(score.build, 12) for score in last], rows, caption)


def component_chart(overlap: MetricOverlap) -> BarChart:
    bars = [
        Bar(f"PC{at}", each.share, percent(each.share, 1)) for at, each in enumerate(overlap.components, 1)
    ]
    return BarChart("Share of the variance in each principal component", bars)


def _point(position: int, score: BuildScore | CombinedScore) -> Point:
    error = 2 * score.imputation_sd
    time = f" ({moment(score.timestamp)})" if score.timestamp else ""
    return Point(
        position,
        score.score,
        f"{_short(score.build)}{time}: {score.score:.4f}",
        low=score.score - error if error else None,
        high=score.score + error if error else None,
        shape="diamond" if score.is_reference else "dot",
        hollow=bool(error),
    )


def _short(name: str, max_length: int = 32) -> str:
    """URLs differ at their ends, and hashes at their starts."""
    if len(name) <= max_length:
        return name
    return "…" + name[1 - max_length :] if "/" in name else name[: max_length - 1] + "…"
