"""What a collector says about itself."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

import orjson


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
    disk_full: bool = False
    clock_offset_ms: int = 0

    def to_json(self) -> str:
        return orjson.dumps(asdict(self)).decode()

    @classmethod
    def from_json(cls, text: str) -> "Health":
        # A newer collector may report more than this version knows, and an older one less.
        values: dict[str, Any] = orjson.loads(text)
        return cls(**{known.name: values[known.name] for known in fields(cls) if known.name in values})
