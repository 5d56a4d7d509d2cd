"""Marking the statements of one piece of work, so that they can be stopped when nobody waits for it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from rumline_core.errors import NotMeasuredError


class CancelledError(NotMeasuredError):
    pass


@dataclass
class Cancellation:
    """Give it to `Store.cancel`, from any thread."""

    label: str = field(default_factory=lambda: f"rumline-{secrets.token_hex(8)}")
    cancelled: bool = False

    @contextmanager
    def applying(self) -> Iterator[None]:
        """To the statements that this thread sends within the block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


def statement_label() -> dict[str, str]:
    """The setting by which a statement is found among those that run. Raises if it is no longer wanted."""
    cancellation = _current.get()
    if cancellation and cancellation.cancelled:
        raise CancelledError("nobody waits for this answer any more")
    return {"log_comment": cancellation.label} if cancellation else {}
