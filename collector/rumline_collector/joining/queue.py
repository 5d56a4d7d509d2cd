"""Parts on their way from the shipper to the joiner, which has a thread of its own.

The shipper only copies their lines here, so that however many parts come, other records are not held up.
"""

import logging
from collections.abc import Callable
from pathlib import Path

from rumline_collector.records import PARTS, line, read_records
from rumline_collector.spool import list_segments, read_sealed, set_aside, write_segment
from rumline_core.store import RejectedDataError
from rumline_core.store.ingest import Stored

log = logging.getLogger("rumline")

QUEUED = "parts"


class PartsQueue:
    def __init__(self, spool_dir: Path) -> None:
        self.directory = spool_dir / QUEUED

    def add(self, rows: list[bytes]) -> Stored:
        """The shipper's handler for records of parts. They are no measurements yet, so none is counted."""
        self.directory.mkdir(exist_ok=True)
        write_segment(self.directory, (line(PARTS, row) for row in rows))
        return Stored(0, 0)

    def hand_over(self, take: Callable[[list[bytes]], object]) -> None:
        """All that is queued now. A segment is deleted only after `take` has made its parts durable."""
        for path, data in read_sealed(list_segments(self.directory)):
            contents = read_records(data)
            try:
                if rows := contents.rows.get(PARTS):
                    take(rows)
                problem = f"{contents.damaged} of its records are damaged" if contents.damaged else None
            except RejectedDataError as error:
                problem = str(error)
            if problem:
                log.error("%s is set aside: %s", set_aside(path, self.directory.parent), problem)
            else:
                path.unlink(missing_ok=True)
