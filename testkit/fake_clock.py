"""A system clock that a test sets for a service, by libfaketime."""

import subprocess
import time

# libfaketime 0.9.10 breaks clock_nanosleep on a monotonic clock that it is told to leave alone.
_SLEEP_BY_SELECT = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


class FakeClock:
    def __init__(self, directory):
        self._file = directory / "faketime"
        self.set("+0")
        # The library's path differs between systems, and the faketime command knows it.
        library = subprocess.check_output(["faketime", "-m", "now", "printenv", "LD_PRELOAD"], text=True)
        (directory / "sitecustomize.py").write_text(_SLEEP_BY_SELECT)
        self.environment = {
            "PYTHONPATH": str(directory),
            "LD_PRELOAD": library.strip(),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }

    def set(self, offset):
        """Such as "+2y". A process follows within two seconds."""
        draft = self._file.with_suffix(".tmp")
        draft.write_text(offset)
        draft.replace(self._file)

    def jump(self, offset):
        """Sets it, and waits until every running process has followed: each has its own cache."""
        self.set(offset)
        time.sleep(2)
