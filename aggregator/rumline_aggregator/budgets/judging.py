"""Judging the budgets of the settings, on request and on a timer."""

import logging
from collections.abc import Callable

from rumline_aggregator.budgets.events import read_events
from rumline_aggregator.budgets.model import JudgedBudget
from rumline_aggregator.budgets.storage import BudgetChange, read_changes, write_change
from rumline_aggregator.budgets.verdict import judge
from rumline_aggregator.context import Context
from rumline_aggregator.query.engine import Engine
from rumline_core.settings import Settings
from rumline_core.settings.budgets import Budget
from rumline_core.store import QueryLimitError
from rumline_core.text import printable

log = logging.getLogger("rumline")

_MAX_JUDGEMENTS_A_WINDOW = 720


def configured_budgets(settings: Settings, app: str | None = None) -> dict[tuple[str, str], Budget]:
    """By app and id."""
    return {
        (name, budget.id): budget
        for name, app_settings in settings.apps.items()
        if app in (None, name)
        for budget in app_settings.budgets
    }


def judge_budgets(context: Context, app: str | None = None) -> list[JudgedBudget]:
    """As they stand now. A change is stored by whoever sees it first, so that all readers agree."""
    return _judge_all(context, configured_budgets(context.settings, app))


def count_broken(context: Context, app: str) -> int:
    """By each budget's last verdict, which takes no reading of events."""
    budgets = configured_budgets(context.settings, app)
    changes = read_changes(context.store, context.clock(), app) if budgets else {}
    return sum(changes[key][-1].budget.status == "broken" for key in budgets if key in changes)


class BudgetWatch:
    def __init__(
        self, context: Context, is_on_duty: Callable[[], bool], on_change: Callable[[], None] = lambda: None
    ) -> None:
        self._context = context
        self._is_on_duty = is_on_duty
        self._on_change = on_change
        self._judged_ms: dict[tuple[str, str], int] = {}
        self._removed_are_closed = False
        self.latest: dict[tuple[str, str], JudgedBudget] = {}

    def step(self) -> None:
        if not self._is_on_duty():
            self.latest, self._judged_ms, self._removed_are_closed = {}, {}, False
            return
        context, now_ms = self._context, self._context.clock()
        budgets = configured_budgets(context.settings)
        if not self._removed_are_closed:
            self._close_removed(budgets, now_ms)
            self._removed_are_closed = True
        before, too_large = self._statuses(), None
        for key, budget in budgets.items():
            if abs(now_ms - self._judged_ms.get(key, 0)) < budget.window_ms // _MAX_JUDGEMENTS_A_WINDOW:
                continue
            self._judged_ms[key] = now_ms
            try:
                self.latest = self.latest | {key: _judge_all(context, {key: budget})[0]}
            except QueryLimitError as error:
                too_large = error  # which must not keep the others from being judged
                self.latest = {other: judged for other, judged in self.latest.items() if other != key}
        if self._statuses() != before:
            self._on_change()
        if too_large:
            raise too_large

    def _statuses(self) -> dict[tuple[str, str], str]:
        return {key: budget.status for key, budget in self.latest.items()}

    def _close_removed(self, budgets: dict[tuple[str, str], Budget], now_ms: int) -> None:
        """Or the alert of a broken budget would stay open for ever once its limit is changed."""
        for key, (*_, last) in read_changes(self._context.store, now_ms).items():
            if key not in budgets and last.budget.status == "broken":
                removed = last.budget.model_copy(update={"status": "unknown", "since": None})
                write_change(self._context.store, BudgetChange(last.number + 1, now_ms, removed))


def _judge_all(context: Context, budgets: dict[tuple[str, str], Budget]) -> list[JudgedBudget]:
    engine, now_ms = context.engine(), context.clock()
    changes = read_changes(context.store, now_ms) if budgets else {}
    return [
        _judge(engine, key[0], budget, changes[key][-1] if key in changes else None, now_ms)
        for key, budget in budgets.items()
    ]


def _judge(engine: Engine, app: str, budget: Budget, last: BudgetChange | None, now_ms: int) -> JudgedBudget:
    last_status = last.budget.status if last else "unknown"
    events = read_events(engine, app, budget, now_ms)
    verdict = judge(
        budget,
        events.observed,
        last_status,
        lambda: read_events(engine, app, budget, now_ms - budget.window_ms).observed,
    )
    changed = verdict.status not in ("unknown", last_status)
    since_ms = last.time_ms if last and not changed else now_ms
    judged = JudgedBudget(
        id=budget.id,
        app=app,
        filter=budget.filter,
        metric=budget.metric,
        percentile=budget.percentile if budget.has_percentile else None,
        max=budget.max,
        min=budget.min,
        window=budget.window,
        last_known=last_status if verdict.status == "unknown" and last_status != "unknown" else None,
        since=None if verdict.status == "unknown" else since_ms,
        sampled=events.sampled,
        **vars(verdict),
    )
    if changed:
        write_change(engine.store, BudgetChange(last.number + 1 if last else 1, now_ms, judged))
        log.info("a budget is %s in %s", judged.status, printable(f"{app}: {judged.text}"))
    return judged
