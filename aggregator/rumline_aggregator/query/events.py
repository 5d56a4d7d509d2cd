"""Single events, with all that is stored of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import orjson

from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import DIMENSIONS
from rumline_core.model.events import Document, Target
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
    document: Document | None

    @property
    def whole_wait_ms(self) -> int:
        return self.total_ms + sum(self.network.values()) * (self.labels["kind"] == "load")

    @property
    def key(self) -> tuple[str, str]:
        return self.labels["kind"], self.labels["name"]


def read_events(store: Store, plan: Plan, order: str, limit: int, offset: int = 0) -> list[StoredEvent]:
    """Sorting whole rows would read every column of all of them, so the wanted ones are found first."""
    bind = Bindings()
    page = f"ORDER BY {order}, id LIMIT {limit:d} OFFSET {offset:d}"
    found = store.query(f"SELECT toUnixTimestamp64Milli(time), id FROM {plan.rows(bind)} {page}", bind.values)
    if not found:
        return []
    bind = Bindings()
    ids = bind([event_id for _, event_id in found], "Array(UInt64)")
    located = replace(plan, times_ms=tuple({time_ms for time_ms, _ in found}))
    rows = store.query(
        f"""
        SELECT {ID_SQL}, toUnixTimestamp64Milli(time), total_ms, {TRACE_SQL}, tags,
            arrayZip(stage_names, stage_ms), arrayZip(network_names, network_ms),
            arrayZip(target_types, targets, target_ms, target_stages, target_third_party::Array(Bool),
                target_saves_ms),
            (document, document_ms, arrayZip(server_timing_names, server_timing_ms)),
            {", ".join(_LABELS)}
        FROM {located.rows(bind)} WHERE id IN {ids}
        ORDER BY {order}, id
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
            document=Document(document[0], document[1], dict(document[2])) if document[0] else None,
        )
        for event_id, time_ms, total_ms, trace, tags, stages, network, targets, document, *labels in rows
    ]
