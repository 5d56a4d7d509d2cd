"""The spool directory: segments of records that wait for the store.

A writer holds a lock on its segment. A segment that nobody holds is sealed, so a writer that is killed
leaves nothing to recover.
"""

import fcntl
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rumline_core.clock import MINUTE_MS, now_ms
from rumline_core.data_dir import make_private, sync_directory
from rumline_core.errors import InputError

FORMAT = 3
SEGMENT_BYTES = 4 << 20
REJECTED = "rejected"

_NAME = re.compile(r"([0-9]{13})-[0-9a-f]+\.v([0-9]+)\.segment")


@dataclass(frozen=True)
class Segment:
    path: Path
    created_ms: int
    format: int
    size: int


def prepare_spool(directory: Path) -> None:
    try:
        make_private(directory)
        newest = max((segment.format for segment in list_segments(directory)), default=FORMAT)
    except OSError as error:
        raise InputError(f"cannot use the spool {directory}: {error.strerror}") from None
    if newest > FORMAT:
        raise InputError(
            f"the spool {directory} was written by a newer Rumline (format {newest}; this version reads "
            f"up to {FORMAT}); upgrade Rumline"
        )


def open_segment(directory: Path) -> int:
    """A new segment's descriptor. Closing it seals the segment."""
    path = directory / f"{now_ms():013d}-{secrets.token_hex(6)}.v{FORMAT}.segment"
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o644)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    return descriptor


def write_segment(directory: Path, records: Iterable[bytes]) -> None:
    """Spool records all at once, in as many segments as they need."""
    pending = iter(records)
    for first in pending:
        with os.fdopen(open_segment(directory), "wb") as file:
            size = file.write(first)
            while size < SEGMENT_BYTES and (line := next(pending, None)):
                size += file.write(line)
            file.flush()
            os.fsync(file.fileno())
    sync_directory(directory)


def list_segments(directory: Path) -> list[Segment]:
    """Oldest first."""
    segments = []
    with suppress(FileNotFoundError), os.scandir(directory) as entries:
        for entry in entries:
            if match := _NAME.fullmatch(entry.name):
                with suppress(FileNotFoundError):
                    size = entry.stat().st_size
                    segments.append(Segment(Path(entry.path), int(match[1]), int(match[2]), size))
    return sorted(segments, key=lambda segment: segment.path.name)


def read_sealed(segments: Iterable[Segment]) -> Iterator[tuple[Path, bytes]]:
    for segment in segments:
        # A new segment is empty and unlocked for an instant before its writer takes it.
        if not segment.size and abs(now_ms() - segment.created_ms) < MINUTE_MS:
            continue
        try:
            with segment.path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                data = file.read()
        except (BlockingIOError, FileNotFoundError):
            continue
        yield segment.path, data


def set_aside(path: Path, spool_dir: Path | None = None) -> Path:
    target = (spool_dir or path.parent) / REJECTED / path.name
    target.parent.mkdir(exist_ok=True)
    return path.replace(target)
