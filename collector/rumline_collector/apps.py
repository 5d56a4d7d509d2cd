"""Which apps, from which origins, may send."""

import fcntl
import re
from collections.abc import Iterable
from pathlib import Path

import orjson

from rumline_collector.formats.beacon import UnusableError
from rumline_core.clock import DAY_MS, HOUR_MS, SECOND_MS
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings
from rumline_core.text import quoted

# An app that has been silent for this long gives up its place, so that mistyped names do not pile up.
PLACE_KEPT_MS = 7 * DAY_MS

_REFERER_ORIGIN = re.compile(rb"[^/?#]*//[^/?#]*")


class Apps:
    def __init__(self, settings: Settings) -> None:
        self._origins = {app: _pattern(own.origins) for app, own in settings.apps.items()}
        self._register = _Register(settings.spool_dir / "apps.json", settings.limits.apps)

    def admit(self, app: str, headers: dict[bytes, bytes], now_ms: int) -> None:
        if not self._origins:
            self._register.admit(app, now_ms)
        elif app not in self._origins:
            raise UnusableError(Drop.APP_NOT_ALLOWED, f"app {quoted(app)} is not among the configured apps")
        elif allowed := self._origins[app]:
            origin = _origin(headers)
            if not allowed.fullmatch(origin):
                seen = f"origin {quoted(origin)}" if origin else "a request with no Origin header"
                raise UnusableError(Drop.ORIGIN_NOT_ALLOWED, f"{seen} is not allowed for app {quoted(app)}")


def _origin(headers: dict[bytes, bytes]) -> str:
    """A GET by an image has a Referer and no Origin, and after a redirect the Origin is null."""
    origin = headers.get(b"origin", b"")
    if origin in (b"", b"null") and (referer := _REFERER_ORIGIN.match(headers.get(b"referer", b""))):
        origin = referer[0]
    return origin.decode("latin-1").lower()


def _pattern(origins: Iterable[str]) -> re.Pattern[str] | None:
    patterns = [
        re.escape(origin).replace(r"//\*\.", r"//[a-z0-9_.-]+\.").replace(r":\*", "(:[0-9]+)?")
        for origin in origins
    ]
    return re.compile("|".join(patterns)) if patterns and r"\*" not in patterns else None


class _Register:
    """The apps seen lately, in a file that the workers share, so that a restart gives no place away."""

    def __init__(self, path: Path, most: int) -> None:
        self._path = path
        self._most = most
        self._seen_ms: dict[str, int] = {}
        self._read_ms = 0

    def admit(self, app: str, now_ms: int) -> None:
        if now_ms - self._seen_ms.get(app, 0) < HOUR_MS:
            return
        full = len(self._seen_ms) >= self._most and app not in self._seen_ms
        if not full or abs(now_ms - self._read_ms) > SECOND_MS:
            self._enter(app, now_ms)
        if app not in self._seen_ms:
            raise UnusableError(
                Drop.TOO_MANY_APPS,
                f"app {quoted(app)} is over the limit of {self._most} apps; list yours in the settings",
            )

    def _enter(self, app: str, now_ms: int) -> None:
        with self._path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            seen_ms = {known: ms for known, ms in self._read().items() if now_ms - ms < PLACE_KEPT_MS}
            if app in seen_ms or len(seen_ms) < self._most:
                seen_ms[app] = now_ms
                draft = self._path.with_suffix(".tmp")
                draft.write_bytes(orjson.dumps(seen_ms))
                draft.replace(self._path)
        self._seen_ms, self._read_ms = seen_ms, now_ms

    def _read(self) -> dict[str, int]:
        try:
            return {app: int(ms) for app, ms in orjson.loads(self._path.read_bytes()).items()}
        except (FileNotFoundError, ValueError, TypeError, AttributeError):  # it fills again by itself
            return {}
