"""What there is to tell about one incident, broken budget or digest, and what a recipient is owed."""

from collections.abc import Mapping
from dataclasses import dataclass

from rumline_aggregator.notifications.deliveries import Delivery
from rumline_aggregator.notifications.message import Message


@dataclass(frozen=True)
class Topic:
    opening: Message  # says how things stand now, so whoever gets it late needs no update
    revision: int = 0  # how many updates there have been
    update: Message | None = None  # the latest
    acknowledgement: Message | None = None
    closing: Message | None = None
    muted: bool = False

    @property
    def id(self) -> str:
        return self.opening.topic

    @property
    def app(self) -> str:
        return self.opening.app

    def owed(self, deliveries: Mapping[str, Delivery], *, to_pager: bool) -> list[Message]:
        """In the order of sending. `deliveries` are those to one recipient, by the message's status."""
        if to_pager and self.opening.step == "notice":
            return []
        settled = {status: delivery for status, delivery in deliveries.items() if delivery.settled}
        due: list[Message | None] = []
        if self.opening.status not in settled:
            # What is over is told only to those who were waiting for it: a new destination gets no history.
            attempt = deliveries.get(self.opening.status)
            missed = self.closing and not (attempt and attempt.outcome == "waiting")
            due = [] if self.muted or missed else [self.opening, self.closing]
        elif self.closing:
            due = [self.closing]  # also if it is muted, or the alert would stay open for ever
        else:
            behind = self.revision > max(delivery.revision for delivery in settled.values())
            due = [self.update if behind and not self.muted else None]
            due += [self.acknowledgement] if to_pager else []
        return [message for message in due if message and message.status not in settled]
