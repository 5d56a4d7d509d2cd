"""Watching every app on a timer, keeping what is found, and saying so when that does not work."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from rumline_aggregator.context import Context
from rumline_aggregator.incidents.horizons import HOURS
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.lifecycle import MEMORY_MS, AppWatch
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import read_incidents, write_incident
from rumline_aggregator.incidents.thinning import ThinnedTraffic
from rumline_aggregator.query.app_counts import AppCounts
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.traffic import StoredTraffic
from rumline_core.background import Repeating
from rumline_core.errors import RumlineError
from rumline_core.model.datasets import TIMINGS
from rumline_core.reports.numbers import duration
from rumline_core.text import printable

log = logging.getLogger("rumline")

MAX_INTERVAL_S = 30
BEHIND_S = 180  # without a finished search, after which that is a problem

_MIN_INTERVAL_S = 2
_REFRESHES_A_SEARCH = 3
_APPS_AT_ONCE = 3
_STOP_TIMEOUT_S = 5


@dataclass
class _Progress:
    """Of a piece of work that repeats. Times in seconds are monotonic."""

    finished_s: float
    error: str | None = None

    def problem(self, subject: str, now_s: float) -> str | None:
        if self.error:
            return f"{subject} fails, so incidents may be missed: {self.error}"
        if now_s - self.finished_s > BEHIND_S:
            late = duration(round(1000 * (now_s - self.finished_s)))
            return f"{subject} has not finished for {late}, so incidents may be missed or late."
        return None


@dataclass
class _App:
    watch: AppWatch
    progress: _Progress
    searched_ms: int | None = None
    thread: threading.Thread | None = None
    rests_until_s: float = 0


class Watcher:
    def __init__(
        self,
        context: Context,
        lease: Lease,
        on_change: Callable[[], object] = lambda: None,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        """`on_change` is called after an incident has been written."""
        self._context, self._lease, self._on_change, self._monotonic = context, lease, on_change, monotonic
        self._apps: dict[str, _App] = {}
        self._progress = _Progress(monotonic())
        self._up_since_ms = context.clock()
        self._prepared_ms: int | None = None
        self._slots = threading.Semaphore(_APPS_AT_ONCE)

    @property
    def interval_s(self) -> float:
        return min(MAX_INTERVAL_S, max(_MIN_INTERVAL_S, _REFRESHES_A_SEARCH * self._context.settings.refresh))

    @property
    def searched_ms(self) -> int | None:
        """Since when every app has been searched. None until then, and while another aggregator watches."""
        times_ms = [self._prepared_ms, *(app.searched_ms for app in self._apps.values())]
        return None if None in times_ms else min(filter(None, times_ms))

    def problems(self) -> Iterator[tuple[str, str]]:
        """For the status."""
        now_s = self._monotonic()
        if problem := self._progress.problem("The search for incidents", now_s):
            yield "watcher", problem
            return
        for name, app in self._apps.items():
            if problem := app.progress.problem(f"The search for incidents in {name}", now_s):
                yield "watcher", problem

    @contextmanager
    def running(self) -> Iterator[None]:
        self._context.problem_sources.append(self.problems)
        try:
            with Repeating("watching for incidents", self.start_searches, self.interval_s, rest=1):
                yield
        finally:
            self._context.problem_sources.remove(self.problems)
            # A search may hang on a stalled database, and is safe to abandon.
            apps, self._apps, deadline_s = self._apps, {}, time.monotonic() + _STOP_TIMEOUT_S
            for app in apps.values():
                if app.thread:
                    app.thread.join(max(0, deadline_s - time.monotonic()))

    def start_searches(self) -> None:
        """Each app has a thread, so one that is heavy or hangs does not hold up the others."""
        now_s = self._monotonic()
        busy = {
            name
            for name, app in self._apps.items()
            if (app.thread and app.thread.is_alive()) or now_s < app.rests_until_s
        }
        for name, search in self._searches().items():
            if name not in busy:
                thread = threading.Thread(target=search, name=f"watching {name}", daemon=True)
                thread.start()
                self._apps[name].thread = thread

    def step(self) -> None:
        """Searches every app, and returns when that is done."""
        for search in self._searches().values():
            search()

    def _searches(self) -> dict[str, Callable[[], None]]:
        try:
            searches = self._prepared()
        except Exception as error:
            self._progress.error = _described(error)
            raise
        self._progress = _Progress(self._monotonic())
        return searches

    def _prepared(self) -> dict[str, Callable[[], None]]:
        context, now_ms = self._context, self._context.clock()
        if not self._lease.held:
            self._apps, self._prepared_ms = {}, None
            if self._lease.lapsed:
                raise RumlineError("this aggregator cannot write its heartbeat to the store")
            return {}
        context.catch_up()
        incidents = read_incidents(context.store, start_ms=now_ms - MEMORY_MS)
        counts = AppCounts(context.store)
        names = {*self._apps, *counts.apps(HOURS.head(now_ms))}
        names |= {incident.app for incident in incidents if incident.status == "open"}
        self._apps = {
            name: self._apps.get(name)
            or _App(AppWatch(name, self._up_since_ms), _Progress(self._monotonic()))
            for name in sorted(names)
        }
        self._prepared_ms = now_ms
        return {
            name: partial(self._search, name, [i for i in incidents if i.app == name], counts, now_ms)
            for name in self._apps
        }

    def _search(self, name: str, known: list[Incident], counts: AppCounts, now_ms: int) -> None:
        with self._slots:
            if not (app := self._apps.get(name)):  # the watcher has stopped meanwhile
                return
            began_s = self._monotonic()
            try:
                query = Query(TIMINGS, (name,), 0, now_ms)
                traffic = ThinnedTraffic(StoredTraffic(self._context.engine(), query, counts.count))
                for incident in app.watch.step(traffic, known, now_ms):
                    self._keep(incident, known)
            except Exception as error:
                if app.progress.error is None and name in self._apps:
                    unexpected = not isinstance(error, RumlineError | OSError | MemoryError)
                    log.error(
                        "watching %s failed and will be tried again: %s", name, error, exc_info=unexpected
                    )
                app.progress.error = _described(error)
            else:
                app.progress, app.searched_ms = _Progress(self._monotonic()), now_ms
            # It rests for as long as it has worked, so that it cannot take a whole core from ingestion.
            app.rests_until_s = 2 * self._monotonic() - began_s

    def _keep(self, incident: Incident, known: list[Incident]) -> None:
        if not self._lease.held or incident.app not in self._apps:
            return
        write_incident(self._context.store, incident)
        told = sum(len(before.timeline) for before in known if before.id == incident.id)
        for entry in incident.timeline[told:]:
            said = printable(incident.entry_sentence(entry))
            log.info("incident %s in %s has %s: %s", incident.id, incident.app, entry.kind, said)
        self._on_change()


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, RumlineError) else f"{type(error).__name__}; see the log"
