"""Visitors' text in a message, where it must neither ping anybody, nor make a link, nor be read as markup."""

import re
from collections.abc import Callable, Iterable

from rumline_core.text import printable

Quote = Callable[[str], str]

_MAX_QUOTED = 200
_BREAK = "\u200b"  # a space of no width
# Services differ on escapes, and pagers pass text on to chat, so markup is replaced by what looks like it.
_LOOKALIKES = str.maketrans("<>&`[]", "‹›＆ˋ［］")
_EMPHASIS_LOOKALIKES = str.maketrans("*~|\\", "∗∼∣⧵")
# After these, a break keeps a mention, a link or a Teams template such as {{DATE()}} from being recognised.
_TRIGGERS = re.compile(r"@|:(?=//)|\{(?=\{)")
# Outside code, so would a bare host name, a channel, an :emoji: and an address such as mailto:x or tel:1.
_TRIGGERS_OUTSIDE_CODE = re.compile(r"\.(?=[^\W\d])|#|(?<!/):(?=[\w+])")
_OUTER_UNDERSCORE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")


def as_code(text: str) -> str:
    """For a service that leaves the inside of `code` alone."""
    return f"`{_defused(text)}`"


def as_unlinked_code(text: str) -> str:
    """For a service that may find links inside code too."""
    return f"`{_unlinked(_defused(text))}`"


def as_plain(text: str) -> str:
    return _OUTER_UNDERSCORE.sub("ˍ", _unlinked(_defused(text)).translate(_EMPHASIS_LOOKALIKES))


def as_bare_link(url: str) -> str:
    """An app's name stands in it, and Markdown would read underscores around that as emphasis."""
    return _OUTER_UNDERSCORE.sub("%5F", url)


def shortened(text: str, max_bytes: int) -> str:
    """Services count characters in several ways, and none comes to more than the bytes."""
    if len(text.encode()) <= max_bytes:
        return text
    cut = text.encode()[: max_bytes - len("…`".encode())].decode(errors="ignore")
    return f"{cut}…{'`' * (cut.count('`') % 2)}"


def joined(lines: Iterable[str], max_bytes: int) -> str:
    return shortened("\n".join(lines), max_bytes)


def _defused(text: str) -> str:
    shown = printable(text).strip() or "(empty)"
    if len(shown) > _MAX_QUOTED:
        shown = f"{shown[:_MAX_QUOTED]}…"
    return _TRIGGERS.sub(rf"\g<0>{_BREAK}", shown.translate(_LOOKALIKES))


def _unlinked(text: str) -> str:
    return _TRIGGERS_OUTSIDE_CODE.sub(rf"\g<0>{_BREAK}", text)
