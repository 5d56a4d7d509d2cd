"""Letting the workers have a core before the embedded engine, whose queries would take all of them."""

import os
import sys
from contextlib import suppress
from pathlib import Path

# Against a busy worker a thread keeps about a tenth of a core, so the spool is still shipped.
NICER_BY = 10


def lower_priority(except_thread: int | None) -> None:
    """Lower this process's threads for good. Threads and processes that they start inherit that.

    Only on Linux does each thread have a priority of its own; elsewhere this does nothing.
    """
    if sys.platform != "linux":
        return
    niceness = os.getpriority(os.PRIO_PROCESS, 0) + NICER_BY
    done = {except_thread}
    # A thread can start another before its own turn comes.
    while threads := {int(path.name) for path in Path("/proc/self/task").glob("*")} - done:
        for thread in threads:
            with suppress(OSError):  # it has ended, or a sandbox forbids this
                os.setpriority(os.PRIO_PROCESS, thread, niceness)
                # A batch thread that wakes up does not interrupt a running one.
                os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))
        done |= threads
