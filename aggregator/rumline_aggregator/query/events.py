"""Single events, with all that is stored of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import orjson

from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import DIMENSIONS
from rumline_core.model.events import Target
from rumline_core.store import Store

ID_SQL = "leftPad(lower(hex(id)), 16, '0')"
TRACE_SQL = "nullIf(lower(hex(trace)), '')"

_LABELS = (*DIMENSIONS, "outcome")


@dataclass(frozen=True)
class StoredEvent:
    id: str
    time_ms: int
    total_ms: int
    trace: str | None
    labels: Mapping[str, str]  # its dimensions and its outcome
    tags: Mapping[str, str]
    stages: Mapping[str, int]  # in the order in which they were sent
    network: Mapping[str, int]
    targets: Sequence[Target]

    @property
    def key(self) -> tuple[str, str]:
        return self.labels["kind"], self.labels["name"]


def read_events(store: Store, plan: Plan, order: str, limit: int, offset: int = 0) -> list[StoredEvent]:
    bind = Bindings()
    rows = store.query(
        f"""
        SELECT {ID_SQL}, toUnixTimestamp64Milli(time), total_ms, {TRACE_SQL}, tags,
            arrayZip(stage_names, stage_ms), arrayZip(network_names, network_ms),
            arrayZip(target_types, targets, target_ms, target_stages, target_third_party::Array(Bool)),
            {", ".join(_LABELS)}
        FROM {plan.rows(bind)} ORDER BY {order}, id LIMIT {limit:d} OFFSET {offset:d}
        """,
        bind.values,
    )
    return [
        StoredEvent(
            event_id,
            time_ms,
            total_ms,
            trace,
            labels=dict(zip(_LABELS, labels, strict=True)),
            tags=orjson.loads(tags) if tags else {},
            stages=dict(stages),
            network=dict(network),
            targets=[Target(*target) for target in targets],
        )
        for event_id, time_ms, total_ms, trace, tags, stages, network, targets, *labels in rows
    ]
