"""A message, before it has the form of any service."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlencode

from rumline_aggregator.notifications.quoting import Quote
from rumline_core.reports.model import Heading, Report, Table, Text, Tone, as_text
from rumline_core.reports.numbers import counted

MessageType = Literal["incident", "budget", "digest"]
# What a message does to a pager's alert. A digest is a notice, which pagers do not get.
Step = Literal["open", "update", "acknowledge", "close", "notice"]

_MAX_GROUPED_LINES = 10
_GROUP_TITLES = {
    ("incident", "open"): "{} new incidents",
    ("incident", "update"): "{} incidents have spread or got worse",
    ("incident", "close"): "{} incidents have ended",
    ("budget", "open"): "{} budgets are broken",
    ("budget", "close"): "{} budgets are no longer broken",
}


@dataclass(frozen=True)
class Message:
    type: MessageType
    app: str
    topic: str  # the id of the incident, the broken budget or the digest
    step: Step
    status: str  # tells it from the topic's other messages, and is stored with its delivery
    tone: Tone
    url: str
    write: Callable[[Quote], Report]  # is given the function that wraps whatever visitors sent
    fields: Callable[[], Mapping[str, object]]  # for a webhook

    @property
    def key(self) -> str:
        """The same for each attempt."""
        return f"{self.topic}-{self.status}"

    def summary(self, quote: Quote) -> str:
        report = self.write(quote)
        return f"{report.title}: {report.headline.text}"

    def lines(self, quote: Quote, bold: str = "") -> list[str]:
        """What follows the headline, for a service that has no tables. `bold` is its mark for bold text."""
        lines, bullet = [], ""
        for block in self.write(quote).blocks:
            if isinstance(block, Heading):
                lines += ["", f"{bold}{block.text}{bold}"]
                bullet = "• "
            elif isinstance(block, Table):
                lines += [_row_line(block, row) for row in block.rows]
            elif isinstance(block, Text):
                lines.append(f"{bullet}{block.text}")
        return lines


def _row_line(table: Table, row: Sequence[str | Text]) -> str:
    first, *others = (as_text(cell).text for cell in row)
    cells = (f"{column.title.lower()} {cell}" for column, cell in zip(table.columns[1:], others, strict=True))
    return f"• {first}: {', '.join(cells)}"


def view_url(admin_url: str, view: str, app: str) -> str:
    """A view of the page, for one app or for all."""
    return f"{admin_url}/{view}?{urlencode({'app': app})}" if app else f"{admin_url}/{view}"


def grouped(messages: Sequence[Message], admin_url: str) -> Message:
    """One message for several of the same type and step. To a webhook it also reads as the first of them."""
    first, apps = messages[0], {message.app for message in messages}

    def write(quote: Quote) -> Report:
        lines = [Text(f"• {message.summary(quote)}") for message in messages[:_MAX_GROUPED_LINES]]
        if left_out := len(messages) - len(lines):
            lines.append(Text(f"The page has the other {left_out}."))
        where = quote(first.app) if len(apps) == 1 else counted(len(apps), "app")
        title = _GROUP_TITLES[first.type, first.step].format(len(messages))
        return Report(f"{title} in {where}", Text("They came close together, so here they all are."), lines)

    keys = " ".join(message.key for message in messages)
    return replace(
        first,
        topic=f"group-{hashlib.sha256(keys.encode()).hexdigest()[:12]}",
        # Good news only if all of it is.
        tone=next((message.tone for message in messages if message.tone != "good"), "good"),
        url=view_url(admin_url, f"{first.type}s", first.app if len(apps) == 1 else ""),
        write=write,
        fields=lambda: {**first.fields(), "grouped": [message.fields() for message in messages]},
    )
