"""The messages that one destination is owed, sent in order and tried again until it takes them."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import Delivery, write_delivery
from rumline_aggregator.notifications.destinations import DeliveryError, Destination
from rumline_aggregator.notifications.messages import incident_message
from rumline_core.store import Store

_MAX_PAUSE_S = 60


class Outbox:
    """The watcher's thread calls `update`, and a thread of its own `send`."""

    def __init__(
        self, destination: Destination, store: Store, admin_url: str, may_send: Callable[[], bool]
    ) -> None:
        self.destination = destination
        self._store = store
        self._admin_url = admin_url
        self._may_send = may_send
        self._owed: Sequence[tuple[Delivery, Incident]] = ()
        self._sent: set[Delivery] = set()
        self._unrecorded: list[Delivery] = []
        self._pause_s = self._retry_s = 0.0
        self._failure: DeliveryError | None = None
        self._refused: dict[str, float] = {}

    @property
    def pending(self) -> int:
        return sum(delivery not in self._sent for delivery, _ in self._owed)

    def update(self, incidents: Collection[Incident], delivered: Collection[Delivery]) -> None:
        """An incident that was over before it could be announced is still announced, and then resolved."""
        states = [
            state
            for incident in sorted(incidents, key=lambda own: own.opened_ms)
            if self.destination.key in incident.destinations
            for state in (replace(incident, resolved_ms=None, resolution=None), incident)
        ]
        owed = {Delivery(state.id, state.status, self.destination.key): state for state in states}
        self._owed = [(delivery, state) for delivery, state in owed.items() if delivery not in delivered]

    def send(self) -> bool:
        """One message. True if there may be more. Raises for as long as the destination fails."""
        self._record()
        owed = [(delivery, incident) for delivery, incident in self._owed if delivery not in self._sent]
        if not owed or not self._may_send():
            return False
        if self._failure and time.monotonic() < self._retry_s:
            raise self._failure.with_traceback(None)
        # A message that is always refused must not hold up those of other incidents.
        delivery, incident = min(owed, key=lambda pair: self._refused.get(pair[0].incident, 0))
        try:
            self.destination.send(incident_message(incident, self._admin_url))
        except DeliveryError as error:
            self._pause_s = min(_MAX_PAUSE_S, 2 * self._pause_s or 1)
            self._refused[incident.id] = time.monotonic()
            self._failure, self._retry_s = error, time.monotonic() + self._pause_s
            raise
        self._failure, self._pause_s = None, 0
        self._sent.add(delivery)
        self._unrecorded.append(delivery)
        self._record()
        return True

    def _record(self) -> None:
        while self._unrecorded:
            write_delivery(self._store, self._unrecorded[0])
            self._unrecorded.pop(0)
