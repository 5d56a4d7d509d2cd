"""The parameters that say how a release is judged, for the API and the page."""

import math
from collections.abc import Sequence

from rumline_aggregator.analysis.difference import DEFAULT_TOLERANCE
from rumline_aggregator.releases.checks import CHECKS, Check
from rumline_core.errors import InputError
from rumline_core.text import quoted


def parse_tolerance(text: str | None) -> float:
    """A bare 8 is refused: read as 800% it would pass anything."""
    if not text:
        return DEFAULT_TOLERANCE
    try:
        tolerance = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        tolerance = math.nan
    if not (0 < tolerance <= 10 if text.endswith("%") else 0 < tolerance < 1):
        raise InputError(
            f"tolerance must be a share such as 0.08 or a percentage such as 8%, not {quoted(text)}"
        )
    return round(tolerance, 10)


def parse_checks(text: str) -> Sequence[Check]:
    """Separated by commas, in any letter case. None at all means all."""
    known = {check.name.lower(): check for check in CHECKS}
    given = text.replace(",", " ").split()
    if unknown := [name for name in given if name.lower() not in known]:
        names = ", ".join(check.name for check in CHECKS)
        raise InputError(f"checks must be among {names}, not {quoted(unknown[0])}")
    return list(dict.fromkeys(known[name.lower()] for name in given)) or CHECKS
