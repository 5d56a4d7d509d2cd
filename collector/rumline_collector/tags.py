"""Which tags are stored. An app has few keys and a key a bounded number of values, whatever is sent."""

import re
from collections import defaultdict
from hashlib import blake2s
from typing import Any

import orjson

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.values import checked_text
from rumline_collector.register import Register
from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_core.model.dimensions import OTHER, TAG_KEY
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings

_EMAIL_ADDRESS = re.compile(r"[^\s@]@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}\b")


class Tags:
    def __init__(self, settings: Settings) -> None:
        self._listed = {app: own.tags for app, own in settings.apps.items() if own.tags is not None}
        self._limits = settings.limits
        self._directory = settings.spool_dir / "tags"
        self._registers: dict[tuple[str, ...], Register] = {}
        self._admitted: dict[str, set[tuple[str, str]]] = defaultdict(set)  # by app, within the last hour
        self._cleared_ms = 0

    def admit(self, beacon: Beacon, now_ms: int) -> dict[str, str]:
        """The beacon's tags as they are stored. Those left out are counted as dropped."""
        sent, app = beacon.tags, beacon.app
        if type(sent) is not dict:
            beacon.drop(Drop.BAD_TAG)
            return {}
        if abs(now_ms - self._cleared_ms) > HOUR_MS:
            self._cleared_ms = now_ms
            self._admitted.clear()
        try:
            if self._admitted[app].issuperset(sent.items()):
                return sent
        except TypeError:  # a value that is a list or an object
            pass
        tags = {}
        for key, value in sent.items():
            if value is not None and value != "":
                try:
                    tags[key] = self._admit(app, key, value, now_ms)
                except UnusableError:
                    beacon.drop(Drop.BAD_TAG)
                    continue
                if tags[key] == OTHER:
                    beacon.drop(Drop.BAD_TAG)
        return tags

    def _admit(self, app: str, key: str, value: Any, now_ms: int) -> str:
        if type(value) in (bool, int, float):
            value = str(value).lower()
        text = checked_text(value, "a tag's value", self._limits.label_length, Drop.BAD_TAG).strip()
        if _EMAIL_ADDRESS.search(text):
            raise UnusableError(Drop.BAD_TAG, "a tag's value must not be an e-mail address")
        if app in self._listed:
            allowed = key in self._listed[app]
        else:
            allowed = bool(TAG_KEY.fullmatch(key)) and self._register(self._limits.tag_keys, app).admit(
                key, now_ms
            )
        if not allowed:
            raise UnusableError(Drop.BAD_TAG, "the tag's key is not listed, or over the limit")
        if not self._register(self._limits.tag_values, app, key).admit(text, now_ms):
            return OTHER
        self._admitted[app].add((key, text))
        return text

    def _register(self, places: int, *scope: str) -> Register:
        """That of an app's keys, or of one key's values."""
        if scope not in self._registers:
            name = blake2s(orjson.dumps(scope), digest_size=8).hexdigest()
            self._registers[scope] = Register(self._directory / f"{name}.json", places, DAY_MS)
        return self._registers[scope]
