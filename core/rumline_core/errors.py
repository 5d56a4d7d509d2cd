"""Exit codes, and the errors whose message is written for the user."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    REGRESSION = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    NOT_MEASURED = 4
    UNEXPECTED = 70  # EX_SOFTWARE; never 0 or 1, which CI would read as a verdict
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # as a shell reports SIGPIPE


class RumlineError(Exception):
    """A failure that one line explains. The command prints that line with no traceback."""

    exit_code = ExitCode.BAD_INPUT


class InputError(RumlineError, ValueError):
    """A bad setting, argument, parameter or file."""


class NotMeasuredError(RumlineError):
    """The input was fine, but no figure could be had."""

    exit_code = ExitCode.NOT_MEASURED
