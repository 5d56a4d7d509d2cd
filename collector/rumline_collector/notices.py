"""What a worker has seen that Status should tell in words, such as which origin it refused."""

from collections.abc import Iterable
from zlib import crc32

import orjson

from rumline_collector.counters import NOTICE_BYTES, SharedCounters
from rumline_core.clock import DAY_MS
from rumline_core.health import Notice, merge_notices

_MAX_OF_A_KIND = 8
_HEAD_BYTES = 8  # a checksum and a length, since the parent may read while a worker writes


class Notices:
    def __init__(self, shared: SharedCounters, worker: int) -> None:
        self._memory = shared.notices(worker)
        self._by_kind: dict[str, dict[str, Notice]] = {}
        self._published = b""

    def count(self, kind: str, subject: str, message: str, now_ms: int) -> None:
        """Anybody can cause these, so only the most frequent are kept, and the newest."""
        notices = self._by_kind.setdefault(kind, {})
        if subject not in notices and len(notices) >= _MAX_OF_A_KIND:
            del notices[min(notices, key=lambda known: (notices[known].count, notices[known].last_ms))]
        count = notices[subject].count + 1 if subject in notices else 1
        notices[subject] = Notice(kind=kind, subject=subject, message=message, count=count, last_ms=now_ms)

    def replace(self, kind: str, messages: Iterable[tuple[str, str]], now_ms: int) -> None:
        """For a state of things, which has no count: each subject for which it holds, with its message."""
        self._by_kind[kind] = {
            subject: Notice(kind=kind, subject=subject, message=message, count=0, last_ms=now_ms)
            for subject, message in messages
        }

    def publish(self, now_ms: int) -> None:
        """Hand those of the last day to the parent."""
        notices = [notice for kind in self._by_kind.values() for notice in kind.values()]
        notices = [notice for notice in notices if now_ms - notice.last_ms < DAY_MS]
        while len(text := orjson.dumps(notices)) > NOTICE_BYTES - _HEAD_BYTES:
            notices.pop()
        if text != self._published:
            self._published = text
            self._memory[: _HEAD_BYTES + len(text)] = crc32(text).to_bytes(4) + len(text).to_bytes(4) + text


def read_notices(shared: SharedCounters) -> list[Notice]:
    notices = []
    for worker in range(shared.workers):
        memory = bytes(shared.notices(worker))
        text = memory[_HEAD_BYTES : _HEAD_BYTES + int.from_bytes(memory[4:_HEAD_BYTES])]
        if text and crc32(text) == int.from_bytes(memory[:4]):
            notices += [Notice(**fields) for fields in orjson.loads(text)]
    return merge_notices(notices)
