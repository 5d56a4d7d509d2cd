"""One worker process. It reads its configuration from standard input, and stops when that is closed."""

import asyncio
import gc
import logging
import pickle
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
import uvloop

from rumline_collector.app import PublicApp
from rumline_collector.counters import DROPS, READY, SharedCounters
from rumline_collector.pool import WorkerConfig
from rumline_collector.protocol import GuardedProtocol, guarded_protocol
from rumline_collector.writer import SYNC_INTERVAL_S, SpoolWriter
from rumline_core.logs import log_to_stderr
from rumline_core.model.drops import Drop

_HEADER_BYTES = 16 << 10


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again on leaving, before the spool is synced."""
        yield


async def _serve(config: WorkerConfig) -> None:
    settings = config.settings
    shared = SharedCounters(config.shared_memory, settings.workers)
    counters = shared.row(config.worker)
    spool = SpoolWriter(settings.spool_dir, settings.limits.spool_bytes, shared, config.worker)

    def count_too_large() -> None:
        counters[DROPS[Drop.TOO_LARGE]] += 1

    app = PublicApp(settings, spool, shared, config.worker, config.rate_key)
    http = uvicorn.Config(
        app,
        # A flat beacon by GET has its whole content in the head.
        http=guarded_protocol(settings.limits.body_bytes + _HEADER_BYTES, count_too_large, app),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
    server = _Server(http)
    loop = asyncio.get_running_loop()

    def stop() -> None:
        loop.remove_reader(sys.stdin.fileno())
        server.should_exit = True

    loop.add_signal_handler(signal.SIGTERM, stop)
    # The pipe closes however the parent ends, even by SIGKILL.
    loop.add_reader(sys.stdin.fileno(), stop)
    # A request leaves little cyclic garbage, so looking for it less often saves time and costs little memory.
    gc.freeze()
    gc.set_threshold(20_000)
    serving = asyncio.create_task(server.serve([socket.socket(fileno=config.listener)]))
    counters[READY] = 1
    try:
        while not serving.done():
            began_s = loop.time()
            await spool.sync()
            app.intake.report()
            for connection in list(server.server_state.connections):
                if isinstance(connection, GuardedProtocol):
                    connection.sweep(settings.limits.body_seconds)
            await asyncio.wait([serving], timeout=max(0, began_s + SYNC_INTERVAL_S - loop.time()))
        serving.result()
    finally:
        spool.close()


def main() -> None:
    log_to_stderr()
    # Anybody can send a broken request, and each would get a line.
    logging.getLogger("uvicorn").setLevel(logging.ERROR)
    try:
        config = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    uvloop.run(_serve(config))


if __name__ == "__main__":
    main()
