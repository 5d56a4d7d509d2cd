"""Looking into a document whose shape is not known yet."""

from functools import reduce
from operator import getitem
from typing import Any

from rumline_core.errors import InputError
from rumline_core.text import quoted


def has(document: Any, *path: str | int) -> bool:
    """Whether these keys and positions lead somewhere, as in `has(document, "results", 0, "command")`."""
    try:
        reduce(getitem, path, document)
    except (LookupError, TypeError):
        return False
    return True


def require_version(tool: str, version: object, newest: int) -> None:
    """A newer format may keep its fields' names and change their meaning."""
    if str(version) not in map(str, range(1, newest + 1)):
        raise InputError(
            f"it is in {tool}'s format {quoted(version)}, and this Rumline reads up to format {newest}; "
            "upgrade Rumline"
        )
