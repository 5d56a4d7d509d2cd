"""Checks of single values: text, durations and choices."""

import math
from typing import Any

from rumline_collector.formats.beacon import UnusableError
from rumline_collector.formats.urls import without_secrets
from rumline_core.model.drops import Drop

# Nearly every beacon repeats the texts of earlier ones, so each cache of checked texts holds this many.
CACHED_TEXTS = 10_000


def checked_text(value: Any, what: str, length: int, reason: Drop, passed: set[str] | None = None) -> str:
    """Text that passes unchanged is added to `passed`."""
    if value is None:
        raise UnusableError(reason, f"{what} is missing")
    if type(value) is not str:
        raise UnusableError(reason, f"{what} must be text")
    text = without_secrets(value)
    if not text.strip():
        raise UnusableError(reason, f"{what} is empty")
    if len(text) > length:
        raise UnusableError(reason, f"{what} is longer than {length} characters")
    if not is_unicode(text):
        raise UnusableError(reason, f"{what} is not valid UTF-8")
    if passed is not None and text == value:
        if len(passed) >= CACHED_TEXTS:
            passed.clear()
        passed.add(text)
    return text


def checked_ms(value: Any, what: str, max_ms: int, reason: Drop) -> int:
    if value is None:
        raise UnusableError(reason, f"{what} is missing")
    if type(value) is not int and type(value) is not float:
        raise UnusableError(reason, f"{what} must be a number of milliseconds")
    if not 0 <= value < max_ms + 0.5:
        raise UnusableError(reason, f"{what} must be from 0 to {max_ms} ms, not {value:g}")
    return math.floor(value + 0.5)


def default_choice(value: Any, what: str, choices: tuple[str, ...], reason: Drop) -> str:
    """For a value that is none of the choices. The first stands for one that was left out."""
    if value is None:
        return choices[0]
    raise UnusableError(reason, f"{what} must be one of {', '.join(choices)}")


def is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
