"""An incident: the findings of one cause, from when they began until they were over."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.sentences import Quote
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_core.clock import format_time
from rumline_core.reports.numbers import duration

Status = Literal["open", "resolved"]
Resolution = Literal["recovered", "lasting", "no-traffic"]

_ENDINGS: dict[Resolution, str] = {
    "recovered": "Back to normal after {}.",
    "lasting": "Not recovered: after {} this is closed as a lasting change, and is the new baseline.",
    "no-traffic": "Closed after {}: those who were hit send too few events to tell whether it is over.",
}


@dataclass(frozen=True)
class Incident:
    id: str
    app: str
    findings: tuple[Finding, ...]  # the first is the one that is tracked
    base_start_ms: int  # the baseline, which stays where it was when the incident opened
    base_end_ms: int
    started_ms: int
    opened_ms: int
    resolved_ms: int | None = None
    resolution: Resolution | None = None
    destinations: tuple[str, ...] = ()  # the keys of those that were configured when it opened

    @property
    def status(self) -> Status:
        return "open" if self.resolved_ms is None else "resolved"

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def base(self) -> TimeRange:
        return TimeRange(self.base_start_ms, self.base_end_ms)

    @property
    def text(self) -> str:
        return self.sentence(str)

    def may_hit(self, filters: Mapping[str, Collection[str]]) -> bool:
        """A finding that does not name a dimension holds for all of its values."""
        return any(
            all(value in filters[name] for name, value in finding.where.items() if name in filters)
            for finding in self.findings
        )

    def sentence(self, quote: Quote) -> str:
        """`quote` wraps whatever users sent."""
        found = " ".join(finding.sentence(quote) for finding in self.findings)
        if self.resolution is None or self.resolved_ms is None:
            return found
        ending = _ENDINGS[self.resolution].format(duration(self.resolved_ms - self.started_ms))
        return f"{ending} It was: {found}"

    def url(self, admin_url: str) -> str:
        return f"{admin_url.rstrip('/')}/?{urlencode({'app': self.app, 'incident': self.id})}"

    def document(self, admin_url: str) -> dict[str, Any]:
        """As the API and webhooks spell it."""
        return {
            "id": self.id,
            "app": self.app,
            "status": self.status,
            "started": format_time(self.started_ms),
            "opened": format_time(self.opened_ms),
            "resolved": None if self.resolved_ms is None else format_time(self.resolved_ms),
            "resolution": self.resolution,
            "url": self.url(admin_url),
            **self.finding.answer().as_json(),
            "text": self.text,
            "related": [finding.answer().as_json() for finding in self.findings[1:]],
        }
