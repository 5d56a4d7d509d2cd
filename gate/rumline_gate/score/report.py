"""The scores as a report for the terminal, Markdown and HTML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rumline_core.reports.model import Block, Column, Details, Heading, Report, Table, Text
from rumline_core.reports.numbers import MISSING, counted, signed_percent
from rumline_gate.score import charts
from rumline_gate.score.choices import listed
from rumline_gate.score.explanation import REDUNDANT
from rumline_gate.score.grid import on_platform
from rumline_gate.score.result import BuildScore, BuildScores, CombinedScore, MetricOverlap, PageScore

_MAX_ROWS = 20
_MAX_FOLDED_ROWS = 200  # a comment on a pull request holds 65,536 characters
_MAX_PAGES = 15
_MAX_REASONS = 10


def score_report(result: BuildScores, *, explain: bool) -> Report:
    blocks: list[Block] = [
        Text(_method(result), "muted"),
        *(Text(text, "warning") for text in _refusals(result)),
    ]
    if result.scores:
        blocks += [charts.trend_chart(result), *_score_tables(result)]
    for reference in result.references:
        for number, pages in enumerate(reference.categories or (), 1):
            blocks.append(
                Text(f"Category {number}{on_platform(reference.platform)}: {listed(pages, max_shown=8)}.")
            )
    if explain:
        for score in result.latest:
            blocks += _page_blocks(score)
            if len(history := [other for other in result.scores if other.platform == score.platform]) > 2:
                blocks.append(charts.history_chart(history, len(result.latest)))
        blocks += _overlap_blocks(result.overlap, len(result.metrics))
    if result.warnings:
        # A terminal has had them on standard error.
        blocks.append(Details(f"Warnings ({len(result.warnings)})", [Text(text) for text in result.warnings]))
    return Report("Rumline build score", _headline(result), blocks)


def _headline(result: BuildScores) -> Text:
    if not result.latest:
        return Text(f"Build {result.latest_build} has no score.", "warning")
    figures = [f"{_figure(score)}{on_platform(score.platform)}" for score in result.latest]
    combined = [score for score in result.combined if score.build == result.latest_build]
    shown = f"{_figure(combined[0])} across platforms" if combined else ", ".join(figures)
    return Text(f"Build {result.latest_build} scores {shown}. The reference is 0.5; lower is faster.")


def _figure(score: BuildScore | CombinedScore) -> str:
    return f"{score.score:.4f}" + (
        f" (imputed, ±{2 * score.imputation_sd:.3f})" if score.imputation_sd else ""
    )


def _method(result: BuildScores) -> str:
    metrics = listed(result.metrics, max_shown=12)
    sentences = [
        f"Scored on the geometric mean of {metrics}." if len(result.metrics) > 1 else f"Scored on {metrics}."
    ]
    sentences += [
        f"Reference{on_platform(reference.platform)}: {listed(reference.builds)}, "
        f"{counted(len(reference.pages), 'page')}."
        for reference in result.references
    ]
    if result.weights:
        sentences.append(
            f"Weights: {', '.join(f'{name} {share:.0%}' for name, share in result.weights.items())}."
        )
    return " ".join(sentences)


def _refusals(result: BuildScores) -> Iterator[str]:
    """Builds that share a reason share a line, the latest first."""
    builds = defaultdict(list)
    for entry in reversed(result.unscored):
        builds[entry.platform, entry.reason].append(entry.build)
    groups = list(builds.items())
    for (platform, reason), names in groups[:_MAX_REASONS]:
        kind = "combined score" if result.weights and platform is None else "score"
        yield f"No {kind} for {listed(names, max_shown=3)}{on_platform(platform)}: {reason}."
    if more := sum(len(names) for _, names in groups[_MAX_REASONS:]):
        yield f"{more} more have no score; --json lists them all."


def _score_tables(result: BuildScores) -> Iterator[Block]:
    positions = {build: at for at, build in enumerate(dict.fromkeys(score.build for score in result.scores))}
    entries: list[BuildScore | CombinedScore] = [*result.scores, *result.combined]
    entries.sort(key=lambda entry: -positions[entry.build])
    pages = {reference.platform: len(reference.pages) for reference in result.references}
    # Whole builds, so that no build shows only some of its platforms.
    last_shown = positions[entries[:_MAX_ROWS][-1].build]
    shown = [entry for entry in entries if positions[entry.build] >= last_shown]
    yield _score_table(shown, pages)
    if earlier := entries[len(shown) :]:
        count = len(positions)
        yield Text(f"These are the last {count - last_shown} of {count} builds; --json lists all.", "muted")
        yield Details("The builds before them", [_score_table(earlier[:_MAX_FOLDED_ROWS], pages)])


def _score_table(entries: Sequence[BuildScore | CombinedScore], pages: dict[str | None, int]) -> Table:
    rows = []
    for entry in entries:
        single = entry if isinstance(entry, BuildScore) else None
        total = pages[single.platform] if single else 0
        imputed = f"{len(single.imputed)}, " if single else ""
        rows.append(
            {
                Column("Build"): entry.build,
                Column("Time (UTC)"): (entry.timestamp or "")[:16].replace("T", " "),
                Column("Release"): (single.release or "") if single else "",
                Column("Platform"): (single.platform or "") if single else "(combined)",
                Column("Score", True): f"{entry.score:.4f}",
                Column("SD", True): MISSING if entry.sd is None else f"{entry.sd:.4f}",
                Column("Pages", True): f"{total - len(single.missing)}/{total}" if single else "",
                Column("Imputed", True): f"{imputed}±{2 * entry.imputation_sd:.3f}"
                if entry.imputation_sd
                else "",
                Column("Note"): "reference" if entry.is_reference else "",
            }
        )
    return _filled_columns(rows)


def _filled_columns(rows: Sequence[dict[Column, str]]) -> Table:
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    return Table(columns, [[row[column] for column in columns] for row in rows])


def _page_blocks(score: BuildScore) -> Iterator[Block]:
    pages = score.pages or ()
    yield Heading(f"Pages of {score.build}{on_platform(score.platform)}")
    yield Text(
        f"The contributions add up to {score.score - 0.5:+.4f}, the distance from the reference.", "muted"
    )
    for side in ("slow", "fast"):
        if names := [page.page for page in pages if page.saturated == side]:
            yield Text(
                f"At the {side} end of the scale, where further change hardly shows: {listed(names)}. "
                "Read their medians, or choose a newer reference.",
                "warning",
            )
    yield charts.contribution_chart(score)
    yield _page_table(pages[:_MAX_PAGES])
    if rest := pages[_MAX_PAGES:]:
        yield Text(f"The other {len(rest)} add {sum(page.contribution for page in rest):+.4f}.", "muted")
        yield Details("The next pages; --json lists all", [_page_table(rest[:_MAX_FOLDED_ROWS])])


def _page_table(pages: Sequence[PageScore]) -> Table:
    return _filled_columns(
        [
            {
                Column("Page"): page.page,
                Column("Contribution", True): f"{page.contribution:+.4f}",
                Column("Score", True): f"{page.score:.4f}",
                Column("SD", True): MISSING if page.sd is None else f"{page.sd:.4f}",
                Column("Median", True): MISSING if page.median is None else _median(page.median),
                Column("Reference", True): _median(page.reference_median),
                Column("Change", True): _change(page),
                Column("Note"): "imputed" if not page.samples else "saturated" if page.saturated else "",
            }
            for page in pages
        ]
    )


def _median(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def _change(page: PageScore) -> str:
    if page.median is None or not page.reference_median:
        return MISSING
    return signed_percent(page.median / page.reference_median - 1)


def _overlap_blocks(overlap: MetricOverlap | None, metrics: int) -> Iterator[Block]:
    yield Heading("Metrics")
    if overlap is None:
        need = (
            "two metrics or more; see --metric" if metrics < 2 else "more samples in which all metrics vary"
        )
        yield Text(f"Correlation and principal components need {need}.", "muted")
        return
    columns = [Column(metric, True) for metric in overlap.metrics]
    pairs = "; ".join(listed(pair) for pair in overlap.redundant)
    yield Text(
        f"Redundant, with a correlation of {REDUNDANT} or more: {pairs}."
        if pairs
        else f"No metric is redundant: no two have a correlation of {REDUNDANT} or more."
    )
    yield Table(
        [Column("Rank correlation within pages"), *columns],
        [
            [name, *(f"{value:.2f}" for value in row)]
            for name, row in zip(overlap.metrics, overlap.correlation, strict=True)
        ],
    )
    yield Table(
        [Column("Principal component"), Column("Variance", True), *columns],
        [
            [f"PC{at}", f"{component.share:.1%}", *(f"{value:+.2f}" for value in component.loadings)]
            for at, component in enumerate(overlap.components, 1)
        ],
    )
    yield charts.component_chart(overlap)
