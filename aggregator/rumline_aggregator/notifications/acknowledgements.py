"""Acknowledgements: somebody has said that they are looking into an incident."""

from collections.abc import Collection
from dataclasses import dataclass

from rumline_aggregator.incidents.model import Incident
from rumline_core.store import Store

_COLUMNS = {"incident": "String", "app": "String", "time_ms": "Int64", "author": "String"}


@dataclass(frozen=True)
class Acknowledgement:
    time_ms: int
    author: str | None


def acknowledge(store: Store, incident: Incident, now_ms: int, author: str | None) -> None:
    if not read_acknowledgements(store, [incident]):
        store.insert("acknowledgements", _COLUMNS, [(incident.id, incident.app, now_ms, author or "")])


def read_acknowledgements(store: Store, incidents: Collection[Incident]) -> dict[str, Acknowledgement]:
    """The first of each incident, by its id."""
    if not incidents:
        return {}
    rows = store.query(
        "SELECT incident, min(time_ms), argMin(author, time_ms) FROM acknowledgements "
        "WHERE incident IN {ids:Array(String)} GROUP BY incident",
        {"ids": [incident.id for incident in incidents]},
    )
    return {incident: Acknowledgement(time_ms, author or None) for incident, time_ms, author in rows}
