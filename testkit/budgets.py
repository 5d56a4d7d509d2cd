"""A budget judged on the visitor model, as the timer judges it."""

from functools import partial

import numpy as np

from rumline_aggregator.budgets.estimates import EventValues
from rumline_aggregator.budgets.verdict import judge
from rumline_core.clock import HOUR_MS
from rumline_core.settings.budgets import Budget
from testkit.visitors import Population


class Site:
    """One page view a second, by day and night. With `page`, only those of that page."""

    def __init__(self, seed, span_ms, page=None):
        views = Population(seed, views_per_s=1).draw(0, span_ms)
        views = views[np.argsort(views["time_ms"])]
        views = views[(views["outcome"] == 0) & (True if page is None else views["page"] == page)]
        self.times_ms, self.total_ms = views["time_ms"].copy(), np.exp(views["log_ms"].astype(float))
        self.visitors = np.unique(views["visitor"], return_inverse=True)[1]
        self.p75_ms = float(np.quantile(self.total_ms, 0.75))

    def statuses(self, limit_ms, times_ms, last="unknown", slower=(0, 1)):
        """At each time, of a budget over an hour. `slower` is a time, and a factor from then on."""
        budget = Budget(max=limit_ms)

        def hour_until(end_ms):
            window = slice(*self.times_ms.searchsorted([end_ms - HOUR_MS, end_ms]))
            values = self.total_ms[window] * np.where(self.times_ms[window] >= slower[0], slower[1], 1)
            visitors = self.visitors[window]
            return EventValues(values, visitors - (visitors.min() if len(visitors) else 0))

        for now_ms in times_ms:
            status = judge(budget, hour_until(now_ms), last, partial(hour_until, now_ms - HOUR_MS)).status
            last = last if status == "unknown" else status
            yield status

    def changes(self, ratio, step_ms):
        """How often the status changes after its first verdict, if the p75 is `ratio` times the limit."""
        statuses = list(self.statuses(self.p75_ms / ratio, range(HOUR_MS, self.times_ms[-1], step_ms)))
        first = next((place for place, status in enumerate(statuses) if status != "unknown"), len(statuses))
        return sum(
            before != after for before, after in zip(statuses[first:], statuses[first + 1 :], strict=False)
        )

    def delay_ms(self, start_ms, step_ms, ratio_before=0.8):
        """Until a rise to 25% over the limit is reported. None if not within the window."""
        times_ms = range(start_ms + step_ms, start_ms + HOUR_MS + 1, step_ms)
        statuses = self.statuses(self.p75_ms / ratio_before, times_ms, "met", (start_ms, 1.25 / ratio_before))
        return next(
            (ms - start_ms for ms, status in zip(times_ms, statuses, strict=True) if status == "broken"), None
        )
