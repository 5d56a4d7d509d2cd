"""The digest as a message, and the weekly time at which it is due."""

import hashlib
from collections.abc import Callable

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.deliveries import RETRY_MS
from rumline_aggregator.notifications.digest.gathering import DigestWriter, digest_apps, gather_digest
from rumline_aggregator.notifications.digest.report import digest_report
from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.topic import Topic
from rumline_core.clock import DAY_MS
from rumline_core.schedule import WeeklyTime, span_before
from rumline_core.store import QueryLimitError

WEEK_MS = 7 * DAY_MS


def digest_message(write: DigestWriter) -> Message:
    digest = write(str)
    identity = repr((digest.app, digest.current.start_ms, digest.current.end_ms))
    return Message(
        type="digest",
        app=digest.app,
        topic=f"digest-{hashlib.sha256(identity.encode()).hexdigest()[:12]}",
        step="notice",
        status="digest",
        tone="plain",
        url=digest.url,
        write=lambda quote: digest_report(write(quote), quote),
        fields=digest.as_json,
    )


class DigestSchedule:
    """For a day from its time, each app's digest is a topic. The outboxes know who has had it."""

    def __init__(
        self, context: Context, is_on_duty: Callable[[], bool], on_change: Callable[[], None]
    ) -> None:
        self._context = context
        self._is_on_duty = is_on_duty
        self._on_change = on_change
        self._due_ms: int | None = None
        self._apps_left: list[str] = []
        self.topics: list[Topic] = []

    def step(self) -> bool:
        """Writes one app's digest. True if there are more to write."""
        context, now_ms = self._context, self._context.clock()
        if context.settings.digest is None or not self._is_on_duty():
            return False
        zone = context.settings.zone
        due_ms = WeeklyTime.parse(context.settings.digest).latest_ms(now_ms, zone)
        start_ms = span_before(due_ms, WEEK_MS, zone)
        if now_ms - due_ms > RETRY_MS:
            self.topics = []
            return False
        if due_ms != self._due_ms:
            context.catch_up()
            self._apps_left = digest_apps(context, start_ms, due_ms)
            self._due_ms, self.topics = due_ms, []
        if not self._apps_left:
            return False
        try:
            message = digest_message(gather_digest(context, self._apps_left[0], start_ms, due_ms))
        except QueryLimitError:
            # To the back of the line, so that the other apps get theirs.
            self._apps_left.append(self._apps_left.pop(0))
            raise
        self._apps_left.pop(0)
        self.topics = [*self.topics, Topic(message)]
        self._on_change()
        return True
