"""Chat services and plain webhooks, which are told apart by the URL that each hands out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.quoting import (
    Quote,
    as_bare_link,
    as_code,
    as_plain,
    as_unlinked_code,
    joined,
    shortened,
)
from rumline_aggregator.notifications.services.base import Recipient
from rumline_aggregator.notifications.services.transport import post_json

Document = dict[str, Any]

_LINK_TEXT = "Open in Rumline"
_SLACK_BLOCK_BYTES = 3000
_MAX_SLACK_BLOCKS = 50
_DISCORD_COLOURS = {"good": 0x1A7F37, "bad": 0xCF222E, "warning": 0x9A6700}
_TEAMS_COLOURS = {"good": "Good", "bad": "Attention", "warning": "Warning"}


def _all_lines(message: Message, quote: Quote, bold: str = "") -> list[str]:
    return [message.summary(quote), *message.lines(quote, bold)]


def _slack(message: Message) -> Document:
    """Slack shows `blocks`, where it can be told not to guess at links, and `text` in a notification."""
    sections = [""]
    for line in [*_all_lines(message, as_code, "*"), f"<{message.url}|{_LINK_TEXT}>"]:
        if len(f"{sections[-1]}\n{line}".encode()) > _SLACK_BLOCK_BYTES:
            sections.append("")
        sections[-1] = shortened(f"{sections[-1]}\n{line}".lstrip(), _SLACK_BLOCK_BYTES)
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        for text in filter(None, sections)
    ]
    return {"text": shortened(message.summary(as_plain), 1000), "blocks": blocks[:_MAX_SLACK_BLOCKS]}


def _mattermost(message: Message) -> Document:
    """Only `text`: Mattermost has a `type` of its own, and refuses a post with another."""
    return {"text": f"{joined(_all_lines(message, as_code, '**'), 15_000)}\n[{_LINK_TEXT}]({message.url})"}


def _google_chat(message: Message) -> Document:
    """Google Chat refuses any field that it does not know."""
    return {
        "text": f"{joined(_all_lines(message, as_unlinked_code, '*'), 3700)}\n<{message.url}|{_LINK_TEXT}>"
    }


def _discord(message: Message) -> Document:
    lines = [message.write(as_code).headline.text, *message.lines(as_code, "**")]
    embed = {
        "title": shortened(message.write(as_plain).title, 256),
        # Not the embed's `url`: Discord refuses the whole message if that has a host with no dot.
        "description": f"{joined(lines, 3700)}\n[{_LINK_TEXT}]({message.url})",
        "color": _DISCORD_COLOURS.get(message.tone, 0x59636E),
    }
    return {"embeds": [embed], "allowed_mentions": {"parse": []}}


def _teams(message: Message) -> Document:
    """An Adaptive Card. Teams takes any other JSON too, and then drops it."""

    def paragraph(text: str, **style: str) -> Document:
        # A TextRun, unlike a TextBlock, is never read as Markdown.
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}

    report = message.write(as_plain)
    lines = joined([report.headline.text, *message.lines(as_plain)], 12_000).split("\n")
    title = paragraph(
        report.title, weight="Bolder", size="Medium", color=_TEAMS_COLOURS.get(message.tone, "Default")
    )
    # A heading follows an empty line.
    body = [
        paragraph(line, weight="Default" if previous else "Bolder")
        for previous, line in zip([report.title, *lines], lines, strict=False)
        if line
    ]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [title, *body],
        "actions": [{"type": "Action.OpenUrl", "title": _LINK_TEXT, "url": message.url}],
        "msteams": {"width": "Full"},
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return {"type": "message", "attachments": [attachment]}


def _webhook(message: Message) -> Document:
    """With `text` and `blocks`, so that it also suits whatever takes Slack's form."""
    text = f"{joined(_all_lines(message, as_code), 15_000)} {as_bare_link(message.url)}"
    common = {"app": message.app, "type": message.type, "text": text, "blocks": _slack(message)["blocks"]}
    return {**message.fields(), **common}


@dataclass(frozen=True)
class ChatService:
    name: str
    address: str  # a pattern for the host and the path of its URLs
    form: Callable[[Message], Document]


# By the prefix that names one outright, as in teams+https://. The first whose address matches is taken.
CHAT_SERVICES = {
    "slack": ChatService("Slack", r"hooks\.slack(-gov)?\.com/services/.+", _slack),
    "discord": ChatService(
        "Discord", r"(\w+\.)?discord(app)?\.com/api(/v\d+)?/webhooks/[^/]+/[^/]+/?", _discord
    ),
    "googlechat": ChatService("Google Chat", r"chat\.googleapis\.com/.+", _google_chat),
    "teams": ChatService(
        "Teams",
        r"[^/]+\.(webhook\.office\.com|logic\.azure\.(com|us)|api\.powerplatform\.com)/.+"
        r"|outlook\.office(365)?\.com/webhook.+",
        _teams,
    ),
    "mattermost": ChatService("Mattermost", r".+/hooks/[a-z0-9]{26}/?", _mattermost),
    "webhook": ChatService("webhook", r".*", _webhook),
}


def chat_recipient(url: str) -> Recipient | None:
    """None if the URL is not a web address."""
    prefix, _, scheme = url.partition("://")[0].lower().rpartition("+")
    if scheme not in ("http", "https") or (prefix and prefix not in CHAT_SERVICES):
        return None
    address = url.partition("+")[2] if prefix else url
    parts = urlsplit(address)
    service = CHAT_SERVICES.get(prefix) or next(
        service
        for service in CHAT_SERVICES.values()
        if re.fullmatch(service.address, f"{parts.hostname}{parts.path}")
    )
    return Recipient(
        service.name,
        lambda message: post_json(address, service.form(message), {"idempotency-key": message.key}),
    )
