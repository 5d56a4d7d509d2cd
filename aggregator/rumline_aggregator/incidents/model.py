"""An incident: who was hit by one cause, from when to when, and what happened in between."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Literal
from urllib.parse import urlencode

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.labels import Where
from rumline_aggregator.analysis.sentences import Quote, audience
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_core.reports.numbers import duration

Status = Literal["open", "resolved"]
Resolution = Literal["recovered", "lasting", "no-traffic"]
EntryKind = Literal["opened", "spread", "worsened", "narrowed", "ended"]

_ENDINGS: dict[Resolution, str] = {
    "recovered": "Back to normal after {}.",
    "lasting": "Not recovered: after {} this is closed as a lasting change, and is the new baseline.",
    "no-traffic": "Closed after {}: those who were hit send too few events to tell whether it is over.",
}
_AGAIN = " This has happened again within a week."
_ENTRY_OPENINGS: dict[EntryKind, str] = {"spread": "It has spread. ", "worsened": "It has got worse. "}


@dataclass(frozen=True)
class Impact:
    """One measure of one audience, which is followed by itself until it is over."""

    finding: Finding  # of the whole time for which it was hit
    base: TimeRange  # the baseline, which stays where it was when this was found
    started_ms: int
    found_ms: int
    hit_until_ms: int  # as far as the data has shown
    visitors: int  # an estimate, where only a sample of them was read
    peak: float  # the finding's `change` at its worst
    peak_low: float = -1  # its lower bound: the peak is the stretch of time for which that is highest
    resolution: Resolution | None = None

    @classmethod
    def of(cls, finding: Finding, base: TimeRange, started_ms: int, found_ms: int, visitors: int) -> "Impact":
        return cls(finding, base, started_ms, found_ms, found_ms, visitors, finding.change)

    @property
    def measure(self) -> str:
        return self.finding.measure

    @property
    def where(self) -> Where:
        return self.finding.where

    @property
    def ended_ms(self) -> int | None:
        return self.hit_until_ms if self.resolution == "recovered" else None

    def contains(self, other: "Impact") -> bool:
        """Whether the other's audience is part of this one's, or the same."""
        return self.where.items() <= other.where.items()

    def repeats(self, other: "Impact") -> bool:
        return (self.measure, self.where) == (other.measure, other.where)


@dataclass(frozen=True)
class Entry:
    """Of a timeline."""

    kind: EntryKind
    at_ms: int  # when it happened, by the data
    noticed_ms: int
    findings: tuple[Finding, ...]  # what it is about, as that was then
    visitors: int  # whom the incident had hit by then


@dataclass(frozen=True)
class Incident:
    id: str
    app: str
    impacts: tuple[Impact, ...]  # in the order in which they were found
    timeline: tuple[Entry, ...]  # it is only ever added to, so an entry's place identifies it
    resolved_ms: int | None = None  # when it was closed, which is later than it ended
    resolution: Resolution | None = None
    again: str | None = None  # the id of an incident of the week before, which this one repeats

    @classmethod
    def of(
        cls,
        id: str,
        app: str,
        findings: Collection[Finding],
        base: TimeRange,
        started_ms: int,
        opened_ms: int,
    ) -> "Incident":
        """One that has just opened."""
        impacts = tuple(Impact.of(f, base, started_ms, opened_ms, f.visitors) for f in findings)
        entry = Entry("opened", started_ms, opened_ms, tuple(findings), visitors_of(impacts))
        return cls(id, app, impacts, (entry,))

    @property
    def status(self) -> Status:
        return "open" if self.resolved_ms is None else "resolved"

    @property
    def open_impacts(self) -> list[Impact]:
        return [impact for impact in self.impacts if impact.resolution is None]

    @property
    def findings(self) -> list[Finding]:
        """The widest first. While it is open, only those that still hold."""
        return sorted(
            (impact.finding for impact in self.open_impacts or self.impacts), key=lambda f: len(f.where)
        )

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def base(self) -> TimeRange:
        return self.impacts[0].base

    @property
    def started_ms(self) -> int:
        return min(impact.started_ms for impact in self.impacts)

    @property
    def opened_ms(self) -> int:
        return self.timeline[0].noticed_ms

    @property
    def ended_ms(self) -> int | None:
        """When the data shows that it was over. None unless it recovered."""
        return max(impact.hit_until_ms for impact in self.impacts) if self.resolution == "recovered" else None

    @property
    def peak(self) -> float:
        """The greatest `change` that the first finding's measure had, for any of the audiences."""
        measure = self.finding.measure
        return max((impact.peak for impact in self.impacts if impact.measure == measure), key=abs)

    @property
    def visitors(self) -> int:
        return visitors_of(self.impacts)

    @property
    def text(self) -> str:
        return self.sentence(str)

    def may_hit(self, filters: Mapping[str, Collection[str]]) -> bool:
        """An audience that does not name a dimension has all of its values."""
        return any(
            all(value in filters[name] for name, value in impact.where.items() if name in filters)
            for impact in self.impacts
        )

    def sentence(self, quote: Quote, zone: tzinfo = UTC) -> str:
        """`quote` wraps whatever users sent."""
        found = " ".join(finding.sentence(quote, zone) for finding in self.findings)
        if self.resolution is not None:
            return f"{self.ending} It was: {found}"
        return found + _AGAIN * bool(self.again)

    @property
    def ending(self) -> str:
        """How it ended, as a sentence. Empty while it is open."""
        if self.resolution is None or self.resolved_ms is None:
            return ""
        return _ENDINGS[self.resolution].format(
            duration((self.ended_ms or self.resolved_ms) - self.started_ms)
        )

    def entry_sentence(self, entry: Entry, quote: Quote = str, zone: tzinfo = UTC) -> str:
        if entry.kind == "ended":
            return self.ending
        if entry.kind == "narrowed":
            audiences = dict.fromkeys(audience(finding.where, quote) for finding in entry.findings)
            return f"It has narrowed, and goes on {' and '.join(audiences)}."
        found = " ".join(finding.sentence(quote, zone) for finding in entry.findings)
        return (
            found + _AGAIN * bool(self.again)
            if entry.kind == "opened"
            else _ENTRY_OPENINGS[entry.kind] + found
        )

    def url(self, admin_url: str) -> str:
        return f"{admin_url.rstrip('/')}/?{urlencode({'app': self.app, 'incident': self.id})}"


def visitors_of(impacts: Collection[Impact]) -> int:
    """Impacts of one measure share no events. Those of different measures hit the same people."""
    measures = {impact.measure for impact in impacts}
    return max(sum(impact.visitors for impact in impacts if impact.measure == name) for name in measures)
