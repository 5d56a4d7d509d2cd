"""What a comparison can conclude, and the exit code of each."""

from typing import Literal

from rumline_core.errors import ExitCode

Verdict = Literal["pass", "fail", "inconclusive", "not-measured"]

EXIT_CODES: dict[Verdict, ExitCode] = {
    "pass": ExitCode.OK,
    "fail": ExitCode.REGRESSION,
    "inconclusive": ExitCode.INCONCLUSIVE,
    "not-measured": ExitCode.NOT_MEASURED,
}
