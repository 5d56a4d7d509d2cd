"""The limits and privacy rules that every format's values pass."""

import math
from collections.abc import Sequence
from typing import Any

from rumline_collector.formats.attribution import Attribution, trace_id
from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.names import Names
from rumline_collector.formats.values import checked_ms, checked_text, default_choice, is_unicode
from rumline_collector.formats.vital_attribution import vital_entries, vital_phases
from rumline_core.model.dimensions import CACHES, ENDS, KINDS, NAVIGATIONS, NO_RELEASE, UNKNOWN
from rumline_core.model.drops import Drop
from rumline_core.model.events import NETWORK_PHASES, NO_DOCUMENT, OUTCOMES, UNACCOUNTED, EventRow
from rumline_core.model.vitals import MAX_MILLIONTHS, NO_PAGE, PHASES, VITALS, VitalRow
from rumline_core.settings import Settings
from rumline_core.text import quoted

ID_LENGTH = 64

# By the library's navigationType. Its "restore" is a tab that the browser discarded and loads again.
_NAVIGATION_OF_TYPE = {"back-forward-cache": "restore", "restore": "reload", "soft-navigation": "soft"}
_NO_DURATIONS: dict[str, int] = {}


class Checks:
    """Each value is first tested for its usual form in line, since a call for each would cost more."""

    def __init__(self, settings: Settings) -> None:
        limits = settings.limits
        self.max_events = limits.events_per_beacon
        self.names = Names(settings)
        self.attribution = Attribution(settings)
        self._max_stages = limits.stages_per_event
        self._label_length = limits.label_length
        self._max_ms = limits.duration_ms
        self._max_age_ms = limits.age_ms
        self._labels: set[str] = set()
        self._releases: set[str] = set()
        self._unchanged_names = self.names.unchanged

    def beacon(
        self, app: Any, release: Any, visit: Any = None, tags: Any = None, visitor: Any = None
    ) -> Beacon:
        if type(app) is not str or app not in self._labels:
            app = checked_text(app, "app", self._label_length, Drop.BAD_APP, self._labels)
        if type(release) is not str or release not in self._releases:
            release = self._release(release)
        if type(visit) is str and len(visit) <= ID_LENGTH and visit.isascii():
            beacon = Beacon(app, release, visit, tags)
        else:
            beacon = Beacon(app, release, "", tags)
            if visit is not None:
                beacon.visit = _optional_id(beacon, visit)
        if visitor is not None:
            beacon.visitor = _optional_id(beacon, visitor)
        return beacon

    def event(self, beacon: Beacon, fields: Any) -> EventRow:
        """`fields` has the keys of an event of version 1. A null counts as left out."""
        if type(fields) is not dict:
            raise UnusableError(Drop.MALFORMED, "an event must be an object")
        get = fields.get
        name, total, age, stages = get("name"), get("total"), get("age"), get("stages")
        event_id, kind, outcome, network = get("id"), get("kind"), get("outcome"), get("network")
        trace, targets = get("trace"), get("attribution")
        if type(name) is not str or name not in self._unchanged_names:
            name = (self.names.interaction if kind == "interaction" else self.names.name)(beacon.app, name)
        if type(total) is not int or not 0 <= total <= self._max_ms:
            total = self.duration_ms(total, "total", Drop.BAD_DURATION)
        if type(age) is not int or not 0 <= age <= self._max_age_ms:
            age = self.age_ms(age)
        if type(event_id) is not str or len(event_id) > ID_LENGTH or not event_id.isascii():
            event_id = checked_id(event_id)
        if kind not in KINDS:
            kind = default_choice(kind, "kind", KINDS, Drop.BAD_KIND)
        if outcome not in OUTCOMES:
            outcome = default_choice(outcome, "outcome", OUTCOMES, Drop.BAD_OUTCOME)
        stages = _NO_DURATIONS if stages is None else self._stages(stages)
        network = _NO_DURATIONS if network is None else self.network(beacon, network)
        trace = "" if trace is None else trace_id(beacon, trace)
        document = NO_DOCUMENT
        if targets is None:
            targets = ()
        else:
            if kind == "load":
                document, targets = self.attribution.split_off_document(beacon, targets)
            targets = self.attribution.entries(beacon, targets)
        # A newer snippet may know more values of these three, which is no reason to lose its event.
        end, navigation, cache = get("end"), get("navigation", UNKNOWN), get("cache", UNKNOWN)
        return (
            event_id, kind, name, age, total, outcome, stages, network, trace, targets,
            end if kind == "load" and end in ENDS else ENDS[0],
            navigation if navigation in NAVIGATIONS else UNKNOWN,
            cache if cache in CACHES else UNKNOWN,
            document,
        )  # fmt: skip

    def add_vitals(self, beacon: Beacon, reports: list[Any], page_url: str) -> None:
        if len(reports) > self.max_events:
            beacon.drop(Drop.TOO_MANY_EVENTS, len(reports) - self.max_events)
        vitals = []
        for fields in reports[: self.max_events]:
            try:
                vitals.append(self.vital(beacon, fields, page_url))
            except UnusableError as error:
                beacon.drop(error.reason, cause=error.cause)
        beacon.vitals = vitals

    def vital(self, beacon: Beacon, fields: Any, page_url: str) -> VitalRow:
        """`fields` has the keys of a vital of version 1. `page_url` tells third parties from the site."""
        if type(fields) is not dict:
            raise UnusableError(Drop.MALFORMED, "a vital must be an object")
        metric, value, name = fields.get("metric"), fields.get("value"), fields.get("name")
        vital = VITALS.get(metric) if type(metric) is str else None
        if vital is None:
            raise UnusableError(Drop.BAD_METRIC, f"the metric must be one of {', '.join(VITALS)}")
        top = min(vital.from_millionths(MAX_MILLIONTHS), self._max_ms if vital.unit else math.inf)
        if (type(value) is not int and type(value) is not float) or not 0 <= value <= top:
            raise UnusableError(Drop.BAD_VALUE, f"the value of {metric} must be a number from 0 to {top:.0f}")
        if type(name) is not str or name not in self._unchanged_names:
            name = NO_PAGE if name is None else self.names.name(beacon.app, name)
        navigation = fields.get("navigation") or _library_navigation(fields.get("navigationType"))
        cache = fields.get("cache")
        if metric == "TTFB" and navigation in ("soft", "restore"):
            # No document was fetched, so the 0 that is sent is no measurement. Nor is it the sender's fault.
            raise UnusableError(Drop.IGNORED, "")
        vital_id, age_ms = checked_id(fields.get("id")), self.age_ms(fields.get("age"))

        targets, phases = fields.get("attribution"), fields.get("phases")
        if type(targets) is dict:
            phases = vital_phases(vital.metric, targets)
            targets = vital_entries(targets, page_url) or None
        # An element answers for the whole value.
        whole_ms = round(value) if vital.unit else 0
        targets = () if targets is None else self.attribution.entries(beacon, targets, whole_ms)
        phases = self._phases(beacon, phases or {}, PHASES.get(vital.metric, ()), Drop.BAD_ATTRIBUTION)
        return (
            vital_id, vital.metric, name, age_ms, vital.to_millionths(value), targets, phases,
            navigation if navigation in NAVIGATIONS else UNKNOWN,
            cache if cache in CACHES else UNKNOWN,
        )  # fmt: skip

    def duration_ms(self, value: Any, what: str, reason: Drop) -> int:
        return checked_ms(value, what, self._max_ms, reason)

    def age_ms(self, value: Any) -> int:
        return 0 if value is None else checked_ms(value, "age", self._max_age_ms, Drop.BAD_AGE)

    def network(self, beacon: Beacon, phases: Any) -> dict[str, int]:
        return self._phases(beacon, phases, NETWORK_PHASES, Drop.BAD_NETWORK_PHASE)

    def _release(self, value: Any) -> str:
        # One that a build read from a file ends in a line break, and may begin with a byte-order mark.
        value = str(value).removeprefix("\ufeff").strip() if type(value) in (str, int) else value
        if value is None or value == "":
            return NO_RELEASE
        return checked_text(value, "release", self._label_length, Drop.BAD_RELEASE, self._releases)

    def _stages(self, stages: Any) -> dict[str, int]:
        if type(stages) is not dict:
            raise UnusableError(Drop.BAD_STAGE, "stages must be an object of names and durations")
        if len(stages) > self._max_stages:
            raise UnusableError(Drop.BAD_STAGE, f"an event may have {self._max_stages} stages at most")
        max_ms = self._max_ms
        if self._labels.issuperset(stages) and UNACCOUNTED not in stages:
            for value in stages.values():
                if type(value) is not int or not 0 <= value <= max_ms:
                    break
            else:
                return stages
        checked: dict[str, int] = {}
        for key, value in stages.items():
            if value is not None and key != UNACCOUNTED:
                stage = checked_text(key, "a stage's name", self._label_length, Drop.BAD_STAGE, self._labels)
                value = self.duration_ms(value, f"stage {quoted(stage)}", Drop.BAD_STAGE)
                if stage != UNACCOUNTED:
                    checked[stage] = checked.get(stage, 0) + value
        return checked

    def _phases(self, beacon: Beacon, phases: Any, known: Sequence[str], reason: Drop) -> dict[str, int]:
        """Browsers get these wrong at times, and the measurement is sound without them."""
        if type(phases) is not dict:
            beacon.drop(reason)
            return _NO_DURATIONS
        checked = {}
        for phase in known:
            if phases.get(phase) is not None:
                try:
                    checked[phase] = self.duration_ms(phases[phase], phase, reason)
                except UnusableError:
                    beacon.drop(reason)
        return checked


def _optional_id(beacon: Beacon, value: Any) -> str:
    try:
        return checked_id(value)
    except UnusableError:
        beacon.drop(Drop.BAD_VISIT)
        return ""


def checked_id(value: Any) -> str:
    text = "" if value is None else str(value) if type(value) is int else value
    if type(text) is not str or len(text) > ID_LENGTH or not (text.isascii() or is_unicode(text)):
        raise UnusableError(Drop.BAD_ID, f"id must be text of up to {ID_LENGTH} characters")
    return text


def _library_navigation(navigation_type: Any) -> Any:
    """The dimension `navigation` for the web-vitals library's navigationType."""
    return _NAVIGATION_OF_TYPE.get(navigation_type, navigation_type) if type(navigation_type) is str else None
