"""The plots of the HTML page."""

from collections.abc import Sequence

from rumline_core.reports.html import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, chart_text
from rumline_core.reports.model import Chart
from rumline_gate.score.result import BuildScore, BuildScores, CombinedScore, MetricOverlap

_LINE_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED)
_MOST_TICKS = 7
_MOST_BARS = 20
_MOST_HEAT_PAGES = 60
_SCALE = [[0, BLUE], [0.5, "#e8e8e8"], [1, RED]]


def trend_chart(result: BuildScores) -> Chart:
    builds = list(dict.fromkeys(score.build for score in result.scores))
    positions = {build: at for at, build in enumerate(builds)}
    traces = []
    for at, reference in enumerate(result.references):
        scores = [score for score in result.scores if score.platform == reference.platform]
        traces.append(
            _line(reference.platform or "score", scores, positions, _LINE_COLOURS[at % len(_LINE_COLOURS)])
        )
    if result.combined:
        traces.append(_line("combined", result.combined, positions, GREY))
    level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0.5, "y1": 0.5}
    layout = {
        "xaxis": _build_axis(builds),
        "yaxis": {"range": [-0.02, 1.02], "title": {"text": "score (lower is faster)"}, "zeroline": False},
        "shapes": [level | {"line": {"color": GREY, "dash": "dot", "width": 1}}],
        "showlegend": len(traces) > 1,
    }
    caption = "The dotted line is the reference, and diamonds are its builds."
    if any(score.imputed for score in result.scores):
        caption += " Open marks have imputed pages; their bars are two standard deviations of the imputation."
    return Chart("Score of each build", traces, layout, caption, height_px=360)


def contribution_chart(score: BuildScore) -> Chart:
    pages = sorted((score.pages or ())[:_MOST_BARS], key=lambda page: page.contribution)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [page.contribution for page in pages],
        "y": list(range(len(pages))),
        "marker": {
            "color": [GREY if not page.samples else RED if page.contribution > 0 else BLUE for page in pages]
        },
        "hovertext": [f"{chart_text(page.page)}<br>page score {page.score:.3f}" for page in pages],
        "hoverinfo": "text",
    }
    layout = {
        "xaxis": {"title": {"text": "added to the score (right is slower)"}},
        "yaxis": _name_axis([page.page for page in pages]),
        "showlegend": False,
    }
    caption = "Grey pages are imputed." if any(not page.samples for page in pages) else ""
    return Chart("The largest contributions", [trace], layout, caption, height_px=120 + 20 * len(pages))


def history_chart(scores: Sequence[BuildScore]) -> Chart:
    """One platform's measured page scores. Pages that stray furthest from the reference come first."""
    cells = [{page.page: page.score for page in score.pages or () if page.samples} for score in scores]
    names = sorted({name for cell in cells for name in cell})
    names.sort(key=lambda name: -sum(abs(cell.get(name, 0.5) - 0.5) for cell in cells))
    shown = names[:_MOST_HEAT_PAGES][::-1]
    builds = [score.build for score in scores]
    trace = {
        "type": "heatmap",
        "z": [[round(cell[name], 3) if name in cell else None for cell in cells] for name in shown],
        "text": [[chart_text(_short(build)) for build in builds]] * len(shown),
        "hovertemplate": "%{y}<br>%{text}: %{z}<extra></extra>",
        "hoverongaps": False,
        "zmin": 0,
        "zmax": 1,
        "colorscale": _SCALE,
        "colorbar": {"thickness": 12},
    }
    layout = {"xaxis": _build_axis(builds) | {"showgrid": False}, "yaxis": _name_axis(shown)}
    caption = "Red is slower than the reference and blue is faster. A gap was not measured."
    if len(shown) < len(names):
        caption += f" These are the {len(shown)} of {len(names)} pages that moved most."
    return Chart("Score of each page", [trace], layout, caption, height_px=140 + 16 * len(shown))


def component_chart(overlap: MetricOverlap) -> Chart:
    trace = {
        "type": "bar",
        "x": [f"PC{at}" for at, _ in enumerate(overlap.components, 1)],
        "y": [component.share for component in overlap.components],
        "marker": {"color": BLUE},
        "hovertemplate": "%{x}: %{y:.1%}<extra></extra>",
    }
    layout = {"yaxis": {"range": [0, 1], "tickformat": ".0%"}, "showlegend": False}
    return Chart("Share of the variance in each principal component", [trace], layout, height_px=220)


def _line(
    name: str, scores: Sequence[BuildScore | CombinedScore], positions: dict[str, int], colour: str
) -> dict[str, object]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": chart_text(name),
        "x": [positions[score.build] for score in scores],
        "y": [score.score for score in scores],
        "line": {"color": colour, "width": 1.5},
        "marker": {
            "size": [11 if score.is_reference else 7 for score in scores],
            "symbol": [
                ("diamond" if score.is_reference else "circle") + ("-open" if score.imputation_sd else "")
                for score in scores
            ],
        },
        "error_y": {"array": [2 * score.imputation_sd for score in scores], "thickness": 1, "width": 0},
        "hovertext": [
            f"{chart_text(score.build)}<br>{score.score:.4f}<br>{score.timestamp or ''}" for score in scores
        ],
        "hoverinfo": "text+name",
    }


def _build_axis(builds: Sequence[str]) -> dict[str, object]:
    """Positions with labels, since Plotly would read a build such as 1041 as a number."""
    ticks = list(range(len(builds) - 1, -1, -max(1, -(-len(builds) // _MOST_TICKS))))[::-1]
    labels = [chart_text(_short(builds[at], 12)) for at in ticks]
    return {
        "tickvals": ticks,
        "ticktext": labels,
        "ticklabeloverflow": "allow",
        "automargin": True,
        "zeroline": False,
    }


def _name_axis(names: Sequence[str]) -> dict[str, object]:
    labels = [chart_text(_short(name)) for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": labels,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }


def _short(name: str, most: int = 32) -> str:
    """URLs differ at their ends, and hashes at their starts."""
    if len(name) <= most:
        return name
    return "…" + name[1 - most :] if "/" in name else name[: most - 1] + "…"
