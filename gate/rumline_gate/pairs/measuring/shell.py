"""Users' shell commands, each in a process group that is ended as a whole."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rumline_core.clock import format_span
from rumline_gate.pairs.measuring.interruption import POLL_S, Interruption

_GRACE_S = 3
_KEPT_BYTES = 8192
_SHOWN_LINES = 8


class Job:
    """A running command. Its output goes to files, as a full pipe would stall it."""

    def __init__(self, process: subprocess.Popen[bytes], started_s: float, files: list[IO[bytes]]) -> None:
        self.process = process
        self.ended = threading.Event()
        self.wall_ms = 0.0
        self._files = files
        # A blocking wait notices the end at once; a wait with a timeout polls, and would round the time.
        threading.Thread(target=self._watch, args=(started_s,), daemon=True).start()

    def _watch(self, started_s: float) -> None:
        self.process.wait()
        self.wall_ms = (time.perf_counter() - started_s) * 1000
        self.ended.set()

    def finish(self, timeout_ms: int, interruption: Interruption) -> str | None:
        """Wait for the end, and say what went wrong, if anything did."""
        deadline_s = time.monotonic() + timeout_ms / 1000
        while not self.ended.wait(POLL_S):
            interruption.check()
            if time.monotonic() > deadline_s:
                return f"did not end within {format_span(timeout_ms)}{self.last_output()}"
        return (
            f"exited with {self.process.returncode}{self.last_output()}" if self.process.returncode else None
        )

    def printed(self) -> list[str]:
        """The last lines of standard output."""
        return _last_lines(self._files[0])

    def last_output(self) -> str:
        lines = [line for file in self._files for line in _last_lines(file)][-_SHOWN_LINES:]
        return f"; its last output: {' | '.join(lines)}" if lines else ""


@contextmanager
def running(command: str, folder: Path, variables: Mapping[str, str]) -> Iterator[Job]:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        environment = {**os.environ, "PWD": str(folder.absolute()), **variables}
        started_s = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        job = Job(process, started_s, [output, errors])
        try:
            yield job
        finally:
            _end_group(process.pid)
            job.ended.wait()


def _end_group(group: int) -> None:
    deadline_s = time.monotonic() + _GRACE_S
    # macOS answers PermissionError for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)
        while time.monotonic() < deadline_s:
            time.sleep(0.01)
            os.killpg(group, 0)
        os.killpg(group, signal.SIGKILL)


def _last_lines(file: IO[bytes]) -> list[str]:
    size = os.fstat(file.fileno()).st_size
    text = os.pread(file.fileno(), _KEPT_BYTES, max(0, size - _KEPT_BYTES)).decode(errors="replace")
    return [line.strip() for line in text.splitlines() if line.strip()]
