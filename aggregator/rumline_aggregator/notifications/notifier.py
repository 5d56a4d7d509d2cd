"""Handing each recipient's outbox what there is to tell."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.budget_topics import budget_topics
from rumline_aggregator.notifications.deliveries import Delivery, read_failures
from rumline_aggregator.notifications.destinations import Destinations
from rumline_aggregator.notifications.digest.schedule import DigestSchedule
from rumline_aggregator.notifications.incident_topics import incident_topics
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.notifications.outbox import Outbox
from rumline_core.background import Repeating

_OUTBOX_INTERVAL_S = 0.5
_DIGEST_INTERVAL_S = 5


class Notifier:
    """All that it tells is read from the store, so a restart or another aggregator carries on from there."""

    def __init__(
        self, context: Context, is_on_duty: Callable[[], bool], timer: Callable[[], float] = time.monotonic
    ) -> None:
        self._context = context
        self._is_on_duty = is_on_duty
        self._destinations = Destinations(context.settings)
        self.outboxes = [
            Outbox(destination, context, is_on_duty, timer) for destination in self._destinations
        ]
        self.digests = DigestSchedule(context, is_on_duty, self.wake)
        self.failures: list[Delivery] = []
        self._gathering: Repeating | None = None

    @contextmanager
    def running(self, interval_s: float) -> Iterator[None]:
        """Each recipient has a thread, so one that hangs holds up nothing."""
        with ExitStack() as stack:
            for outbox in self.outboxes:
                name = f"sending to {outbox.destination.label}"
                stack.enter_context(Repeating(name, outbox.send, _OUTBOX_INTERVAL_S))
            if self.outboxes:
                self._context.problem_sources.append(self.problems)
                stack.callback(self._context.problem_sources.remove, self.problems)
                self._gathering = stack.enter_context(Repeating("gathering messages", self.step, interval_s))
                stack.enter_context(
                    Repeating("writing the digest", self.digests.step, _DIGEST_INTERVAL_S, rest=3)
                )
            yield

    def wake(self) -> None:
        """For whoever has stored something to tell."""
        if self._gathering:
            self._gathering.wake()

    def problems(self) -> list[tuple[str, str]]:
        """For the status."""
        return [
            ("notifications", f"A message was not delivered: {failure.failure}.") for failure in self.failures
        ]

    def step(self) -> None:
        context, now_ms, topics = self._context, self._context.clock(), []
        if self._is_on_duty():
            mutes = read_mutes(context.store, now_ms)
            topics = [
                *incident_topics(context, mutes, now_ms),
                *budget_topics(context, mutes, now_ms),
                *self.digests.topics,
            ]
        for outbox in self.outboxes:
            outbox.topics = [
                topic for topic in topics if outbox.destination in self._destinations.of(topic.app)
            ]
        # From the store, so that every aggregator shows them, and also after a restart.
        self.failures = read_failures(context.store, [each.key for each in self._destinations], now_ms)
