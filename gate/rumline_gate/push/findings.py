"""What the server keeps of each tool's JSON document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from rumline_core.ci_results import NAME_LENGTH, Figure, FigureKind, Regression, Tool
from rumline_core.text import printable
from rumline_core.verdicts import Verdict

Document = Mapping[str, Any]


@dataclass(frozen=True)
class Findings:
    verdict: Verdict | None = None
    figures: Sequence[Figure] = ()  # the most telling first, since only so many are kept
    regressions: Sequence[Regression] | None = None
    commit: str | None = None


def fitted(text: str, length: int = NAME_LENGTH) -> str:
    shown = printable(text)
    return shown if len(shown) <= length else f"{shown[: length - 1]}…"


def _figure(kind: FigureKind, subject: str, part: Document, field: str) -> Figure:
    return Figure(
        kind=kind, subject=fitted(subject), value=part[field], low=part.get("low"), high=part.get("high")
    )


def _gate(document: Document) -> Findings:
    """A change that was judged as a difference is given as a fraction of the base's median."""
    figures = []
    for key, metric in document["metrics"].items():
        whole = 1 if metric["scale"] == "ratio" else metric["base_median"]
        if whole > 0 and not metric["stage_of"]:
            shares = {name: metric[name] and metric[name] / whole for name in ("change", "low", "high")}
            figures.append(_figure("gate_change", key, shares, "change"))
    # A record that was refused may be of another commit than the one that went unmeasured.
    run = document["run"] if document["verdict"] != "not-measured" else None
    return Findings(document["verdict"], figures, commit=run["head"]["commit"] if run else None)


def _score(document: Document) -> Findings:
    build = document["latest_build"]
    figures = [
        _figure("build_score", score.get("platform", "(combined)") or "(all)", score, "score")
        for score in (*document["combined"], *document["scores"])
        if score["build"] == build
    ]
    return Findings(None if figures else "not-measured", figures, commit=build)


def _changes(document: Document) -> Findings:
    if document["verdict"] == "not-measured":
        return Findings("not-measured")
    regressions = [
        Regression(
            series=fitted(change["series"]),
            commit=change["commit"] and fitted(change["commit"]),
            change=change["magnitude"] if change["relative"] else None,
        )
        for change in sorted(document["changes"], key=lambda change: -abs(change["magnitude"]))
        if change["open"]
    ]
    return Findings(document["verdict"], regressions=regressions)


def _lighthouse(document: Document) -> Findings:
    if "verdict" not in document:
        pages = document["pages"]
        return Findings(figures=[_figure("lighthouse_score", _page(p["urls"]), p, "score") for p in pages])
    figures, subjects = [], []
    for comparison in document.get("comparisons", [document]):
        if head := comparison.get("head"):
            page = _page(head["urls"])
            subjects.append(page)
            subject = page if subjects.count(page) == 1 else f"{page} ({subjects.count(page)})"
            figures.append(_figure("lighthouse_score", subject, head, "score"))
            figures.append(_figure("lighthouse_difference", subject, comparison, "difference"))
    return Findings(document["verdict"], figures)


def _page(urls: Sequence[str]) -> str:
    """Only the path: a preview's host differs at each build, and a query string may hold a secret."""
    return ", ".join(sorted({urlsplit(url).path or "/" for url in urls}))


FINDINGS: Mapping[Tool, Callable[[Document], Findings]] = {
    "gate": _gate,
    "lighthouse": _lighthouse,
    "score": _score,
    "changes": _changes,
}
