"""Moves sealed segments into the store. A segment is deleted only after its rows are durable."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rumline_collector.counters import BACKLOG, DROPS, FREED_BYTES, SHIPPED, SPOOLED_BYTES, SharedCounters
from rumline_collector.records import DATASET_OF_TAG, Contents, read_records
from rumline_collector.route_learning import RouteLearner
from rumline_collector.spool import Segment, list_segments, read_sealed, set_aside
from rumline_core.clock_watch import ClockWatch
from rumline_core.model.datasets import Dataset
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings
from rumline_core.store import QueryLimitError, RejectedDataError, Store
from rumline_core.store.ingest import Stored, ingest
from rumline_core.store.timings import REPEAT_WINDOW_MS

log = logging.getLogger("rumline")

BATCH_BYTES = 16 << 20
MAX_ATTEMPTS = 3

Batch = list[tuple[Path, Contents]]
Handler = Callable[[list[bytes]], Stored]


@dataclass
class _Failures:
    """Of a segment in which even a single record met a limit of the store."""

    batches_stored: int = -1  # by the time of the last failure
    count: int = 0


class Shipper:
    def __init__(self, settings: Settings, store: Store, shared: SharedCounters, clock: ClockWatch) -> None:
        self._directory = settings.spool_dir
        self._max_age_ms = settings.limits.age_ms
        self._store = store
        self._shared = shared
        self._clock = clock
        self._new_learner = partial(RouteLearner, settings, store, clock.now_ms)
        self._learner = self._new_learner()
        self._batches_stored = 0
        self._failing: dict[Path, _Failures] = {}
        # By a record's tag. Each must be safe to cut off and run again.
        self.handlers: dict[bytes, Handler] = {
            tag: partial(self._ingest, dataset) for tag, dataset in DATASET_OF_TAG.items()
        }
        self.working = True
        self.measure_spool()

    def ship(self) -> bool:
        """Ship one batch, and say whether more is waiting."""
        segments = list_segments(self._directory)
        try:
            # Those that have failed go last and apart, so that they hold up no other.
            more = self._ship_first(segment for segment in segments if segment.path not in self._failing)
            more = more or self._ship_first(segment for segment in segments if segment.path in self._failing)
        except Exception:
            self.working = False
            raise
        finally:
            self.measure_spool()
        self.working = True
        return more

    def reread_learnt_routes(self) -> None:
        """After a deletion, which may have taken some."""
        self._learner = self._new_learner()

    def drain(self, timeout_s: float) -> None:
        deadline = time.monotonic() + timeout_s
        while self.ship() and time.monotonic() < deadline:
            pass

    def measure_spool(self) -> None:
        # In this order a record written meanwhile counts twice for a moment, and never not at all.
        spooled = self._shared.total(SPOOLED_BYTES)
        segments = list_segments(self._directory)
        self._shared.parent[FREED_BYTES] = spooled - sum(segment.size for segment in segments)
        self._shared.parent[BACKLOG] = 0 if self.working else len(segments)

    def _ship_first(self, segments: Iterable[Segment]) -> bool:
        batch: Batch = []
        size = 0
        for path, data in read_sealed(segments):
            batch.append((path, read_records(data)))
            size += len(data)
            if size >= BATCH_BYTES:
                break
        if batch:
            self._ship(batch)
        return size >= BATCH_BYTES

    def _ship(self, batch: Batch) -> None:
        try:
            for tag, handle in self.handlers.items():
                if rows := [row for _, contents in batch for row in contents.rows.get(tag, ())]:
                    self._store_rows(handle, rows)
        except (RejectedDataError, QueryLimitError) as error:
            if len(batch) > 1:
                self._ship(batch[: len(batch) // 2])
                self._ship(batch[len(batch) // 2 :])
            elif isinstance(error, RejectedDataError) or self._keeps_failing(batch[0][0]):
                log.error("the store rejects %s, which is set aside: %s", set_aside(batch[0][0]), error)
                self._failing.pop(batch[0][0], None)
            else:
                raise
            return
        self._batches_stored += 1
        for path, contents in batch:
            self._failing.pop(path, None)
            if contents.damaged:
                self._shared.parent[DROPS[Drop.DAMAGED]] += contents.damaged
                log.error("%d damaged records in %s; the rest are stored", contents.damaged, set_aside(path))
            else:
                path.unlink(missing_ok=True)

    def _store_rows(self, handle: Handler, rows: list[bytes]) -> None:
        try:
            stored = handle(rows)
        except QueryLimitError:
            if len(rows) == 1:
                raise
            self._store_rows(handle, rows[: len(rows) // 2])
            self._store_rows(handle, rows[len(rows) // 2 :])
            return
        self._shared.parent[SHIPPED] += stored.events
        self._shared.parent[DROPS[Drop.EXPIRED]] += stored.expired

    def _keeps_failing(self, path: Path) -> bool:
        """A failure counts only if other segments were stored since the last: else the store is at fault."""
        failures = self._failing.setdefault(path, _Failures())
        if failures.batches_stored < self._batches_stored:
            failures.batches_stored = self._batches_stored
            failures.count += 1
        return failures.count >= MAX_ATTEMPTS

    def _ingest(self, dataset: Dataset, rows: list[bytes]) -> Stored:
        before_jump_ms = self._clock.before_jump_ms(REPEAT_WINDOW_MS)
        rows = self._learner.rename(dataset, rows)
        return ingest(self._store, dataset, b"\n".join(rows), self._max_age_ms, before_jump_ms)
