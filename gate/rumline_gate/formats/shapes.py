"""Looking into a document whose shape is not known yet."""

from functools import reduce
from operator import getitem
from typing import Any


def has(document: Any, *path: str | int) -> bool:
    """Whether these keys and positions lead somewhere, as in `has(document, "results", 0, "command")`."""
    try:
        reduce(getitem, path, document)
    except (LookupError, TypeError):
        return False
    return True
