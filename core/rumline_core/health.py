"""What a collector says about itself."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import orjson


@dataclass(frozen=True)
class Notice:
    """Something that a collector saw within the last day, and that its counters cannot tell."""

    kind: str  # addresses, places, proxy or refused
    subject: str  # with the kind, it tells one notice from another
    message: str
    count: int  # of the times that it happened; 0 for a state of things
    last_ms: int


def merge_notices(notices: Iterable[Notice]) -> list[Notice]:
    """Those of several workers or collectors, each once and with its latest message."""
    merged: dict[tuple[str, str], Notice] = {}
    for notice in sorted(notices, key=lambda notice: notice.last_ms):
        key = notice.kind, notice.subject
        merged[key] = replace(notice, count=notice.count + merged[key].count) if key in merged else notice
    return sorted(merged.values(), key=lambda notice: (notice.kind, -notice.count, notice.subject))


@dataclass(frozen=True)
class Health:
    """Counts run from the collector's start, over all its workers."""

    collector: str
    reported_ms: int
    started_ms: int
    beacons_received: int
    events_accepted: int
    events_shipped: int
    dropped: dict[str, int]
    workers: int
    worker_restarts: int
    shipping: bool
    spool_bytes: int
    spool_limit_bytes: int
    spool_age_ms: int
    rejected_segments: int
    route_changes_measured: int = 0
    waits_measured: dict[str, int] = field(default_factory=dict)  # by kind
    waits_unmeasured: dict[str, int] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    disk_full: bool = False
    clock_offset_ms: int = 0

    def to_json(self) -> str:
        return orjson.dumps(asdict(self)).decode()

    @classmethod
    def from_json(cls, text: str) -> "Health":
        # A newer collector may report more than this version knows, and an older one less.
        values: dict[str, Any] = orjson.loads(text)
        values["notices"] = [Notice(**notice) for notice in values.get("notices", ())]
        return cls(**{known.name: values[known.name] for known in fields(cls) if known.name in values})
