"""The messages that one recipient is owed, sent in order and tried again until it takes or refuses them."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.deliveries import Delivery, Outcome, read_deliveries, write_deliveries
from rumline_aggregator.notifications.destinations import Destination
from rumline_aggregator.notifications.message import Message, grouped
from rumline_aggregator.notifications.services.base import DeliveryError
from rumline_aggregator.notifications.topic import Topic

log = logging.getLogger("rumline")

# This many messages of one type and step go out at once. Further ones wait, and go out together.
BURST = 3
GROUP_INTERVAL_S = 60

_MAX_PAUSE_S = 60


@dataclass
class _Allowance:
    """A token bucket."""

    tokens: float = BURST
    counted_s: float = 0

    def available(self, now_s: float) -> int:
        self.tokens = min(BURST, self.tokens + (now_s - self.counted_s) / GROUP_INTERVAL_S)
        self.counted_s = now_s
        return int(self.tokens)


class Outbox:
    """The notifier's thread sets `topics`, and a thread of its own calls `send`."""

    def __init__(
        self,
        destination: Destination,
        context: Context,
        may_send: Callable[[], bool],
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self.destination = destination
        self.topics: Sequence[Topic] = ()
        self.pending = 0
        self._context = context
        self._may_send = may_send
        self._timer = timer
        # By topic and status. While it may send, nobody else writes these, so they are read only once.
        self._deliveries: dict[str, dict[str, Delivery]] = {}
        self._unrecorded: list[Delivery] = []
        self._allowances: dict[tuple[str, str], _Allowance] = defaultdict(_Allowance)
        self._pause_s = self._retry_s = 0.0
        self._failure: DeliveryError | None = None

    def send(self) -> bool:
        """One message. True if there may be more. Raises for as long as the destination fails."""
        self._flush()
        if not self._may_send():
            self._deliveries, self.pending = {}, 0
            return False
        topics = {topic.id: topic for topic in self.topics}
        if not (first_owed := self._queue(topics)):
            self._failure = None
            return False
        if self._failure and self._timer() < self._retry_s:
            raise self._failure.with_traceback(None)
        if not (messages := self._next_messages(first_owed)):
            return False
        outcome, error = self._attempt(messages)
        for message in messages:
            self._record(message, topics[message.topic].revision, outcome, error)
        self._flush()
        if self._failure:
            raise self._failure
        return True

    def _queue(self, topics: dict[str, Topic]) -> list[Message]:
        """Record what is waiting and what no longer is. Gives the next message of each topic."""
        self._read_deliveries([topic for topic in topics if topic not in self._deliveries])
        first_owed, pending = [], 0
        for topic_id, deliveries in list(self._deliveries.items()):
            topic = topics.get(topic_id)
            owed = topic.owed(deliveries, to_pager=self.destination.recipient.is_pager) if topic else []
            waiting = {status for status, delivery in deliveries.items() if delivery.outcome == "waiting"}
            for status in waiting - {message.status for message in owed}:
                self._keep(deliveries[status]._replace(outcome="dropped"))
            for message in owed:
                if message.status not in waiting:
                    self._record(message, 0, "waiting")
            if topic is None:
                del self._deliveries[topic_id]
            first_owed += owed[:1]
            pending += len(owed)
        self.pending = pending
        self._flush()
        return first_owed

    def _next_messages(self, candidates: list[Message]) -> list[Message]:
        """One, several that are to be sent as one, or none while a burst is being gathered."""

        def last_failed_ms(message: Message) -> int:
            delivery = self._deliveries[message.topic][message.status]
            return delivery.time_ms if delivery.error else 0

        # A message that always fails must not hold up the others.
        for message in sorted(candidates, key=last_failed_ms):
            if self.destination.recipient.is_pager or message.step == "notice":
                return [message]
            alike = [
                other for other in candidates if (other.type, other.step) == (message.type, message.step)
            ]
            if available := self._allowances[message.type, message.step].available(self._timer()):
                return [message] if len(alike) <= available else alike
        return []

    def _attempt(self, messages: list[Message]) -> tuple[Outcome, str]:
        first, label = messages[0], self.destination.label
        try:
            self.destination.send(grouped(messages, self._context.admin_url) if messages[1:] else first)
        except DeliveryError as error:
            if not error.permanent:
                self._pause_s = min(_MAX_PAUSE_S, 2 * self._pause_s or 1)
                self._retry_s = self._timer() + max(self._pause_s, error.retry_after_s)
                self._failure = DeliveryError(f"{label} {error}")
                return "waiting", str(error)
            log.error("%s %s, so the message is not tried again", label, error)
            self._failure, self._pause_s = None, 0
            return "refused", str(error)
        self._failure, self._pause_s = None, 0
        self._allowances[first.type, first.step].tokens -= 1
        return "sent", ""

    def _read_deliveries(self, topics: list[str]) -> None:
        stored = read_deliveries(self._context.store, topics)
        self._deliveries |= {topic: {} for topic in topics}
        for delivery in stored:
            if delivery.destination in (self.destination.key, self.destination.url_key):
                self._deliveries[delivery.topic][delivery.status] = delivery

    def _record(self, message: Message, revision: int, outcome: Outcome, error: str = "") -> None:
        destination = self.destination
        self._keep(
            Delivery(
                topic=message.topic,
                status=message.status,
                destination=destination.key,
                app=message.app,
                outcome=outcome,
                time_ms=self._context.clock(),
                revision=revision,
                label=destination.label,
                summary=message.summary(str),
                error=error,
            )
        )

    def _keep(self, delivery: Delivery) -> None:
        self._deliveries[delivery.topic][delivery.status] = delivery
        self._unrecorded.append(delivery)

    def _flush(self) -> None:
        """If the store is away, the rows stay here, and nothing more is sent until it has them."""
        if self._unrecorded:
            write_deliveries(self._context.store, self._unrecorded)
            self._unrecorded = []
