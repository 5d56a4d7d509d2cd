"""Which tags are stored. An app has few keys and a key a bounded number of values, whatever is sent."""

import re
from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from hashlib import blake2s
from pathlib import Path
from typing import Any

import orjson

from rumline_collector.formats.beacon import Beacon, UnusableError
from rumline_collector.formats.values import checked_text
from rumline_collector.notices import Notices
from rumline_collector.places import Places
from rumline_collector.register import Register
from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_core.model.dimensions import OTHER, TAG_KEY
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings
from rumline_core.text import quoted

_EMAIL_ADDRESS = re.compile(r"[^\s@]@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}\b")
_CURE = "List the app's tags in the settings, and no other can have one."


class Tags:
    def __init__(self, settings: Settings, notices: Notices) -> None:
        self._listed = {name: app.tags for name, app in settings.apps.items() if app.tags is not None}
        self._limits = settings.limits
        self._file = partial(register_file, settings)
        self._notices = notices
        self.key_places: dict[str, Places] = {}  # by app
        self._values: dict[tuple[str, str], Register] = {}  # by app and key
        self._admitted: dict[str, set[tuple[str, str]]] = defaultdict(set)  # by app, within the last hour
        self._cleared_ms = 0

    def admit(self, beacon: Beacon, sender: Hashable | None, now_ms: int) -> dict[str, str]:
        """The beacon's tags as they are stored. Those left out are counted as dropped."""
        sent, app = beacon.tags, beacon.app
        if type(sent) is not dict:
            beacon.drop(Drop.BAD_TAG)
            return {}
        if abs(now_ms - self._cleared_ms) > HOUR_MS:
            self._cleared_ms = now_ms
            self._admitted.clear()
        admitted, tags = self._admitted[app], {}
        try:  # nearly every beacon repeats the tags of earlier ones
            if admitted.issuperset(sent.items()) and (
                app in self._listed or self.key_places[app].hold_all(sent, sender)
            ):
                return sent
        except TypeError:  # a value that is a list or an object
            pass
        for key, value in sent.items():
            known = type(value) is str and (key, value) in admitted
            if not known and (value is None or value == ""):
                continue
            text = value if known else self._checked(key, value)
            if text is None or not self._admit_key(app, key, sender, now_ms):
                beacon.drop(Drop.BAD_TAG)
            elif known:
                tags[key] = text
            elif self._register(app, key).admit(text, now_ms):
                tags[key] = text
                admitted.add((key, text))
            else:
                tags[key] = OTHER
                beacon.drop(Drop.BAD_TAG)
        return tags

    def _checked(self, key: str, value: Any) -> str | None:
        if type(value) in (bool, int, float):
            value = str(value).lower()
        try:
            text = checked_text(value, "a tag's value", self._limits.label_length, Drop.BAD_TAG).strip()
        except UnusableError:
            return None
        return text if TAG_KEY.fullmatch(key) and not _EMAIL_ADDRESS.search(text) else None

    def _admit_key(self, app: str, key: str, sender: Hashable | None, now_ms: int) -> bool:
        if app in self._listed:
            return key in self._listed[app]
        if (places := self.key_places.get(app)) is None:
            places = Places(self._file(app), self._limits.tag_keys, partial(self._displaced, app))
            self.key_places[app] = places
        if places.admit(key, sender, now_ms):
            return True
        message = (
            f"The tag {quoted(key)} of {quoted(app)} is left out: tags with more senders hold all "
            f"{self._limits.tag_keys} places. {_CURE}"
        )
        self._notices.count("places", f"{quoted(app)}: {quoted(key)}", message, now_ms)
        return False

    def _displaced(self, app: str, winner: str, loser: str, now_ms: int) -> None:
        message = (
            f"The tag {quoted(winner)} of {quoted(app)} has more senders than {quoted(loser)} and took its "
            f"place. {_CURE}"
        )
        self._notices.count("places", f"{quoted(app)}: {quoted(winner)}", message, now_ms)

    def _register(self, app: str, key: str) -> Register:
        if (app, key) not in self._values:
            self._values[app, key] = Register(self._file(app, key), self._limits.tag_values, DAY_MS)
        return self._values[app, key]


def register_file(settings: Settings, *scope: str) -> Path:
    """That of an app's keys, or of one key's values."""
    return settings.spool_dir / "tags" / f"{blake2s(orjson.dumps(scope), digest_size=8).hexdigest()}.json"
