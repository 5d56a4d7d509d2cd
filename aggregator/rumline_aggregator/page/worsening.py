"""What the overview opens on: an incident, and what got worse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from rumline_aggregator.analysis.explanation import Explanation
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import find_incident
from rumline_aggregator.page.address import RANGE, is_filter
from rumline_aggregator.page.view import PageRequest
from rumline_aggregator.query.explain import explain
from rumline_aggregator.query.releases import Release
from rumline_core.clock import HOUR_MS
from rumline_core.model.dimensions import NO_RELEASE
from rumline_core.store import QueryLimitError

_PRESENT_MS = HOUR_MS


@dataclass(frozen=True)
class Worsening:
    start_ms: int
    end_ms: int
    explanation: Explanation | None  # None if there was too much to read
    told_by_incidents: bool = False  # some of its findings were left out for that

    def without(self, incidents: Sequence[Incident]) -> Self:
        """Less what the open ones among these say already."""
        if self.explanation is None:
            return self
        told = [
            (one.measure, one.where) for each in incidents if each.status == "open" for one in each.findings
        ]
        findings = [one for one in self.explanation.findings if (one.measure, one.where) not in told]
        told_by_incidents = len(findings) < len(self.explanation.findings)
        return replace(
            self,
            explanation=replace(self.explanation, findings=findings),
            told_by_incidents=told_by_incidents,
        )

    @property
    def is_worse(self) -> bool:
        return bool(self.explanation and (self.explanation.findings or self.explanation.names))

    @property
    def slower_names(self) -> dict[tuple[str, str], float]:
        """The change of each, by kind and name."""
        return (
            {(one.kind, one.name): one.change for one in self.explanation.names} if self.explanation else {}
        )


def on_incident(page: PageRequest) -> PageRequest:
    """A notification's link names only the incident. This adds those who were hit, and the time around it."""
    if not page.text("incident") or any(name in RANGE or is_filter(name) for name in page.given):
        return page
    incident = find_incident(page.context.store, page.text("incident"))
    if incident is None:
        return page
    edges_ms = {
        "from": incident.started_ms - HOUR_MS,
        "to": incident.resolved_ms and incident.resolved_ms + HOUR_MS,
    }
    added = {name: str(ms) for name, ms in edges_ms.items() if ms and ms < page.now_ms}
    added |= {"app": incident.app, **incident.finding.where}
    return replace(page, given={**page.given, **{name: (value,) for name, value in added.items()}})


def read_worsening(page: PageRequest, releases: Sequence[Release], first_event_ms: int) -> Worsening | None:
    """A range that was chosen is held against the time before it.

    In a long window the question is what is worse now. So its last hour is held against the hour before its
    latest release, or with none against its first hour.
    """
    if page.text("incident"):
        return None
    query, base = page.query, None
    if page.window and query.end_ms - query.start_ms > 2 * _PRESENT_MS:
        present_ms = query.end_ms - _PRESENT_MS
        # A release with no events in the last hour has been rolled back, or was a stray build.
        released_ms = [
            release.first_ms
            for release in releases
            if release.release != NO_RELEASE and release.last_ms >= present_ms
            if release.first_ms > max(query.start_ms, min(each.first_ms for each in releases))
        ]
        base_end_ms = max(
            released_ms, default=min(max(query.start_ms, first_event_ms) + _PRESENT_MS, present_ms)
        )
        query, base = (
            replace(query, start_ms=max(present_ms, base_end_ms)),
            (base_end_ms - _PRESENT_MS, base_end_ms),
        )
    try:
        return Worsening(query.start_ms, query.end_ms, explain(page.engine, query, base))
    except QueryLimitError:
        return Worsening(query.start_ms, query.end_ms, None)
