"""All that only one aggregator does at a time: watching for incidents, judging budgets and telling people."""

from collections.abc import Iterator
from contextlib import contextmanager

from rumline_aggregator.budgets.judging import BudgetWatch
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.watcher import Watcher
from rumline_aggregator.notifications.notifier import Notifier
from rumline_aggregator.notifications.retention import delete_old_incidents
from rumline_core.background import Repeating, when_changed

_RETENTION_INTERVAL_S = 600
# Acknowledgements and mutes may be stored by another process, and count within this time.
_MAX_NOTIFIER_INTERVAL_S = 10


class OnDuty:
    def __init__(self, context: Context, lease: Lease) -> None:
        self._context = context
        self._lease = lease
        self.notifier = Notifier(context, lambda: lease.held)
        self.watcher = Watcher(context, lease, self.notifier.wake)
        self.budgets = BudgetWatch(context, lambda: lease.held, self.notifier.wake)

    @contextmanager
    def running(self) -> Iterator[None]:
        interval_s = self.watcher.interval_s
        retention = when_changed(self._delete_old, self._may_delete, _RETENTION_INTERVAL_S)
        with (
            self.notifier.running(min(interval_s, _MAX_NOTIFIER_INTERVAL_S)),
            self.watcher.running(),
            Repeating("judging budgets", self.budgets.step, interval_s, rest=3),
            Repeating("deleting old incidents", retention, interval_s),
        ):
            yield

    def _may_delete(self) -> bool:
        return self._lease.held and self._context.clock_watch.resumed

    def _delete_old(self) -> None:
        context = self._context
        if self._may_delete():
            delete_old_incidents(context.store, context.settings, context.clock_watch.passed_ms())
