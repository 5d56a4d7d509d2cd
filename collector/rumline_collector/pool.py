"""The worker processes: started afresh and never forked, since the parent may hold the embedded engine."""

import logging
import pickle
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from rumline_collector.counters import READY, RESTARTS, SharedCounters
from rumline_collector.senders import new_rate_key
from rumline_core.errors import NotMeasuredError
from rumline_core.settings import Settings

log = logging.getLogger("rumline")

_START_TIMEOUT_S = 60
_STOP_TIMEOUT_S = 8
_SECRETS = ("admin_token", "read_token", "push_token", "clickhouse", "clickhouse_password")


@dataclass(frozen=True)
class WorkerConfig:
    settings: Settings
    worker: int
    listener: int
    shared_memory: int
    rate_key: bytes


class WorkerPool:
    def __init__(self, settings: Settings, listener: socket.socket, shared: SharedCounters) -> None:
        self._settings = settings.model_copy(update=dict.fromkeys(_SECRETS))
        self._listener = listener
        self._shared = shared
        self._rate_key = new_rate_key()
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        self._processes = [self._start(worker) for worker in range(self._settings.workers)]
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            _ask_to_stop(process)
        deadline = time.monotonic() + _STOP_TIMEOUT_S
        for process in self._processes:
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_TIMEOUT_S
        while self._shared.total(READY) < len(self._processes):
            if any(process.poll() is not None for process in self._processes) or time.monotonic() > deadline:
                raise NotMeasuredError("a worker process did not start")
            time.sleep(0.02)

    def replace_dead(self) -> None:
        for worker, process in enumerate(self._processes):
            if (code := process.poll()) is not None:
                cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
                log.warning("worker %d ended (%s) and is being replaced", process.pid, cause)
                _ask_to_stop(process)
                self._shared.row(worker)[READY] = 0
                self._shared.parent[RESTARTS] += 1
                self._processes[worker] = self._start(worker)

    def _start(self, worker: int) -> subprocess.Popen[bytes]:
        config = WorkerConfig(
            self._settings, worker, self._listener.fileno(), self._shared.descriptor, self._rate_key
        )
        process = subprocess.Popen(
            # -P keeps the working directory off the import path.
            [sys.executable, "-P", "-m", "rumline_collector.worker"],
            stdin=subprocess.PIPE,
            pass_fds=(config.listener, config.shared_memory),
            # Ctrl-C is for the parent, which stops the workers in good order.
            process_group=0,
        )
        assert process.stdin is not None
        with suppress(BrokenPipeError):
            process.stdin.write(pickle.dumps(config))
            process.stdin.flush()
        return process


def _ask_to_stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin is not None
    with suppress(BrokenPipeError):
        process.stdin.close()
