"""What is told about a budget: that it is broken, and then that it no longer is."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rumline_aggregator.budgets.model import JudgedBudget
from rumline_aggregator.budgets.storage import BudgetChange, read_changes
from rumline_aggregator.context import Context
from rumline_aggregator.notifications.deliveries import RETRY_MS
from rumline_aggregator.notifications.message import Message, Step, view_url
from rumline_aggregator.notifications.mutes import Mute
from rumline_aggregator.notifications.quoting import Quote
from rumline_aggregator.notifications.topic import Topic
from rumline_core.reports.model import Report, Text, Tone

# By the budget's status: the title, the step, the tone, and the status that is stored with the delivery.
_KINDS: dict[str, tuple[str, Step, Tone, str]] = {
    "broken": ("Budget broken", "open", "bad", "open"),
    "met": ("Budget met again", "close", "good", "resolved"),
    "unknown": ("Budget removed", "close", "plain", "resolved"),
}


def budget_topics(context: Context, mutes: Sequence[Mute], now_ms: int) -> Iterator[Topic]:
    for changes in read_changes(context.store, now_ms - RETRY_MS).values():
        for change, following in zip_longest(changes, changes[1:]):
            if change.budget.status == "broken":
                topic_id = budget_topic_id(change)
                yield Topic(
                    _message(topic_id, change.budget, context.admin_url),
                    closing=following and _message(topic_id, following.budget, context.admin_url),
                    muted=any(mute.covers_budget(change.budget) for mute in mutes),
                )


def budget_topic_id(broken: BudgetChange) -> str:
    """Two apps can have the same budget."""
    identity = repr((broken.budget.app, broken.budget.id, broken.number))
    return f"budget-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


def _message(topic_id: str, budget: JudgedBudget, admin_url: str) -> Message:
    title, step, tone, status = _KINDS[budget.status]
    url = view_url(admin_url, "budgets", budget.app)

    def write(quote: Quote) -> Report:
        text = budget.sentence(quote)
        if budget.status == "unknown":
            text = (
                f"The budget on {budget.figure_name} for {budget.audience(quote)}, {budget.limit_text}, was "
                "changed or removed while it was broken."
            )
        return Report(f"{title} in {quote(budget.app)}", Text(text))

    def fields() -> dict[str, object]:
        return budget.as_json() | {"url": url}

    return Message("budget", budget.app, topic_id, step, status, tone, url, write, fields)
