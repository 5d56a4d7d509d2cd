"""Joins parts that may come in any order, to any worker or collector.

Every part goes to the store, where all collectors find it. A main part also waits in a file of the collector
that took it, until its measurement is in the spool. Each step can be cut off and run again, since a
measurement's id comes from its main part.
"""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import orjson

from rumline_collector.counters import ACCEPTED, DROPS, READY, SPOOLED_PARTS, SharedCounters
from rumline_collector.joining.parts import (
    MAX_PARTS,
    Joined,
    KeysNotReadError,
    Lookup,
    MainPart,
    Part,
    TooEarlyError,
)
from rumline_collector.joining.stored_names import PART_CLASSES
from rumline_collector.records import PARTS, events_record, read_records, record, vitals_record
from rumline_collector.spool import list_segments, write_segment
from rumline_core.clock import now_ms
from rumline_core.model.drops import Drop
from rumline_core.model.events import Envelope, Event, Target
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.parts import StoredPart, read_parts, write_parts

WAITING = "waiting"

# Of a part's time in the spool, this much counts as waiting. After more, its partners may be behind it there.
_USUAL_SHIPPING_S = 2
# After a start no wait runs until parts come again, or until the workers have been ready for this long.
_MAX_SILENCE_S = 15


@dataclass(eq=False)
class _Waiting:
    part: MainPart
    envelope: Envelope
    received_ms: int
    sent_at_ms: float  # the newest time in its request, on the sender's clock
    place: int  # in that request
    since_s: float


class Joiner:
    """For one thread, except `expects_parts`, which is for the shipper's."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        shared: SharedCounters,
        clock_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self._spool = settings.spool_dir
        self._directory = settings.spool_dir / WAITING
        self._limits = settings.limits
        self._store = store
        self._shared = shared
        self._spooled_parts, self._spooled_s = 0, -math.inf
        self._clock_s = clock_s
        self._waiting: dict[Path, list[_Waiting]] = {}
        self._waits_begin_s = math.inf
        self._read_new_files()

    def expects_parts(self) -> bool:
        """Whether a worker has spooled any lately. Call it every second."""
        if (spooled := self._shared.total(SPOOLED_PARTS)) != self._spooled_parts:
            self._spooled_parts, self._spooled_s = spooled, self._clock_s()
        return self._clock_s() - self._spooled_s < _USUAL_SHIPPING_S

    def take(self, rows: list[bytes]) -> None:
        """Store records of parts, and let their main parts wait."""
        stored, waiting = [], []
        for row in rows:
            *envelope, received_ms, sent_at_ms, parts = orjson.loads(row)
            for kind, fields in parts:
                text = orjson.dumps(fields).decode()
                stored.append(
                    StoredPart(
                        fields["key"], kind, received_ms, PART_CLASSES[kind].lasting, text, envelope[0]
                    )
                )
            if main := [(kind, fields) for kind, fields in parts if issubclass(PART_CLASSES[kind], MainPart)]:
                waiting.append(record(PARTS, (*envelope, received_ms, sent_at_ms, main)))
        write_parts(self._store, stored)
        self._directory.mkdir(exist_ok=True)
        write_segment(self._directory, waiting)
        self._read_new_files()

    def join(self) -> bool:
        """Spool the measurements that are done waiting, and say whether there were any."""
        results = self._results([waiting for parts in self._waiting.values() for waiting in parts])
        records, dropped = [], Counter[Drop]()
        for waiting, result in results.items():
            made = self._record(waiting, result) if isinstance(result, Joined) else result
            if isinstance(made, Drop):
                dropped[made] += 1
            elif made:
                records.append(made)
        if records:
            write_segment(self._spool, records)
        self._shared.parent[ACCEPTED] += len(records)
        for reason, count in dropped.items():
            self._shared.parent[DROPS[reason]] += count
        for path, parts in list(self._waiting.items()):
            parts[:] = [waiting for waiting in parts if waiting not in results]
            if not parts:
                path.unlink(missing_ok=True)
                del self._waiting[path]
        return bool(records)

    def reread(self) -> None:
        """After the files of waiting parts were edited."""
        self._waiting.clear()
        self._read_new_files()

    def _read_new_files(self) -> None:
        for segment in list_segments(self._directory):
            if segment.path in self._waiting:
                continue
            self._waiting[segment.path] = waiting = []
            for row in read_records(segment.path.read_bytes()).rows.get(PARTS, ()):
                *envelope, received_ms, sent_at_ms, parts = orjson.loads(row)
                spooled_s = min(max(0, now_ms() - received_ms) / 1000, _USUAL_SHIPPING_S)
                since_s = self._clock_s() - spooled_s
                for place, (kind, fields) in enumerate(parts):
                    if isinstance(part := PART_CLASSES[kind](**fields), MainPart):
                        waiting.append(
                            _Waiting(part, Envelope(*envelope), received_ms, sent_at_ms, place, since_s)
                        )

    def _results(self, pending: list[_Waiting]) -> dict[_Waiting, Joined | Drop | None]:
        """Of those that are done waiting."""
        results: dict[_Waiting, Joined | Drop | None] = {}
        by_key: dict[int, list[Part]] = {}
        now_s = self._clock_s()
        if self._shared.total(SPOOLED_PARTS):
            self._waits_begin_s = min(self._waits_begin_s, now_s)
        elif self._shared.total(READY):
            self._waits_begin_s = min(self._waits_begin_s, now_s + _MAX_SILENCE_S)
        while pending:
            unread, held = set(), []
            for waiting in pending:
                waited_s = now_s - max(waiting.since_s, self._waits_begin_s)
                try:
                    results[waiting] = waiting.part.join(Lookup(by_key, waited_s))
                except KeysNotReadError as error:
                    unread |= error.keys
                    held.append(waiting)
                except TooEarlyError:
                    continue
            if pending := held:
                by_key |= self._read(unread, min(waiting.received_ms for waiting in pending))
        return results

    def _read(self, keys: set[int], received_ms: int) -> dict[int, list[Part]]:
        by_key: dict[int, list[Part]] = {key: [] for key in keys}
        # A stage may end as long before its transition as a transition may last.
        for key, kind, text in read_parts(
            self._store, sorted(keys), received_ms - self._limits.duration_ms, MAX_PARTS
        ):
            by_key[key].append(PART_CLASSES[kind](**orjson.loads(text)))
        return by_key

    def _record(self, waiting: _Waiting, joined: Joined) -> bytes | Drop:
        limits, envelope = self._limits, waiting.envelope._replace(visit=joined.visit)
        age_ms = round(max(0, waiting.sent_at_ms - joined.ended_at_ms))
        if age_ms > limits.age_ms:
            return Drop.BAD_AGE
        # A part that an older release stored has targets with fewer fields.
        targets = [Target(*target) for target in joined.measurement.attribution]
        measurement = joined.measurement._replace(age_ms=age_ms, attribution=targets)
        if not isinstance(measurement, Event):
            # Of two reports of one vital in the same millisecond, the later one in its request must count.
            return vitals_record(envelope, waiting.received_ms * 1_000_000 + waiting.place, [measurement])
        if not 0 <= measurement.total_ms <= limits.duration_ms:
            return Drop.BAD_DURATION
        stages = dict(list(measurement.stages.items())[: limits.stages_per_event])
        targets = sorted(targets, key=itemgetter(2), reverse=True)[: limits.targets_per_event]
        return events_record(
            envelope, waiting.received_ms, [measurement._replace(stages=stages, attribution=targets)]
        )
