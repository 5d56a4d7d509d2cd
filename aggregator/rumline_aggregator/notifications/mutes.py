"""Mutes: for a while, no messages about an app, an audience or one incident."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from rumline_aggregator.budgets.model import JudgedBudget
from rumline_aggregator.incidents.model import Incident
from rumline_core.clock import DAY_MS
from rumline_core.store import Store

MAX_MUTE_MS = 90 * DAY_MS

_COLUMNS = {
    "id": "String",
    "app": "String",
    "incident": "String",
    "filters": "String",
    "created_ms": "Int64",
    "until_ms": "Int64",
    "author": "String",
    "reason": "String",
    "lifted": "UInt8",
}


@dataclass(frozen=True)
class Mute:
    app: str
    created_ms: int
    until_ms: int
    incident: str | None = None
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    author: str | None = None
    reason: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    def covers_incident(self, incident: Incident) -> bool:
        """An incident that spreads beyond the filters is no longer covered."""
        return (
            incident.app == self.app
            and self.incident in (None, incident.id)
            and all(
                self._contains({name: [value] for name, value in finding.where.items()})
                for finding in incident.findings
            )
        )

    def covers_budget(self, budget: JudgedBudget) -> bool:
        return budget.app == self.app and self.incident is None and self._contains(budget.filter)

    def _contains(self, audience: Mapping[str, Collection[str]]) -> bool:
        return all(
            name in audience and set(audience[name]) <= set(values) for name, values in self.filters.items()
        )


def write_mute(store: Store, mute: Mute, *, lifted: bool = False) -> None:
    filters = orjson.dumps(mute.filters).decode()
    texts = mute.author or "", mute.reason or ""
    row = mute.id, mute.app, mute.incident or "", filters, mute.created_ms, mute.until_ms, *texts, lifted
    store.insert("mutes", _COLUMNS, [row])


def read_mutes(store: Store, now_ms: int, app: str | None = None) -> list[Mute]:
    """Those that are in force, the first to expire first."""
    rows = store.query(
        f"SELECT {', '.join(_COLUMNS)} FROM mutes FINAL WHERE lifted = 0 AND until_ms > {now_ms:d} "
        "ORDER BY until_ms, id"
    )
    return [
        Mute(
            of,
            created_ms,
            until_ms,
            incident or None,
            orjson.loads(filters),
            author or None,
            reason or None,
            key,
        )
        for key, of, incident, filters, created_ms, until_ms, author, reason, _ in rows
        if app in (None, of)
    ]
