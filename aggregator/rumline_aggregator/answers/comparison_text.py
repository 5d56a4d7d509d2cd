"""Comparisons and findings as text, which the page and the commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rumline_aggregator.answers.comparison import (
    ChangeAnswer,
    ComparedFigures,
    ComparedName,
    ComparedRelease,
    Comparison,
)
from rumline_aggregator.answers.findings import FindingAnswer
from rumline_core.reports.numbers import MISSING, counted, signed, signed_percent
from rumline_core.text import printable


@dataclass(frozen=True)
class FigureLine:
    base: str = MISSING
    head: str = MISSING
    change: str = MISSING
    interval: str = ""


def band_labels(edges_ms: Sequence[int]) -> list[str]:
    inner = [f"{low:,}–{high:,} ms" for low, high in pairwise([0, *edges_ms])]
    return [*inner, f"over {edges_ms[-1]:,} ms"]


def event_lines(figures: ComparedFigures) -> dict[str, FigureLine]:
    """A name's figures, or the overall ones, by their title."""
    typical, bands = figures.typical, figures.bands
    labels = band_labels([band.upto_ms or 0 for band in bands[:-1]]) if bands else []
    times = ChangeAnswer(base=typical.base_ms, head=typical.head_ms, **dict(typical)) if typical else None
    return {
        "Typical time": _relative_line(times, "{:,.0f} ms"),
        "APDEX": _line(figures.apdex, "{:.3f}", 3, ""),
        "Errors": _line(figures.errors, "{:.2%}", 2, " pt", 100),
        "Abandoned": _line(figures.abandoned, "{:.2%}", 2, " pt", 100),
        **{f"p{rank}": _line(ms, "{:,.0f} ms", 0, " ms") for rank, ms in figures.percentiles_ms.items()},
        **{label: _line(band, "{:.1%}", 1, " pt", 100) for label, band in zip(labels, bands, strict=True)},
    }


def overall_lines(figures: ComparedFigures) -> dict[str, FigureLine]:
    """With the typical network wait and vitals."""
    return (event_lines(figures) if figures.compared.head else {}) | {
        f"Typical {'network wait' if name == 'network' else name}": _relative_line(
            measure, "{:.3f}" if name == "CLS" else "{:,.0f} ms"
        )
        for name, measure in figures.measures.items()
    }


def standing(name: ComparedName) -> str:
    """The verdict, with the checks behind it."""
    if not (name.compared.head or name.measures):
        return "new" if name.is_new else "not comparable" if name.own.head else "gone"
    checks = name.failed or name.suspect
    verdict = "suspect" if checks and not name.failed else name.verdict
    return f"{verdict}: {', '.join(checks)}" if checks else verdict


def size(release: ComparedRelease, sampled: bool) -> str:
    """A sample tells how many events there are, but not how many visitors."""
    events = counted(release.events, "event") if release.events else "vitals"
    return events if sampled else f"{events} of {counted(release.visitors or 0, 'visitor')}"


def basis(answer: Comparison) -> str:
    when = "They were live together, and are compared on the time that they share. " * answer.shared_time
    return f"{when}Each visitor counts once, at one mix of names, browsers, devices and countries."


def finding_title(finding: FindingAnswer, reason: str) -> str:
    """Its sentence, or only what it is about if the reason has said that already."""
    if printable(finding.text) not in reason:
        return finding.text
    where = ", ".join(f"{dimension}={value}" for dimension, value in finding.where.items())
    return f"{finding.measure[0].upper()}{finding.measure[1:]} for {where or 'everyone'}:"


def finding_detail(finding: FindingAnswer) -> str:
    change, low, high = (signed_percent(value, 0) for value in (finding.change, finding.low, finding.high))
    counts = f"{counted(finding.events, 'event')} of {counted(finding.visitors, 'visitor')}"
    rise = f"APDEX {change}" if finding.share else change
    return f"{rise}, with a 95% interval of {low} to {high}; {'a sample of ' * finding.sampled}{counts}"


def _relative_line(change: ChangeAnswer | None, level: str) -> FigureLine:
    if change is None:
        return FigureLine()
    interval = f"{signed_percent(change.low)} to {signed_percent(change.high)}"
    return _with_levels(change, level, signed_percent(change.change), interval)


def _line(change: ChangeAnswer | None, level: str, digits: int, unit: str, factor: float = 1) -> FigureLine:
    if change is None:
        return FigureLine()
    rise, low, high = (signed(factor * (n or 0), digits) for n in (change.change, change.low, change.high))
    return _with_levels(change, level, rise + unit, f"{low} to {high}")


def _with_levels(change: ChangeAnswer, level: str, rise: str, interval: str) -> FigureLine:
    shown = "too few visitors" if change.low is None else interval
    return FigureLine(level.format(change.base), level.format(change.head), rise, shown)
