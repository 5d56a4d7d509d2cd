"""What the formats of Faro and OpenTelemetry share: they yield parts, which are joined later."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.decoding import form_tags, read_form
from rumline_collector.formats.sdk_versions import Sdk
from rumline_collector.formats.urls import ORIGIN, is_third_party, page_path, shortened, without_secrets
from rumline_collector.formats.values import checked_text
from rumline_collector.joining.parts import Part, part_key
from rumline_core.model.dimensions import NAVIGATIONS, UNKNOWN
from rumline_core.model.drops import Drop
from rumline_core.routes import Routes
from rumline_core.settings import Settings
from rumline_core.text import quoted

MAX_ITEMS = 2000  # spans, log records or Faro's items in one request; the SDKs send up to 512
Attributes = Mapping[str, Any]
Milliseconds = Annotated[float, Field(ge=0, lt=1e15)]

_PERSONAL_KEY = re.compile(r"(end)?user\.(id|name|full_name|email|hash)|session\.(previous_)?id")
_MAX_QUERY_TAGS = 32  # they are copied for each part
_NO_PATTERNS = Routes()


class Message(BaseModel):
    """Reads JSON's camelCase keys, and the snake_case attributes of a protobuf message."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, frozen=True)


M = TypeVar("M", bound=BaseModel)


def parsed(model: type[M], value: Any, what: str) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        field = f" at {quoted('.'.join(map(str, first['loc'])))}" if first["loc"] else ""
        raise UnusableError(Drop.MALFORMED, f"{what} is not valid{field}: {first['msg']}") from None


def span_url(attributes: Attributes) -> str:
    url = attributes.get("url.full", attributes.get("http.url"))
    return url if type(url) is str else ""


def span_status(attributes: Attributes) -> Any:
    return attributes.get("http.response.status_code", attributes.get("http.status_code"))


def is_server_error(status: Any) -> bool:
    """Senders give a status as a number or as text."""
    return str(status).startswith("5")


def says_hidden(attributes: Attributes) -> bool:
    """No convention names the attribute, so any of a page's visibility will do."""
    return any(value == "hidden" and "visibility" in key.lower() for key, value in attributes.items())


def entry_navigation(entry_type: Any) -> str:
    """The dimension `navigation` for the type of the browser's navigation entry."""
    navigation = str(entry_type).replace("_", "-")
    return navigation if navigation in NAVIGATIONS else UNKNOWN


def sender_key(app: str, headers: Headers) -> int:
    """The same for all requests of a page view, and for those of any browser that looks alike."""
    return part_key(app, headers.get(b"user-agent"), headers.get(b"accept-language"))


class SdkChecks(Checks):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._name_length = settings.limits.name_length
        self.tag_keys = {
            app: [key for key in configured.tags or () if not _PERSONAL_KEY.fullmatch(key)]
            for app, configured in settings.apps.items()
        }

    def page(self, app: str, url: str) -> str:
        return self.names.name(app, page_path(url))

    def title(self, app: str, text: str) -> str:
        """Instrumentations put URLs into names, as in "Navigation: /message/12?token=1"."""
        words = []
        for word in without_secrets(text).split(" ", self._name_length)[: self._name_length]:
            if word.startswith("/") or ORIGIN.match(word):
                word = self.names.name(app, word)
            elif "/" in word or "@" in word:
                word = _NO_PATTERNS.name(word)
            words.append(word)
        return checked_text(
            shortened(" ".join(words), self._name_length), "name", self._name_length, Drop.BAD_NAME
        )

    def stage(self, title: str) -> str:
        return shortened(title, self._label_length)


class Source:
    """The beacons of one app and release in a request: one for each set of tags."""

    def __init__(
        self, checks: SdkChecks, query: bytes, app: Any, release: Any, attributes: Attributes
    ) -> None:
        """The query string names the app and the release where the payload does not."""
        fields = dict(read_form(query))
        self.checks = checks
        self.beacon = checks.beacon(
            app or fields.get("app"), release or fields.get("release"), visitor=fields.get("visitor")
        )
        self.app = self.beacon.app
        self._tag_keys = checks.tag_keys.get(self.app, ())
        self._tags = dict(islice(form_tags(fields.items()).items(), _MAX_QUERY_TAGS)) | self._listed(
            attributes
        )
        self._parts: dict[tuple[tuple[str, Any], ...], list[Part]] = {}
        self.newest_at_ms = 0.0

    def saw(self, *times_ms: float) -> None:
        """The newest time in a request counts as its arrival."""
        self.newest_at_ms = max(self.newest_at_ms, *times_ms)

    def add(self, part: Part, attributes: Attributes | None = None) -> None:
        tags = self._tags | self._listed(attributes or {})
        self._parts.setdefault(tuple(tags.items()), []).append(part)

    def check_version(self, sdk: Sdk, version: Any) -> None:
        self.beacon.old_sdk = self.beacon.old_sdk or sdk.complaint(version)

    @contextmanager
    def item(self) -> Iterator[None]:
        """A bad item costs only itself."""
        try:
            yield
        except UnusableError as error:
            self.beacon.drop(error.reason, cause=error.cause)

    def request(self, url: Any, page_url: str, status: Any, errored: bool) -> tuple[str, bool, bool]:
        """A request's target, whether that is a third party, and whether the user saw it fail."""
        entries = self.checks.attribution.entries(self.beacon, [{"type": "request", "target": url, "ms": 0}])
        third_party = bool(entries) and is_third_party(url, page_url)
        answer = str(status or 0)
        # Blockers stop requests to third parties on pages that work.
        failed = is_server_error(status) or (errored and answer == "0" and not third_party)
        return entries[0][1] if entries else "", third_party, failed

    def http_request(self, attributes: Attributes, page_url: str) -> tuple[str, bool, bool]:
        """The same from a span's attributes, in the current or the earlier semantic conventions."""
        error = attributes.get("error.type", attributes.get("http.status_text"))
        aborted = "abort" in str(error).lower()
        return self.request(
            span_url(attributes), page_url, span_status(attributes), errored=bool(error) and not aborted
        )

    def network(self, phases: dict[str, float | None], whole_ms: float) -> dict[str, int]:
        """`other` makes the phases add up to the whole time before the load's total begins."""
        checked = self.checks.network(self.beacon, phases)
        return checked | self.checks.network(self.beacon, {"other": max(0, whole_ms - sum(checked.values()))})

    def beacons(self, sent_at_ms: float) -> Iterator[Beacon]:
        """The first has the counts of what was dropped."""
        yield self.beacon
        for tags, parts in self._parts.items():
            beacon = Beacon(self.app, self.beacon.release, tags=dict(tags))
            beacon.parts, beacon.sent_at_ms, beacon.visitor = parts, sent_at_ms, self.beacon.visitor
            yield beacon

    def _listed(self, attributes: Attributes) -> dict[str, Any]:
        return {
            key: value
            for key in self._tag_keys
            if isinstance(value := attributes.get(key), str | int | float)
        }
