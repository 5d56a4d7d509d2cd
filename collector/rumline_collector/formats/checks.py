"""The limits and privacy rules that every format's values pass."""

import math
from typing import Any

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.urls import ORIGIN, shortened, split_url, without_secrets
from rumline_core.model.dimensions import KINDS, NO_RELEASE
from rumline_core.model.drops import Drop
from rumline_core.model.events import NETWORK_PHASES, OUTCOMES, UNACCOUNTED, EventRow
from rumline_core.model.vitals import MAX_MILLIONTHS, NO_PAGE, VITALS, VitalRow
from rumline_core.routes import Routes
from rumline_core.settings import Settings
from rumline_core.text import quoted

ID_LENGTH = 64

_REMEMBERED_TEXTS = 10_000
_NO_DURATIONS: dict[str, int] = {}


class Checks:
    """Remembers the texts that passed unchanged, since nearly every beacon repeats earlier ones."""

    def __init__(self, settings: Settings) -> None:
        limits, merge = settings.limits, settings.merge_trailing_slash
        self.most_events = limits.events_per_beacon
        self._most_stages = limits.stages_per_event
        self._label_length = limits.label_length
        self._name_length = limits.name_length
        self._longest_ms = limits.duration_ms
        self._oldest_ms = limits.age_ms
        self._labels: set[str] = set()
        self._releases: set[str] = set()
        self._names: set[str] = set()
        self._routes = {app: Routes(own.routes, merge) for app, own in settings.apps.items() if own.routes}
        self._no_patterns = Routes((), merge)
        self._route_names: dict[tuple[str, str], str] = {}  # by app and path

    def beacon(self, app: Any, release: Any) -> Beacon:
        if type(app) is not str or app not in self._labels:
            app = self._text(app, "app", self._label_length, Drop.BAD_APP, self._labels)
        if type(release) is not str or release not in self._releases:
            release = self._release(release)
        return Beacon(app, release)

    def _release(self, value: Any) -> str:
        # One that a build read from a file ends in a line break.
        value = str(value).strip() if type(value) in (str, int) else value
        if value is None or value == "":
            return NO_RELEASE
        return self._text(value, "release", self._label_length, Drop.BAD_RELEASE, self._releases)

    def event(self, beacon: Beacon, fields: Any) -> EventRow:
        """`fields` has the keys of an event of version 1. A null counts as left out."""
        if type(fields) is not dict:
            raise UnusableError(Drop.MALFORMED, "an event must be an object")
        get = fields.get
        name, total, age, stages = get("name"), get("total"), get("age"), get("stages")
        event_id, kind, outcome, network = get("id"), get("kind"), get("outcome"), get("network")
        if type(name) is not str or name not in self._names:
            name = self.name(beacon.app, name)
        if type(total) is not int or not 0 <= total <= self._longest_ms:
            total = self.duration_ms(total, "total", Drop.BAD_DURATION)
        if type(age) is not int or not 0 <= age <= self._oldest_ms:
            age = self.age_ms(age)
        if type(event_id) is not str or len(event_id) > ID_LENGTH or not event_id.isascii():
            event_id = self.id(event_id)
        if kind not in KINDS:
            kind = _choice(kind, "kind", KINDS, Drop.BAD_KIND)
        if outcome not in OUTCOMES:
            outcome = _choice(outcome, "outcome", OUTCOMES, Drop.BAD_OUTCOME)
        stages = _NO_DURATIONS if stages is None else self._stages(stages)
        network = _NO_DURATIONS if network is None else self._network(beacon, network)
        return event_id, kind, name, age, total, outcome, stages, network, "", ()

    def add_vitals(self, beacon: Beacon, reports: list[Any]) -> None:
        """Each report has the keys of a vital of version 1."""
        if len(reports) > self.most_events:
            beacon.drop(Drop.TOO_MANY_EVENTS, len(reports) - self.most_events)
        vitals = []
        for fields in reports[: self.most_events]:
            try:
                vitals.append(self._vital(beacon.app, fields))
            except UnusableError as error:
                beacon.drop(error.reason, cause=error.cause)
        beacon.vitals = vitals

    def _vital(self, app: str, fields: Any) -> VitalRow:
        if type(fields) is not dict:
            raise UnusableError(Drop.MALFORMED, "a vital must be an object")
        metric, value, name = fields.get("metric"), fields.get("value"), fields.get("name")
        vital = VITALS.get(metric) if type(metric) is str else None
        if vital is None:
            raise UnusableError(Drop.BAD_METRIC, f"the metric must be one of {', '.join(VITALS)}")
        most = min(vital.from_millionths(MAX_MILLIONTHS), self._longest_ms if vital.unit else math.inf)
        if (type(value) is not int and type(value) is not float) or not 0 <= value <= most:
            raise UnusableError(
                Drop.BAD_VALUE, f"the value of {metric} must be a number from 0 to {most:.0f}"
            )
        if type(name) is not str or name not in self._names:
            name = NO_PAGE if name is None else self.name(app, name)
        vital_id, age_ms = self.id(fields.get("id")), self.age_ms(fields.get("age"))
        return vital_id, vital.metric, name, age_ms, vital.to_millionths(value), (), _NO_DURATIONS

    def name(self, app: str, value: Any) -> str:
        if type(value) is str and (value.startswith("/") or ORIGIN.match(value)):
            return self._route_names.get((app, value)) or self._route_name(app, value)
        return self._text(value, "name", self._name_length, Drop.BAD_NAME, self._names)

    def _route_name(self, app: str, value: str) -> str:
        origin, path = split_url(value)
        if path:
            # A name has no room for more segments than characters, so the others are spared the work.
            segments = path.split("/", self._name_length + 1)[: self._name_length + 1]
            path = self._routes.get(app, self._no_patterns).name("/".join(segments))
        name = shortened(origin + path, self._name_length)
        # What is in _names skips this method for every app, so it must be a name that no app renames.
        same_for_all = name == value and not self._routes
        passed = self._names if same_for_all else set()
        name = self._text(name, "name", self._name_length, Drop.BAD_NAME, passed)
        if "?" not in value and len(value) <= self._name_length and not same_for_all:
            if len(self._route_names) >= _REMEMBERED_TEXTS:
                self._route_names.clear()
            self._route_names[app, value] = name
        return name

    def id(self, value: Any) -> str:
        text = "" if value is None else str(value) if type(value) is int else value
        if type(text) is not str or len(text) > ID_LENGTH or not _is_unicode(text):
            raise UnusableError(Drop.BAD_ID, f"id must be text of up to {ID_LENGTH} characters")
        return text

    def duration_ms(self, value: Any, what: str, reason: Drop) -> int:
        return _milliseconds(value, what, self._longest_ms, reason)

    def age_ms(self, value: Any) -> int:
        return 0 if value is None else _milliseconds(value, "age", self._oldest_ms, Drop.BAD_AGE)

    def _stages(self, stages: Any) -> dict[str, int]:
        if type(stages) is not dict:
            raise UnusableError(Drop.BAD_STAGE, "stages must be an object of names and durations")
        if len(stages) > self._most_stages:
            raise UnusableError(Drop.BAD_STAGE, f"an event may have {self._most_stages} stages at most")
        longest_ms = self._longest_ms
        if self._labels.issuperset(stages) and UNACCOUNTED not in stages:
            for value in stages.values():
                if type(value) is not int or not 0 <= value <= longest_ms:
                    break
            else:
                return stages
        checked: dict[str, int] = {}
        for key, value in stages.items():
            if value is not None and key != UNACCOUNTED:
                stage = self._text(key, "a stage's name", self._label_length, Drop.BAD_STAGE, self._labels)
                value = self.duration_ms(value, f"stage {quoted(stage)}", Drop.BAD_STAGE)
                if stage != UNACCOUNTED:
                    checked[stage] = checked.get(stage, 0) + value
        return checked

    def _network(self, beacon: Beacon, phases: Any) -> dict[str, int]:
        """Browsers get these wrong at times, and the event is sound without them."""
        if type(phases) is not dict:
            beacon.drop(Drop.BAD_NETWORK_PHASE)
            return _NO_DURATIONS
        checked = {}
        for phase in NETWORK_PHASES:
            if phases.get(phase) is not None:
                try:
                    checked[phase] = self.duration_ms(phases[phase], phase, Drop.BAD_NETWORK_PHASE)
                except UnusableError:
                    beacon.drop(Drop.BAD_NETWORK_PHASE)
        return checked

    def _text(self, value: Any, what: str, length: int, reason: Drop, passed: set[str]) -> str:
        if value is None:
            raise UnusableError(reason, f"{what} is missing")
        if type(value) is not str:
            raise UnusableError(reason, f"{what} must be text")
        text = without_secrets(value)
        if not text.strip():
            raise UnusableError(reason, f"{what} is empty")
        if len(text) > length:
            raise UnusableError(reason, f"{what} is longer than {length} characters")
        if not _is_unicode(text):
            raise UnusableError(reason, f"{what} is not valid UTF-8")
        if text == value:
            if len(passed) >= _REMEMBERED_TEXTS:
                passed.clear()
            passed.add(text)
        return text


def _milliseconds(value: Any, what: str, most_ms: int, reason: Drop) -> int:
    if value is None:
        raise UnusableError(reason, f"{what} is missing")
    if type(value) is not int and type(value) is not float:
        raise UnusableError(reason, f"{what} must be a number of milliseconds")
    if not 0 <= value < most_ms + 0.5:
        raise UnusableError(reason, f"{what} must be from 0 to {most_ms} ms, not {value:g}")
    return math.floor(value + 0.5)


def _choice(value: Any, what: str, choices: tuple[str, ...], reason: Drop) -> str:
    """The first choice is the default."""
    if value is None:
        return choices[0]
    raise UnusableError(reason, f"{what} must be one of {', '.join(choices)}")


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
