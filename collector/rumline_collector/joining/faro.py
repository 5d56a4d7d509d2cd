"""The parts that Faro sends, and how they fit together. All those of a session have one key."""

from dataclasses import dataclass, replace
from operator import attrgetter

from rumline_collector.joining.intervals import (
    REQUEST_STAGE,
    Interval,
    Request,
    covered_ms,
    may_lack_some,
    request_targets,
)
from rumline_collector.joining.parts import LONG_WAIT_S, SHORT_WAIT_S, Joined, Lookup, MainPart, Part
from rumline_core.model.dimensions import UNKNOWN
from rumline_core.model.drops import Drop
from rumline_core.model.events import Event
from rumline_core.model.vitals import NO_PAGE, VITALS, VitalReport, VitalRow

NO_NAVIGATION = "unknown"

_CLOCK_ERROR_MS = 100  # browsers coarsen Date.now()
_MAX_COMPARED = 200  # of a transition's requests, which are held against each other
_PROMPT_REPORT_MS = 1000
_LATEST_REPORT_MS = 60_000  # an SDK that is loaded late reports a paint that is long past


@dataclass(frozen=True)
class FaroNavigation(MainPart):
    id: str
    previous_id: str
    page: str
    started_at_ms: float
    ttfb_ms: float
    dom_loading_ms: float | None  # like the paint, from the start of the navigation
    network: dict[str, int]
    failed: bool
    trace: str
    navigation: str = UNKNOWN

    lasting = True

    def join(self, parts: Lookup) -> Joined | Drop:
        paints = [vital for vital in parts.find(FaroVital, self.key) if vital.is_first_paint_of(self)]
        if not paints or self.dom_loading_ms is None:
            parts.wait(LONG_WAIT_S)
            return Drop.INCOMPLETE
        paint_ms = min(paints, key=attrgetter("reported_at_ms")).value
        total_ms = round(max(0, paint_ms - self.dom_loading_ms))
        outcome = "error" if self.failed else "ok"
        load = Event(self.id, "load", self.page, 0, total_ms, outcome, {}, self.network, self.trace)
        return Joined(load._replace(navigation=self.navigation), self.started_at_ms + paint_ms, self.id)


@dataclass(frozen=True)
class FaroVital(MainPart):
    row: VitalRow  # under the page that was open when it was reported
    reported_at_ms: float
    navigation_id: str
    ttfb_ms: float | None
    of_first_load: bool  # not of a page that was restored, or of a soft navigation

    @property
    def report(self) -> VitalReport:
        return VitalReport(*self.row)

    @property
    def value(self) -> float:
        return VITALS[self.report.metric].from_millionths(self.report.millionths)

    def is_first_paint_of(self, navigation: FaroNavigation) -> bool:
        if self.report.metric != "FCP" or not self._may_be_of(navigation):
            return False
        delay_ms = self.reported_at_ms - navigation.started_at_ms - self.value
        same_page = self.report.name == navigation.page
        return -_CLOCK_ERROR_MS <= delay_ms < (_LATEST_REPORT_MS if same_page else _PROMPT_REPORT_MS)

    def join(self, parts: Lookup) -> Joined:
        report = self.report
        if not self.of_first_load:
            return Joined(report, self.reported_at_ms, "")
        navigations = [found for found in parts.find(FaroNavigation, self.key) if self._is_of(found)]
        if navigations:
            navigation = max(navigations, key=attrgetter("started_at_ms"))
            return Joined(report._replace(name=navigation.page), self.reported_at_ms, navigation.id)
        parts.wait(SHORT_WAIT_S)
        # The others are reported late, when the page that is open may be another than the one that loaded.
        if report.metric not in ("FCP", "TTFB") and self.navigation_id != NO_NAVIGATION:
            report = report._replace(name=NO_PAGE)
        return Joined(report, self.reported_at_ms, "")

    def _is_of(self, navigation: FaroNavigation) -> bool:
        if self.report.metric == "FCP":
            return self.is_first_paint_of(navigation)
        if self.ttfb_ms is None:
            return self.navigation_id == navigation.id
        return self._may_be_of(navigation) and navigation.started_at_ms <= self.reported_at_ms

    def _may_be_of(self, navigation: FaroNavigation) -> bool:
        """Until the load event, Faro gives a vital the id of the tab's previous navigation."""
        named = self.of_first_load and self.navigation_id in (navigation.id, navigation.previous_id)
        return named and (self.ttfb_ms is None or abs(self.ttfb_ms - navigation.ttfb_ms) <= 1)


@dataclass(frozen=True)
class FaroRequest(Request):
    action_id: str  # empty if Faro did not tie it to one
    trace: str
    traced: bool  # told by the tracing package, and not by a resource timing

    def repeats(self, other: "FaroRequest") -> bool:
        """Both may tell of one request."""
        near = abs(self.started_at_ms - other.started_at_ms) <= _CLOCK_ERROR_MS
        return other.traced and not self.traced and self.target == other.target and near


@dataclass(frozen=True)
class FaroException(Part):
    action_id: str


@dataclass(frozen=True)
class FaroTransition(Interval, MainPart):
    """A user action, or a navigation within the page."""

    id: str
    name: str
    is_action: bool

    def join(self, parts: Lookup) -> Joined | Drop | None:
        """One click can be both. It is then one transition: the action, which lasts until both have ended."""
        parts.wait(SHORT_WAIT_S)
        others = parts.find(FaroTransition, self.key)
        if any(action._caused(self) for action in others):
            return None
        ended_at_ms = max(other.ended_at_ms for other in (self, *filter(self._caused, others)))
        return replace(self, ended_at_ms=ended_at_ms)._joined(parts)

    def _caused(self, other: "FaroTransition") -> bool:
        earliest_ms, latest_ms = self.started_at_ms - _CLOCK_ERROR_MS, self.ended_at_ms + _CLOCK_ERROR_MS
        return self.is_action and not other.is_action and earliest_ms <= other.started_at_ms <= latest_ms

    def _joined(self, parts: Lookup) -> Joined | Drop:
        found = parts.find(FaroRequest, self.key)
        requests = list(filter(self._waited_for, found))
        if len(requests) > _MAX_COMPARED or may_lack_some(found, self):
            return Drop.INCOMPLETE
        requests = [request for request in requests if not any(map(request.repeats, requests))]
        threw = any(exception.action_id == self.id for exception in parts.find(FaroException, self.key))
        telling = max(
            (request for request in requests if request.trace),
            key=attrgetter("failed", "duration_ms", "trace"),
            default=None,
        )
        transition = Event(
            id=self.id,
            kind="transition",
            name=self.name,
            age_ms=0,
            total_ms=self.duration_ms,
            outcome="error" if threw or any(request.failed for request in requests) else "ok",
            stages={REQUEST_STAGE: covered_ms(requests, self)} if requests else {},
            network={},
            trace=telling.trace if telling else "",
            attribution=request_targets(requests, REQUEST_STAGE, self),
        )
        earlier = [
            page for page in parts.find(FaroNavigation, self.key) if page.started_at_ms <= self.started_at_ms
        ]
        visit = max(earlier, key=attrgetter("started_at_ms")).id if earlier else ""
        return Joined(transition, self.ended_at_ms, visit)

    def _waited_for(self, request: FaroRequest) -> bool:
        """Faro ties a resource timing to its action only if the request was quick, so times decide too."""
        if request.action_id:
            return request.action_id == self.id
        ended_in_time = request.ended_at_ms <= self.ended_at_ms + _CLOCK_ERROR_MS
        return self.started_at_ms <= request.started_at_ms <= self.ended_at_ms and ended_in_time
