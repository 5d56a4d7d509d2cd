"""Loads and vitals from OpenTelemetry.

A vital's log record shares no id with the spans of its page. But TTFB is logged at the very time of the
document's first byte, and the ids of a page's vitals hold the time at which web-vitals began to measure.
Both are compared only within a `sender`: a hash of the app and of headers that a browser always repeats.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from rumline_collector.joining.parts import (
    LONG_WAIT_S,
    SHORT_WAIT_S,
    Joined,
    Lookup,
    MainPart,
    Part,
    keys_between,
)
from rumline_core.model.dimensions import UNKNOWN
from rumline_core.model.drops import Drop
from rumline_core.model.events import Event
from rumline_core.model.vitals import NO_PAGE, VitalReport, VitalRow

_FIRST_BYTE_ERROR_MS = 5  # spans and logs convert the page's clock in different ways
_FIRST_BYTE_STEP_MS = 100
_BEGIN_ERROR_MS = 100
_BEGIN_STEP_MS = 10_000
_CLS_BEGINS_WITHIN_MS = 10_000  # it begins with the first paint
# A span's load ends at its load event if FCP shows that the page was painted within these few frames of it.
_FRAMES_MS = 100


def first_byte_keys(sender: int, at_ms: float, error_ms: float = 0) -> Iterable[int]:
    return keys_between(at_ms - error_ms, at_ms + error_ms, _FIRST_BYTE_STEP_MS, sender)


def begin_keys(sender: int, navigation_id: str, start_ms: float, end_ms: float) -> Iterable[int]:
    return keys_between(start_ms, end_ms, _BEGIN_STEP_MS, sender, navigation_id)


@dataclass(frozen=True)
class DocumentFetch(Part):
    """Stored under its load's key, and under that of its first byte."""

    sender: int
    load_id: str
    page: str
    first_byte_at_ms: float
    network: dict[str, int]
    failed: bool = False
    logged: bool = False  # told by a navigation timing's log record, and not by a span

    lasting = True


@dataclass(frozen=True)
class FirstByte(Part):
    """A TTFB vital as the link between the two. Stored under its first byte's key, and its beginning's."""

    sender: int
    navigation_id: str
    began_at_ms: float
    first_byte_at_ms: float
    page: str

    lasting = True


@dataclass(frozen=True)
class LoggedVital(MainPart):
    row: VitalRow  # under its own page, if the record names it
    open_page: str  # the one that was open when it was logged, if the record names it
    sender: int
    navigation_id: str  # browsers other than Chromium have none
    began_at_ms: float
    happened_at_ms: float
    reported_at_ms: float

    def join(self, parts: Lookup) -> Joined:
        report = VitalReport(*self.row)
        link = self._first_byte(parts)
        fetches = _fetches(parts, link) if link else []
        pages = {fetch.page for fetch in fetches}
        known = [report.name, *(pages if len(pages) == 1 else ()), link.page if link else NO_PAGE]
        page = next((name for name in known if name != NO_PAGE), None)
        if not fetches:
            parts.wait(SHORT_WAIT_S if page else LONG_WAIT_S)
        visit = fetches[0].load_id if len({fetch.load_id for fetch in fetches}) == 1 else ""
        return Joined(report._replace(name=page or self.open_page), self.reported_at_ms, visit)

    def _first_byte(self, parts: Lookup) -> FirstByte | None:
        reach_ms = _CLS_BEGINS_WITHIN_MS if VitalReport(*self.row).metric == "CLS" else _BEGIN_ERROR_MS
        start_ms, end_ms = self.began_at_ms - reach_ms, self.began_at_ms + _BEGIN_ERROR_MS
        nearby = parts.find(FirstByte, *begin_keys(self.sender, self.navigation_id, start_ms, end_ms))
        links = {link for link in nearby if start_ms <= link.began_at_ms <= end_ms}
        return links.pop() if len(links) == 1 else None


@dataclass(frozen=True)
class DocumentLoad(MainPart):
    id: str
    page: str
    trace: str
    failed: bool
    painted_at_ms: float | None  # None if that was after the load event, or if a log record told of the load
    loaded_at_ms: float
    navigation: str = UNKNOWN

    def join(self, parts: Lookup) -> Joined | Drop | None:
        fetch = next(iter(parts.find(DocumentFetch, self.key)), None)
        if fetch and fetch.logged:
            # A site may send spans for the same load. They come later, and have its trace.
            parts.wait(2 * SHORT_WAIT_S)
            if not all(other.logged for other in _fetches(parts, fetch)):
                return None
        ended_at_ms = fetch and (self.painted_at_ms or self._logged_paint_at_ms(parts, fetch))
        if not fetch or not ended_at_ms:
            # The load event cannot stand in: a page that has not painted by then may take any time.
            parts.wait(LONG_WAIT_S)
            return Drop.INCOMPLETE
        total_ms = round(ended_at_ms - fetch.first_byte_at_ms)
        outcome = "error" if self.failed or fetch.failed else "ok"
        load = Event(self.id, "load", self.page, 0, total_ms, outcome, {}, fetch.network, self.trace)
        return Joined(load._replace(navigation=self.navigation), ended_at_ms, self.id)

    def _logged_paint_at_ms(self, parts: Lookup, fetch: DocumentFetch) -> float | None:
        links = set(_at_first_byte(FirstByte, parts, fetch))
        if len(links) != 1:
            return None
        link = links.pop()
        start_ms, end_ms = link.began_at_ms - _BEGIN_ERROR_MS, link.began_at_ms + _BEGIN_ERROR_MS
        paints_ms = {
            vital.happened_at_ms
            for vital in parts.find(
                LoggedVital, *begin_keys(link.sender, link.navigation_id, start_ms, end_ms)
            )
            if VitalReport(*vital.row).metric == "FCP" and start_ms <= vital.began_at_ms <= end_ms
        }
        if len(paints_ms) != 1:
            return None
        painted_at_ms = paints_ms.pop()
        at_load_event = not fetch.logged and painted_at_ms <= self.loaded_at_ms + _FRAMES_MS
        return self.loaded_at_ms if at_load_event else painted_at_ms


def _fetches(parts: Lookup, other: DocumentFetch | FirstByte) -> list[DocumentFetch]:
    """Those with the same first byte: from spans if there are any, and else from log records."""
    found = _at_first_byte(DocumentFetch, parts, other)
    return [fetch for fetch in found if not fetch.logged] or found


_Timed = TypeVar("_Timed", DocumentFetch, FirstByte)


def _at_first_byte(kind: type[_Timed], parts: Lookup, other: DocumentFetch | FirstByte) -> list[_Timed]:
    nearby = parts.find(kind, *first_byte_keys(other.sender, other.first_byte_at_ms, _FIRST_BYTE_ERROR_MS))
    return [
        part for part in nearby if abs(part.first_byte_at_ms - other.first_byte_at_ms) <= _FIRST_BYTE_ERROR_MS
    ]
