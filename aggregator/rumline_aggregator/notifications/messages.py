"""An incident as a chat message, in which users' text can neither ping anybody nor make a link."""

import re
from dataclasses import dataclass
from typing import Any

from rumline_core.text import printable

_MAX_BLOCK_LENGTH = 2500  # Slack refuses a block of over 3,000 characters, the link included
_BREAK = "\u200b"  # a space of no width
# Chat services differ on escapes, so what they read as markup is replaced by what looks like it.
_LOOKALIKES = str.maketrans("<>&`[]", "‹›＆ˋ［］")


@dataclass(frozen=True)
class Message:
    key: str  # the same for each attempt
    title: str
    plain: str  # with no markup
    document: dict[str, Any]
    good_news: bool


def trial_message(admin_url: str) -> Message:
    text = "This is a test message from Rumline. Incidents will be reported here."
    document = {"status": "test", "url": admin_url, **_chat_fields(text, admin_url)}
    return Message("test", "Rumline: test", f"{text}\n{admin_url}", document, good_news=True)


def _chat_fields(text: str, url: str) -> dict[str, Any]:
    """Mattermost shows `text`. Slack shows `blocks`, where it can be told not to guess at links."""
    block = {"type": "mrkdwn", "text": f"{text[:_MAX_BLOCK_LENGTH]} <{url}|Open>", "verbatim": True}
    return {"text": f"{text} {url}", "blocks": [{"type": "section", "text": block}]}


def _code(text: str) -> str:
    return f"`{_defused(text)}`"


def _plain(text: str) -> str:
    """Outside code, a bare host name would become a link too."""
    return re.sub(r"\.(?=[^\W\d])", "." + _BREAK, _defused(text))


def _defused(text: str) -> str:
    return re.sub(r"(@|:(?=//))", r"\1" + _BREAK, printable(text).translate(_LOOKALIKES))
