"""How the store fails."""

from rumline_core.errors import ExitCode, InputError, NotMeasuredError, RumlineError


class StoreError(NotMeasuredError):
    """The store did not do what was asked. Trying again later may work."""


class QueryLimitError(StoreError):
    """A statement ran out of time or memory."""


class QueryMemoryError(QueryLimitError):
    """It ran out of memory."""


class RejectedDataError(StoreError):
    """The data itself is at fault, so no later attempt will work."""


class DamageError(StoreError):
    """A file of the store is broken or missing."""


class StatementError(RumlineError):
    """The store is there and cannot understand a statement, which is Rumline's fault."""

    exit_code = ExitCode.UNEXPECTED


class StoreSetupError(InputError):
    """The store cannot be used until somebody changes a setting or upgrades."""
