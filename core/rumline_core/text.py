"""Keeping users' text harmless where it is shown."""

import re
from collections.abc import Iterable

# Control characters, line separators, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def printable(text: str) -> str:
    """Spell out the characters that could move a terminal's cursor or reorder its line."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def quoted(value: object, limit: int = 60) -> str:
    """A user's value, shortened and safe to put in a one-line message."""
    text = str(value)
    return "'" + printable(text[:limit]) + ("…'" if len(text) > limit else "'")


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    risky = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
    return "'" + text if risky else text


def listed(texts: Iterable[str], limit: int = 4) -> str:
    """The first few distinct values, for a one-line message."""
    distinct = sorted(set(texts))
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return ", ".join(quoted(text, 100) for text in distinct[:limit]) + more
