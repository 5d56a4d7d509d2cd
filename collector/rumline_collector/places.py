"""A bounded set of apps or tag keys, in which what many senders use displaces what few do.

A value's score is the number of senders that have used it, each counted once in ten minutes and less as time
passes. With all places taken, a value wins one when its score is over twice that of the weakest holder. The
scores are in a file that the workers share and a restart keeps.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from pathlib import Path
from typing import Any

from rumline_collector.register import PLACE_KEPT_MS, locked_file, read_file, write_file
from rumline_core.clock import HOUR_MS, MINUTE_MS, SECOND_MS

HALF_LIFE_MS = 6 * HOUR_MS
SENDER_COUNTS_AGAIN_MS = 10 * MINUTE_MS

_TAKEOVER_FACTOR = 2
_SAVE_INTERVAL_MS = MINUTE_MS
_MAX_CONTENDERS = 100
_MAX_SENDERS = 100_000  # that are remembered as counted

Scores = dict[str, tuple[int, float]]  # by value, when it was last seen and its score at that time


class Places:
    def __init__(self, path: Path, places: int, on_displaced: Callable[[str, str, int], None]) -> None:
        """`on_displaced` gets the value that won a place, the one that lost it, and the time."""
        self._path = path
        self._places = places
        self._on_displaced = on_displaced
        self._holders: set[str] = set()
        self._contenders: Scores = {}
        self._score_to_beat = 0.0
        self._unsaved = defaultdict[str, int](int)
        self._counted: set[tuple[str, Hashable]] = set()
        self._saved_ms = self._cleared_ms = 0

    def admit(self, value: str, sender: Hashable | None, now_ms: int) -> bool:
        """Each use by the sender None counts."""
        self._count((value,), sender)
        if value in self._holders:
            return True
        if abs(now_ms - self._saved_ms) > SECOND_MS or self._may_win(value, now_ms):
            self._save(value, now_ms)
        return value in self._holders

    def hold_all(self, values: Collection[str], sender: Hashable | None) -> bool:
        """Whether all have a place already. Only then are they counted."""
        if held := self._holders.issuperset(values):
            self._count(values, sender)
        return held

    def _count(self, values: Collection[str], sender: Hashable | None) -> None:
        for value in values:
            if sender is None:
                self._unsaved[value] += 1
            elif (value, sender) not in self._counted:
                self._counted.add((value, sender))
                self._unsaved[value] += 1

    def save(self, now_ms: int) -> None:
        """Call this every second or so. It is how workers learn of each other's scores and contests."""
        contested = any(now_ms - seen_ms < _SAVE_INTERVAL_MS for seen_ms, _ in self._contenders.values())
        if self._unsaved and abs(now_ms - self._saved_ms) > (SECOND_MS if contested else _SAVE_INTERVAL_MS):
            self._save(None, now_ms)

    def _may_win(self, value: str, now_ms: int) -> bool:
        score = _score(self._contenders, value, now_ms) + self._unsaved[value]
        return len(self._holders) < self._places or score > self._score_to_beat

    def _save(self, asking: str | None, now_ms: int) -> None:
        with locked_file(self._path):
            holders, contenders = self._read(now_ms)
            if asking is not None:
                self._unsaved[asking] += 0
            # A deletion takes a value out of the file, and its earlier uses must not bring it back.
            deleted = self._holders - {*holders, *contenders, asking}
            for value in self._unsaved.keys() - deleted:
                scores = holders if value in holders else contenders
                scores[value] = now_ms, _score(scores, value, now_ms) + self._unsaved[value]
            weakest = min(holders, key=lambda value: _score(holders, value, now_ms), default="")
            if asking in contenders:
                if len(holders) >= self._places and contenders[asking][1] > _to_beat(holders, now_ms):
                    contenders[weakest] = holders.pop(weakest)
                    self._on_displaced(asking, weakest, now_ms)
                if len(holders) < self._places:
                    holders[asking] = contenders.pop(asking)
            ranked = sorted(contenders, key=lambda value: _score(contenders, value, now_ms))
            contenders = {value: contenders[value] for value in ranked[-_MAX_CONTENDERS:]}
            write_file(self._path, [holders, contenders])
        self._holders, self._contenders, self._score_to_beat = (
            set(holders),
            contenders,
            _to_beat(holders, now_ms),
        )
        self._unsaved.clear()
        self._saved_ms = now_ms
        if abs(now_ms - self._cleared_ms) > SENDER_COUNTS_AGAIN_MS or len(self._counted) > _MAX_SENDERS:
            self._counted.clear()
            self._cleared_ms = now_ms

    def _read(self, now_ms: int) -> tuple[Scores, Scores]:
        stored: Any = read_file(self._path)
        try:
            if type(stored) is dict:  # from before there were scores
                stored = [{value: (ms, 1) for value, ms in stored.items()}, {}]
            holders, contenders = (
                {
                    value: (int(ms), float(score))
                    for value, (ms, score) in scores.items()
                    if now_ms - ms < PLACE_KEPT_MS
                }
                for scores in stored
            )
        except (ValueError, TypeError, AttributeError):  # it fills again by itself
            return {}, {}
        return holders, contenders


def _score(scores: Scores, value: str, now_ms: int) -> float:
    seen_ms, score = scores.get(value, (now_ms, 0))
    return float(score * 0.5 ** (max(0, now_ms - seen_ms) / HALF_LIFE_MS))


def _to_beat(holders: Scores, now_ms: int) -> float:
    """A holder counts as one sender at least, so that a single beacon never displaces it."""
    return _TAKEOVER_FACTOR * max(1, min((_score(holders, value, now_ms) for value in holders), default=0))
