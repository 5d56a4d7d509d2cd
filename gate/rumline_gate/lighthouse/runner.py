"""Running the user's Lighthouse once, and leaving no browser behind."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rumline_core.chromium import QUIET_ARGUMENTS, find_chromium
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import printable, quoted
from rumline_gate.lighthouse.reader import FailedRunError, Run, read_run

ENVIRONMENT_VARIABLE = "RUMLINE_LIGHTHOUSE"

_RESERVED_FLAGS = ("--output", "--output-path", "--outputPath", "--view")
_POLL_S = 0.05
_GRACE_S = 3


def find_lighthouse(explicit: str | None) -> tuple[str, ...]:
    """The command that was named, else the project's own Lighthouse, else the one on PATH."""
    if named := (explicit or os.environ.get(ENVIRONMENT_VARIABLE, "")).strip():
        try:
            words = [named] if shutil.which(named) else shlex.split(named)
        except ValueError as error:
            raise InputError(f"the Lighthouse command {quoted(named, 200)} is malformed: {error}") from None
        if not shutil.which(words[0]):
            raise InputError(
                f"the Lighthouse command {quoted(words[0], 200)} is not a program that can be run"
            )
        return tuple(words)
    folders = (Path.cwd(), *Path.cwd().parents)
    for candidate in (*(str(folder / "node_modules/.bin/lighthouse") for folder in folders), "lighthouse"):
        if found := shutil.which(candidate):
            return (found,)
    raise NotMeasuredError(
        "Lighthouse was not found; run `npm install --save-dev lighthouse`, or name it with --lighthouse"
    )


@dataclass(frozen=True)
class Lighthouse:
    command: Sequence[str]
    arguments: Sequence[str]
    chrome: Path
    timeout_s: float

    @classmethod
    def find(cls, command: str | None, arguments: Sequence[str], timeout_s: float) -> "Lighthouse":
        for argument in arguments:
            if (flag := argument.partition("=")[0]) in _RESERVED_FLAGS:
                raise InputError(f"Lighthouse's {flag} cannot be used here; --save keeps the reports")
        found = find_lighthouse(command)
        return cls(found, arguments, find_chromium(os.environ.get("CHROME_PATH")), timeout_s)

    def measure(self, url: str, report: Path, cancelled: threading.Event) -> Run:
        """Write the report of one run and read it. A run that gives no score raises FailedRunError."""
        with tempfile.TemporaryDirectory(prefix="lh-", ignore_cleanup_errors=True) as folder:
            draft, log = Path(folder, "report.json"), Path(folder, "log")
            status = self._execute(url, draft, log, cancelled)
            if not draft.exists():
                raise FailedRunError(f"Lighthouse exited with {status} and no report: {_cause(log)}")
            try:
                shutil.move(draft, report)
            except OSError as error:
                raise InputError(f"cannot write {quoted(report, 200)}: {error.strerror}") from None
        try:
            return replace(read_run(report), url=printable(url))
        except InputError:
            if status == 0:
                raise
            report.unlink()
            raise FailedRunError(f"Lighthouse exited with {status} and a cut-off report") from None

    def _execute(self, url: str, report: Path, log: Path, cancelled: threading.Event) -> int:
        # Chrome refuses to start its sandbox as root, which is what most CI containers run as.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [
            *self.command,
            url,
            "--output=json",
            f"--output-path={report}",
            "--only-categories=performance",
            "--no-enable-error-reporting",
            "--quiet",
            f"--chrome-flags={' '.join(['--headless', *QUIET_ARGUMENTS, *as_root])}",
            *self.arguments,
        ]
        environment = {"CHROME_PATH": str(self.chrome), "TMPDIR": str(log.parent), "NO_UPDATE_NOTIFIER": "1"}
        with log.open("wb") as output:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=os.environ | environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise InputError(f"cannot run {quoted(command[0], 200)}: {error.strerror}") from None
        deadline_s = time.monotonic() + self.timeout_s
        try:
            while process.poll() is None:
                if cancelled.wait(_POLL_S):
                    raise FailedRunError("the run was cancelled")
                if time.monotonic() > deadline_s:
                    raise FailedRunError(f"Lighthouse did not finish in {self.timeout_s:g} s")
            return process.returncode
        finally:
            _stop(process, log.parent)


def _stop(process: subprocess.Popen[bytes], temporary: Path) -> None:
    if process.poll() is None:
        _signal_group(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_S)
    _signal_group(process.pid, signal.SIGKILL)
    process.wait()
    # Chrome runs in a group of its own. Lighthouse removes this file once it has closed Chrome itself.
    for file in temporary.glob("lighthouse.*/chrome.pid"):
        with suppress(OSError, ValueError):
            if (leader := int(file.read_text())) > 1:
                _signal_group(leader, signal.SIGKILL)


def _signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _cause(log: Path) -> str:
    """The first lines of the output that are not a stack trace."""
    with log.open(errors="replace") as file:
        lines = [line.strip() for line in file.read(1 << 16).splitlines()]
    said = [line for line in lines if line and not line.startswith("at ")]
    return quoted(" ".join(dict.fromkeys(said)), 300) if said else "it printed nothing"
