"""The answer of /api/compare as text, which the page and the command share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rumline_core.reports.numbers import MISSING, counted, signed, signed_percent

Document = dict[str, Any]


@dataclass(frozen=True)
class Line:
    base: str = MISSING
    head: str = MISSING
    change: str = MISSING
    interval: str = ""


def band_labels(edges_ms: Sequence[int]) -> list[str]:
    inner = [f"{low:,}–{high:,} ms" for low, high in pairwise([0, *edges_ms])]
    return [*inner, f"over {edges_ms[-1]:,} ms"]


def lines(finding: Document) -> dict[str, Line]:
    """A name's figures, or the overall ones, by their title."""
    typical, bands = finding["typical"], finding["bands"]
    labels = band_labels([band["upto_ms"] for band in bands[:-1]]) if bands else []
    as_percent = typical and _scaled(typical, 100) | {"base": typical["base_ms"], "head": typical["head_ms"]}
    return {
        "Typical time": _line(as_percent, "{:,.0f} ms", 1, "%"),
        "APDEX": _line(finding["apdex"], "{:.3f}", 3, ""),
        "Errors": _share_line(finding["errors"], 2),
        **{f"p{rank}": _line(ms, "{:,.0f} ms", 0, " ms") for rank, ms in finding["percentiles_ms"].items()},
        **{label: _share_line(band, 1) for label, band in zip(labels, bands, strict=True)},
    }


def standing(finding: Document) -> str:
    """The verdict, with the checks behind it."""
    if not finding["compared"]["head"]:
        events = finding.get("events", {})
        return "new" if events.get("base") == 0 else "gone" if events.get("head") == 0 else "not comparable"
    checks = finding["failed"] or finding["suspect"]
    verdict = "suspect" if checks and not finding["failed"] else finding["verdict"]
    return f"{verdict}: {', '.join(checks)}" if checks else verdict


def adds_to_names(measure: str, where: Mapping[str, str]) -> bool:
    """Whether a finding says more than the figures of the names and of the whole app do."""
    return measure not in ("time", "errors") or not where.keys() <= {"name", "kind"}


def finding_detail(finding: Document) -> str:
    change, low, high = (signed_percent(finding[field], 0) for field in ("change", "low", "high"))
    counts = f"{counted(finding['events'], 'event')} in {counted(finding['visits'], 'visit')}"
    return f"{change}, with a 95% interval of {low} to {high}; {'a sample of ' * finding['sampled']}{counts}"


def measure_lines(answer: Document) -> dict[str, Line]:
    """The typical network wait and vitals of the whole app, by their title."""
    return {
        f"Typical {'network wait' if name == 'network' else name}": _line(
            own | {field: 100 * own[field] for field in ("change", "low", "high")},
            "{:.3f}" if name == "CLS" else "{:,.0f} ms",
            1,
            "%",
        )
        for name, own in answer["measures"].items()
    }


def _share_line(change: Document | None, digits: int) -> Line:
    return _line(change and _scaled(change, 100), f"{{:.{digits}f}}%", digits, " pt")


def _scaled(change: Document, factor: float) -> Document:
    return {field: value and value * factor for field, value in change.items()}


def _line(change: Document | None, level: str, digits: int, unit: str) -> Line:
    if change is None:
        return Line()
    low, high = change["low"], change["high"]
    return Line(
        level.format(change["base"]),
        level.format(change["head"]),
        signed(change["change"], digits) + unit,
        "too few visits" if low is None else f"{signed(low, digits)} to {signed(high, digits)}",
    )
