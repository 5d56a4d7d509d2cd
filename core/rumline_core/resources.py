"""The limits that the operating system sets on this process: open files and memory."""

import resource
from contextlib import suppress

from rumline_core.errors import InputError

# The embedded engine's threads and buffers take about 700 MB of data segment, and 2.4 GB of addresses.
_ENGINE_NEEDS = {"-d": (resource.RLIMIT_DATA, 768 << 20), "-v": (resource.RLIMIT_AS, 2560 << 20)}
_WANTED_FILES = 65_536


def raise_file_limit() -> None:
    """The usual soft limit of 1,024 is kept low only for programs that use select()."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):  # macOS has a lower limit of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def file_limit() -> int:
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _WANTED_FILES if soft == resource.RLIM_INFINITY else soft


def check_memory_for_engine() -> None:
    """Under these limits the engine would fail later, in any of its threads and with no clear cause."""
    for flag, (kind, needed) in _ENGINE_NEEDS.items():
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY and limit < needed:
            raise InputError(
                f"too little memory: the embedded store needs {needed >> 20} MB, and `ulimit {flag}` allows "
                f"{limit >> 20} MB; raise that limit, or use a server with --clickhouse"
            )
