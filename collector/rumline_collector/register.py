"""A bounded set of the values seen lately, in a file that the workers share and a restart keeps."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from rumline_core.clock import DAY_MS, SECOND_MS

# A value that has not been seen for this long gives up its place, so that mistakes and floods do not stay.
PLACE_KEPT_MS = 7 * DAY_MS


class Register:
    def __init__(self, path: Path, places: int, renew_ms: int) -> None:
        """A value's time is written again when it is `renew_ms` old."""
        self._path = path
        self._places = places
        self._renew_ms = renew_ms
        self._seen_ms: dict[str, int] = {}
        self._read_ms = 0

    def admit(self, value: str, now_ms: int) -> bool:
        if now_ms - self._seen_ms.get(value, 0) < self._renew_ms:
            return True
        full = len(self._seen_ms) >= self._places and value not in self._seen_ms
        if not full or abs(now_ms - self._read_ms) > SECOND_MS:
            self._enter(value, now_ms)
        return value in self._seen_ms

    def _enter(self, value: str, now_ms: int) -> None:
        with locked_file(self._path):
            seen_ms = {known: ms for known, ms in self._read().items() if now_ms - ms < PLACE_KEPT_MS}
            if value in seen_ms or len(seen_ms) < self._places:
                seen_ms[value] = now_ms
                write_file(self._path, seen_ms)
        self._seen_ms, self._read_ms = seen_ms, now_ms

    def _read(self) -> dict[str, int]:
        try:
            return {value: int(ms) for value, ms in read_file(self._path).items()}
        except (ValueError, TypeError, AttributeError):  # it fills again by itself
            return {}


@contextmanager
def locked_file(path: Path) -> Iterator[None]:
    path.parent.mkdir(exist_ok=True)
    with path.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def read_file(path: Path) -> Any:
    """Its JSON value, or None if it is missing or damaged."""
    try:
        return orjson.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_file(path: Path, value: object) -> None:
    draft = path.with_suffix(".tmp")
    draft.write_bytes(orjson.dumps(value))
    draft.replace(path)
