"""Attribution entries and trace ids. A bad one is dropped and counted, and its event is kept."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.urls import ORIGIN, request_path, split_url
from rumline_collector.formats.values import CACHED_TEXTS, checked_ms, checked_text
from rumline_core.model.drops import Drop
from rumline_core.model.events import DOCUMENT, NO_DOCUMENT, TARGET_TYPES, DocumentRow, TargetRow
from rumline_core.routes import ID, Routes, is_id
from rumline_core.settings import Settings

_TRACE = re.compile(r"([0-9a-f]{32})|[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
_MAX_ENTRIES_READ = 100
_MAX_SERVER_TIMINGS = 16
_MAX_SENT_LENGTH = 2000  # of a target with its ids, before they are templated
_INLINE_URL = re.compile(r"(data|blob):", re.IGNORECASE)
_ATTRIBUTES_AND_TEXT = re.compile(r"\[[^\]]*\]?|:(?:contains|has-text|text)\([^)]*\)?")
_COMPOUND = re.compile(r"([a-z][a-z0-9-]*(?=#))?[^\s>]+")
_ID_OR_CLASS = re.compile(r"([#.])([^\s#.>+~]+)")
_NUMBERED = re.compile(r"\d\d|[-_:]\d")
_NO_PATTERNS = Routes()


def trace_id(beacon: Beacon, value: Any) -> str:
    """From an id or a whole traceparent."""
    match = _TRACE.fullmatch(value.lower()) if type(value) is str else None
    if match and (trace := match[1] or match[2]).strip("0"):
        return trace
    if value != "":
        beacon.drop(Drop.BAD_TRACE)
    return ""


class Attribution:
    def __init__(self, settings: Settings) -> None:
        self._limits = settings.limits
        self._routes = {
            (name, kind): routes
            for name, app in settings.apps.items()
            for kind, routes in (("request", Routes.of_requests(app.routes)), (DOCUMENT, Routes(app.routes)))
        }
        self._target = lru_cache(CACHED_TEXTS)(self._checked_target)
        self._stages: set[str] = {""}

    def entries(self, beacon: Beacon, sent: Any, default_ms: int | None = None) -> Sequence[TargetRow]:
        """The longest, in that order."""
        if type(sent) is not list:
            beacon.drop(Drop.BAD_ATTRIBUTION)
            return ()
        entries = []
        for fields in sent[:_MAX_ENTRIES_READ]:
            try:
                entries.append(self._entry(beacon.app, fields, default_ms))
            except UnusableError:
                continue
        entries.sort(key=itemgetter(2), reverse=True)
        del entries[self._limits.targets_per_event :]
        if len(entries) < len(sent):
            beacon.drop(Drop.BAD_ATTRIBUTION, len(sent) - len(entries))
        return entries

    def split_off_document(self, beacon: Beacon, sent: Any) -> tuple[DocumentRow, Any]:
        """A load's own document, and the other entries."""
        for place, fields in enumerate(sent[:_MAX_ENTRIES_READ] if type(sent) is list else ()):
            if type(fields) is dict and fields.get("type") == DOCUMENT:
                return self._document(beacon, fields), sent[:place] + sent[place + 1 :]
        return NO_DOCUMENT, sent

    def _document(self, beacon: Beacon, fields: dict[str, Any]) -> DocumentRow:
        try:
            _, target, ms, *_ = self._entry(beacon.app, fields, None, (DOCUMENT,))
        except UnusableError:
            beacon.drop(Drop.BAD_ATTRIBUTION)
            return NO_DOCUMENT
        return target, ms, self._server_timing(beacon, fields.get("server_timing") or {})

    def _server_timing(self, beacon: Beacon, sent: Any) -> dict[str, int]:
        if type(sent) is not dict:
            beacon.drop(Drop.BAD_ATTRIBUTION)
            return {}
        limits, durations = self._limits, {}
        for name, ms in islice(sent.items(), _MAX_SERVER_TIMINGS):
            with suppress(UnusableError):
                if name not in self._stages or not name:
                    name = checked_text(name, "name", limits.label_length, Drop.BAD_ATTRIBUTION, self._stages)
                durations[name] = checked_ms(ms, name, limits.duration_ms, Drop.BAD_ATTRIBUTION)
        if len(durations) < len(sent):
            beacon.drop(Drop.BAD_ATTRIBUTION, len(sent) - len(durations))
        return durations

    def _entry(
        self, app: str, fields: Any, default_ms: int | None, types: Sequence[str] = TARGET_TYPES
    ) -> TargetRow:
        if type(fields) is not dict or fields.get("type") not in types:
            raise UnusableError(Drop.BAD_ATTRIBUTION, f"the type must be one of {', '.join(TARGET_TYPES)}")
        target, ms, stage = fields.get("target"), fields.get("ms"), fields.get("stage") or ""
        if type(target) is not str:
            raise UnusableError(Drop.BAD_ATTRIBUTION, "the target must be text")
        if type(ms) is not int or not 0 <= ms <= self._limits.duration_ms:
            ms = checked_ms(
                default_ms if ms is None else ms, "ms", self._limits.duration_ms, Drop.BAD_ATTRIBUTION
            )
        if type(stage) is not str or stage not in self._stages:
            stage = stage and checked_text(
                stage, "stage", self._limits.label_length, Drop.BAD_ATTRIBUTION, self._stages
            )
        if (saves_ms := fields.get("saves_ms")) is not None and (
            type(saves_ms) is not int or not 0 <= saves_ms <= ms
        ):
            saves_ms = min(
                ms, checked_ms(saves_ms, "saves_ms", self._limits.duration_ms, Drop.BAD_ATTRIBUTION)
            )
        kind = fields["type"]
        return (
            kind,
            self._target(app, kind, target[:_MAX_SENT_LENGTH]),
            ms,
            stage,
            fields.get("third_party") is True,
            saves_ms,
        )

    def _checked_target(self, app: str, kind: str, target: str) -> str:
        if kind == "element":
            target = _selector(target)
        else:
            target = _host_and_path(target, self._routes.get((app, kind), _NO_PATTERNS))
        return checked_text(target, "the target", self._limits.target_length, Drop.BAD_ATTRIBUTION)


def _host_and_path(url: str, routes: Routes) -> str:
    if inline := _INLINE_URL.match(url):
        return inline[0].lower()
    if not ORIGIN.match(url) and (url.startswith("//") or not url.startswith("/")):
        url = "https://" + url.removeprefix("//")
    origin, path = split_url(url.partition("#")[0])
    return origin.partition("://")[2] + (path and request_path(path, routes))


def _selector(selector: str) -> str:
    """Attributes may quote the page's text, and an id may be that of a user or an order."""

    def templated(part: re.Match[str]) -> str:
        if part[1] == "#":
            return f"#{ID}" if is_id(part[2]) or _NUMBERED.search(part[2]) else part[0]
        return "" if is_id(part[2]) else part[0]

    def without_email(compound: re.Match[str]) -> str:
        return f"{compound[1] or ''}#{ID}" if "@" in compound[0] else compound[0]

    return _ID_OR_CLASS.sub(templated, _COMPOUND.sub(without_email, _ATTRIBUTES_AND_TEXT.sub("", selector)))
