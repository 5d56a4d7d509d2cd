"""The `rumline` command as a child process that keeps running."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

RUMLINE = (sys.executable, "-m", "rumline")


def free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def eventually(read, what, timeout_s=120):
    """The first true value of `read()`, for figures that arrive in their own time."""
    began_s = time.monotonic()
    while not (value := read()):
        waited_s = time.monotonic() - began_s
        assert waited_s < timeout_s, f"gave up waiting for {what}"
        # A read can cost a tenth of a second of CPU, so a long wait has longer pauses.
        time.sleep(min(max(0.1, waited_s / 5), 0.5))
    return value


@contextmanager
def running_command(command, directory, *, until, env=None):
    """Run in `directory` until it has printed `until`, and give its output so far. It must stop cleanly."""
    log = directory / "command.log"

    def started():
        assert process.poll() is None, log.read_text()
        return until in log.read_text()

    with (
        log.open("wb") as output,
        subprocess.Popen(
            list(map(str, command)),
            cwd=directory,
            env=env,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            eventually(started, f"{until!r} in {log}", timeout_s=90)
            yield log.read_text()
            process.terminate()
            assert process.wait(timeout=60) == 0, log.read_text()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
