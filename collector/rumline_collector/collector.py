"""One host's collector: the workers, their spool and its shipper."""

import logging
import socket
import threading
import time
from contextlib import ExitStack, closing
from functools import partial
from queue import SimpleQueue
from typing import Self

from rumline_collector import counters
from rumline_collector.erasing import RecordTest, erase_records, erase_registers
from rumline_collector.joining.joiner import WAITING, Joiner
from rumline_collector.joining.queue import PartsQueue
from rumline_collector.notices import read_notices
from rumline_collector.pacing import MAX_WAIT_S, Pacing
from rumline_collector.pool import WorkerPool
from rumline_collector.priority import lower_priority
from rumline_collector.records import PARTS
from rumline_collector.senders import open_geoip
from rumline_collector.shipper import Shipper
from rumline_collector.spool import REJECTED, list_segments, prepare_spool
from rumline_collector.visitor_keys import VisitorKeys, key_file
from rumline_core.background import Repeating
from rumline_core.clock import now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.disk_reserve import adjust_reserve
from rumline_core.errors import NotMeasuredError, RumlineError
from rumline_core.health import Health
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.collectors import write_health
from rumline_core.store.ingest import Stored

log = logging.getLogger("rumline")

_TURN_S = 1
_CATCH_UP_TIMEOUT_S = 1
DRAIN_TIMEOUT_S = 10
_STORING_TIMEOUT_S = 120
_REPORT_INTERVAL_S = 10
_FIRST_KEY_TIMEOUT_S = 5
# Parts that wait are held in memory too, and must leave the spool to the other beacons.
_PARTS_SHARE_OF_SPOOL = 1 / 16
_MIN_PARTS_BYTES = 1 << 20


class Collector:
    """Takes beacons for the length of a `with` block, and ships what is left on leaving it."""

    def __init__(self, settings: Settings, store: Store, listener: socket.socket, clock: ClockWatch) -> None:
        self._settings = settings
        self._store = store
        self._listener = listener
        self._clock = clock
        self._name = f"{socket.gethostname()}:{listener.getsockname()[1]}"
        self._started_ms = clock.now_ms()
        self._shipping = threading.Lock()
        self._joining = threading.Lock()
        self._parts = PartsQueue(settings.spool_dir)
        self._joined = threading.Event()  # set while joined measurements wait in the spool
        max_wait_s = MAX_WAIT_S["shared" if store.shared else "embedded"]
        self._pacing = Pacing(max_wait_s, settings.limits.spool_bytes)
        self._readers: SimpleQueue[threading.Event] = SimpleQueue()

    def __enter__(self) -> Self:
        settings = self._settings
        prepare_spool(settings.spool_dir)
        if settings.geoip_file:
            open_geoip(settings.geoip_file)
        with ExitStack() as stack:
            self._shared = stack.enter_context(closing(counters.SharedCounters.create(settings.workers)))
            self._shipper = Shipper(settings, self._store, self._shared, self._clock)
            self._joiner = Joiner(settings, self._store, self._shared)
            self._shipper.handlers[PARTS] = self._queue_parts
            self._ship_loop = Repeating("shipping the spool", self._ship, _TURN_S)
            # Its rest leaves the interpreter to the shipper for half of the time.
            self._join_loop = Repeating("joining page views", self._join, _TURN_S, rest=1)
            self._keep_visitor_keys(stack)
            stack.callback(self._drain)
            stack.enter_context(self._ship_loop)
            stack.enter_context(self._join_loop)
            stack.enter_context(Repeating("watching the clock and the disk", self._inform_workers, _TURN_S))
            pool = stack.enter_context(WorkerPool(settings, self._listener, self._shared))
            # While this stays open, new connections queue up for workers that are leaving.
            stack.callback(self._listener.close)
            pool.wait_until_ready()
            self._replacing = stack.enter_context(Repeating("replacing workers", pool.replace_dead, 0.5))
            if self._store.shared:
                stack.enter_context(Repeating("reporting health", self._report, _REPORT_INTERVAL_S))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def put_workers_first(self) -> None:
        """Lower the priority of this process, except the thread whose priority new workers inherit."""
        lower_priority(except_thread=self._replacing.thread_id)

    def catch_up(self) -> None:
        """Have a trickle of beacons shipped before a reader looks. A busy spool is shipped soon anyway."""
        if self._shared.spool_bytes and self._shipper.working and self._pacing.is_gathering(time.monotonic()):
            self._readers.put(shipped := threading.Event())
            self._ship_loop.wake()
            shipped.wait(_CATCH_UP_TIMEOUT_S)

    def store_spool(self) -> None:
        """Return only once every beacon that waits now is stored."""
        waiting = [segment.path for segment in list_segments(self._settings.spool_dir) if segment.size]
        deadline_s = time.monotonic() + _STORING_TIMEOUT_S
        while any(path.exists() for path in waiting):
            if time.monotonic() > deadline_s:
                raise NotMeasuredError("the spool holds beacons that are not stored yet; try again later")
            with self._shipping:
                more = self._shipper.ship()
            time.sleep(0 if more else 0.1)

    def clear_spool(self, app: str, is_selected: RecordTest, whole_app: bool) -> None:
        """Before a deletion: store the beacons that wait, and take the selected ones out of other files."""
        self.store_spool()
        with self._shipping, self._joining:
            erase_records(self._settings, app, is_selected)
            self._joiner.reread()
        erase_registers(self._settings, app, with_app=whole_app)

    def reread_learnt_routes(self) -> None:
        with self._shipping:
            self._shipper.reread_learnt_routes()

    def health(self) -> Health:
        total = self._shared.total
        # In the order in which a record moves, so that none is missed.
        found = [*list_segments(self._settings.spool_dir), *list_segments(self._parts.directory)]
        segments = sorted(
            (segment for segment in found if segment.size), key=lambda segment: segment.created_ms
        )
        return Health(
            collector=self._name,
            reported_ms=self._clock.now_ms(),
            started_ms=self._started_ms,
            beacons_received=total(counters.BEACONS),
            events_accepted=total(counters.ACCEPTED),
            events_shipped=total(counters.SHIPPED),
            dropped={reason.value: total(column) for reason, column in counters.DROPS.items()},
            workers=total(counters.READY),
            worker_restarts=total(counters.RESTARTS),
            shipping=self._shipper.working,
            spool_bytes=sum(segment.size for segment in segments),
            spool_limit_bytes=self._settings.limits.spool_bytes,
            spool_age_ms=max(0, now_ms() - segments[0].created_ms) if segments else 0,
            rejected_segments=len(list_segments(self._settings.spool_dir / REJECTED)),
            route_changes_measured=total(counters.MEASURED["transition"]),
            waits_measured={kind: total(column) for kind, column in counters.MEASURED.items()},
            waits_unmeasured={kind: total(column) for kind, column in counters.UNMEASURED.items()},
            notices=read_notices(self._shared),
            disk_full=bool(total(counters.DISK_FULL)),
            clock_offset_ms=self._clock.state.offset_ms,
        )

    def _keep_visitor_keys(self, stack: ExitStack) -> None:
        file = None if self._store.shared else key_file(self._settings.data_dir)
        keys = VisitorKeys(self._shared, self._clock.now_ms, file)
        stack.enter_context(Repeating("changing the key of visitors", keys.rotate, _TURN_S))
        if self._store.shared:
            agree = partial(keys.agree, self._store)
            stack.enter_context(Repeating("sharing the key of visitors", agree, _REPORT_INTERVAL_S))
            # If the store is away, this collector goes by its own key until it is back.
            keys.agreed.wait(_FIRST_KEY_TIMEOUT_S)

    def _ship(self) -> bool:
        readers = [self._readers.get() for _ in range(self._readers.qsize())]
        try:
            with self._shipping:
                self._shipper.measure_spool()
                began_s, freed_bytes = time.monotonic(), self._shared.parent[counters.FREED_BYTES]
                due = self._pacing.is_due(began_s, self._shared.spool_bytes)
                # Parts are not left to gather, since their partners wait only some seconds.
                urgent = self._joiner.expects_parts() or self._joined.is_set() or bool(readers)
                self._joined.clear()
                more = (urgent or due) and self._shipper.ship()
        finally:
            for reader in readers:
                reader.set()
        shipped_bytes = self._shared.parent[counters.FREED_BYTES] - freed_bytes
        if shipped_bytes > 0:
            self._pacing.shipped(began_s, shipped_bytes, more)
        return more

    def _queue_parts(self, rows: list[bytes]) -> Stored:
        stored = self._parts.add(rows)
        self._join_loop.wake()
        return stored

    def _join(self) -> None:
        with self._joining:
            self._parts.hand_over(self._joiner.take)
            # While the shipper fails, a part's partners may be stuck in the spool.
            if self._shipper.working and self._joiner.join():
                self._joined.set()
                self._ship_loop.wake()

    def _inform_workers(self) -> None:
        parts = [*list_segments(self._parts.directory), *list_segments(self._settings.spool_dir / WAITING)]
        room_bytes = max(_MIN_PARTS_BYTES, _PARTS_SHARE_OF_SPOOL * self._settings.limits.spool_bytes)
        self._shared.parent[counters.PARTS_FULL] = sum(segment.size for segment in parts) > room_bytes
        self._shared.parent[counters.EARLIEST_NS] = self._clock.state.trusted_ms * 1_000_000
        if not self._store.shared:
            self._shared.parent[counters.DISK_FULL] = adjust_reserve(self._settings.data_dir)

    def _report(self) -> None:
        write_health(self._store, self.health())

    def _drain(self) -> None:
        def drain() -> None:
            try:
                with self._shipping:
                    self._shipper.drain(DRAIN_TIMEOUT_S)
                with self._joining:  # other collectors may be waiting for these parts
                    self._parts.hand_over(self._joiner.take)
            except (RumlineError, OSError) as error:
                log.warning("%s", error)

        # In a thread, because a stalled store must not hold up the exit.
        draining = threading.Thread(target=drain, daemon=True)
        draining.start()
        draining.join(DRAIN_TIMEOUT_S)
        if left := self.health().spool_bytes:
            log.warning("%d bytes stay in the spool and will be shipped after the next start", left)
