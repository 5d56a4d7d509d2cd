"""Messages that are sent at once, because somebody has asked for them, and are not tried again."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rumline_aggregator.answers import Answer
from rumline_aggregator.notifications.destinations import Destination
from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.services.base import DeliveryError
from rumline_core.reports.model import Report, Text

NOWHERE = 'set notify = ["URL"] in rumline.toml, or RUMLINE_NOTIFY'


class Attempt(Answer):
    destination: str
    error: str | None

    @property
    def line(self) -> str:
        return f"Failed: {self.error}" if self.error else f"Sent to {self.destination}"


class Attempts(Answer):
    destinations: Sequence[Attempt]

    @property
    def failed(self) -> bool:
        return any(attempt.error for attempt in self.destinations)


def send_now(destination: Destination, *messages: Message) -> Attempt:
    try:
        for message in messages:
            destination.send(message)
    except DeliveryError as error:
        return Attempt(destination=destination.label, error=f"{destination.label} {error}")
    return Attempt(destination=destination.label, error=None)


def send_tests(destinations: Iterable[Destination], admin_url: str) -> Attempts:
    """A pager gets an alert, and then its close."""
    report = Report("Test", Text("This is a test message from Rumline. Incidents will be reported here."))
    fields = {"status": "test", "url": admin_url}
    topic = f"test-{secrets.token_hex(6)}"
    opening = Message(
        "incident", "", topic, "open", "test", "plain", admin_url, lambda _: report, fields.copy
    )
    for_pagers = opening, replace(opening, step="close")
    return Attempts(
        destinations=[
            send_now(destination, *(for_pagers if destination.recipient.is_pager else [opening]))
            for destination in destinations
        ]
    )
