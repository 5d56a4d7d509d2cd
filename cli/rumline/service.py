"""Wiring a collector, an aggregator or both to a store and to their ports."""

import errno
import logging
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Self

from prometheus_client import CollectorRegistry, generate_latest

from rumline.admin import admin_app
from rumline.guard import check_admin_exposure
from rumline_aggregator.aggregator import Aggregator, admin_routes
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.clock_and_damage import ClockMetrics, DamageMetrics
from rumline_aggregator.integrity import Integrity
from rumline_collector.collector import Collector
from rumline_collector.metrics import HealthMetrics
from rumline_core.background import Repeating
from rumline_core.clock_watch import ClockWatch
from rumline_core.data_dir import lock_data_dir, record_admin_url
from rumline_core.disk_reserve import adjust_reserve
from rumline_core.errors import InputError
from rumline_core.logs import log_to_stderr
from rumline_core.owner_secret import owner_secret
from rumline_core.resources import raise_file_limit
from rumline_core.script_tag import script_tag
from rumline_core.server import ThreadedServer
from rumline_core.settings import Settings
from rumline_core.store import Store, StoreError
from rumline_core.store.trusted_time import ClockKeeper
from rumline_core.text import quoted

log = logging.getLogger("rumline")

# After a kill, the old workers hold the port for a moment longer.
_PORT_TIMEOUT_S = 1.5
_SERVER_TIMEOUT_S = 5


def listen(host: str, port: int, flag: str) -> socket.socket:
    deadline = time.monotonic() + _PORT_TIMEOUT_S
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    while True:
        try:
            return socket.create_server(
                (host, port), family=family, backlog=4096, dualstack_ipv6=host == "::"
            )
        except (OSError, TypeError, ValueError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
                raise InputError(f"cannot listen on {quoted(host)}, port {port}: {cause}") from None
            if time.monotonic() > deadline:
                raise InputError(f"port {port} on {host} is in use; choose another with {flag}") from None
            time.sleep(0.05)


class Service:
    """Runs for the length of a `with` block."""

    def __init__(self, settings: Settings, *, collects: bool = True, aggregates: bool = True) -> None:
        self._settings = settings
        self._collects = collects
        self._aggregates = aggregates
        self._stopping = threading.Event()
        self.public_url = (settings.public_url or "").rstrip("/")
        self.admin_url = ""

    def __enter__(self) -> Self:
        settings = self._settings
        check_admin_exposure(settings)
        log_to_stderr()
        raise_file_limit()
        with ExitStack() as stack:
            secret = None
            if self._collects:
                stack.enter_context(lock_data_dir(settings.data_dir))
                if not settings.clickhouse:
                    adjust_reserve(settings.data_dir)
                if not settings.admin_token:
                    secret = stack.enter_context(owner_secret(settings.data_dir))
                public = stack.enter_context(listen(settings.host, settings.port, "--port"))
                self.public_url = self.public_url or _url(public)
            admin = stack.enter_context(listen(settings.admin_host, settings.admin_port, "--admin-port"))
            self.admin_url = _url(admin)
            self._store = store = stack.enter_context(Store(settings))
            clock = ClockWatch()
            integrity = Integrity(store, settings, clock)
            stack.enter_context(Repeating("watching the clock", clock.tick, 1))
            keeper = ClockKeeper(store, clock, saves=self._aggregates)
            _prepare(store, keeper)
            if not store.shared:
                stack.callback(_remember, keeper, integrity)
            stack.enter_context(Repeating("saving the time", keeper.step, 1))

            registry = CollectorRegistry()
            registry.register(ClockMetrics(clock))
            metrics: list[Callable[[], bytes]] = [lambda: generate_latest(registry)]
            context = Context(settings, store, clock.now_ms, self.public_url or None)
            context = replace(
                context, admin_port=admin.getsockname()[1], clock_watch=clock, damage=integrity.findings
            )
            if self._collects:
                self._collector = collector = stack.enter_context(Collector(settings, store, public, clock))
                registry.register(HealthMetrics(collector.health))
                context = replace(context, local_health=collector.health, catch_up=collector.catch_up)
                context.upkeep.store_spool = collector.store_spool
                context.upkeep.clear_spool = collector.clear_spool
                context.upkeep.after_deletion.append(collector.reread_learnt_routes)
            routes = []
            if self._aggregates:
                registry.register(DamageMetrics(integrity))
                metrics.append(stack.enter_context(Aggregator(context, integrity)).snapshot.exposition)
                routes = admin_routes(context)
            stack.enter_context(ThreadedServer(admin_app(settings, routes, metrics, secret), admin))
            if self._collects and self._aggregates:
                record_admin_url(settings.data_dir, self.admin_url)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def stop_on_signals(self) -> None:
        """From now on SIGTERM and Ctrl-C end `wait`, and a second Ctrl-C ends the process."""

        def stop(*_: object) -> None:
            self._stopping.set()
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)

    def put_beacons_first(self) -> None:
        """Lowers the priority of the whole process, so it is for one that does nothing but serve."""
        if self._collects and not self._store.shared:
            self._collector.put_workers_first()

    def wait(self) -> None:
        # With a timeout, because a signal that one of the engine's threads receives wakes nobody.
        while not self._stopping.is_set():
            time.sleep(0.25)

    def banner(self, app: str | None = None) -> str:
        app = app or next(iter(self._settings.apps), "my-app")
        lines = ["Rumline is running. Ctrl-C stops it."]
        if self._collects:
            lines.append(f"  Beacons  {self.public_url}/beacon")
        if self._aggregates:
            lines.append(f"  Figures  {self.admin_url}/")
        lines += [f"  Metrics  {self.admin_url}/metrics", f"  Store    {self._store.label}"]
        if self._collects:
            lines += [
                "",
                "Paste this at the top of your pages' <head>:",
                f"  {script_tag(self.public_url, app, 'rumline-auto.js')}",
                "Or, for first loads and your own calls only:",
                f"  {script_tag(self.public_url, app)}",
            ]
        return "\n".join(lines)


def _prepare(store: Store, keeper: ClockKeeper) -> None:
    """Beacons are taken while a server is away or silent. One that is set up wrongly stops the start."""

    def prepare() -> None:
        store.migrate()
        with suppress(StoreError):  # the keeper's own thread tries again, and reports it
            keeper.step()

    if not store.shared:
        prepare()
        return
    failures: list[Exception] = []

    def attempt() -> None:
        try:
            prepare()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_SERVER_TIMEOUT_S)
    for failure in failures:
        if not isinstance(failure, StoreError):
            raise failure
        log.warning("starting without the store: %s", failure)


def _remember(keeper: ClockKeeper, integrity: Integrity) -> None:
    """For the next start, which can do with what was saved earlier."""
    with suppress(StoreError, OSError):
        keeper.save()
        integrity.record_parts()


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"
