"""Room that is kept for the embedded store, which must write before it can drop anything."""

import logging
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

log = logging.getLogger("rumline")

MAX_RESERVE_BYTES = 32 << 20


def adjust_reserve(data_dir: Path) -> bool:
    """The reserve is a file that is deleted when the disk fills up, and made again when there is room.

    Returns whether the room that is left is for the store alone, so that the spool must not take it.
    """
    reserve = data_dir / "reserve"
    total, _, free = shutil.disk_usage(data_dir)
    size = min(MAX_RESERVE_BYTES, total // 8)
    held = reserve.exists()
    if held and free < size // 2:
        reserve.unlink()
        log.error("the disk of %s is full; free some of it, or lower raw_days", data_dir)
        return True
    if not held and free > 2 * size:
        with suppress(OSError), reserve.open("wb") as file:
            if sys.platform == "linux":
                os.posix_fallocate(file.fileno(), 0, size)
            else:
                file.write(bytes(size))
    return not held and free < size * 3 // 2
