"""`hyperfine --export-json`"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has


class _Command(BaseModel):
    command: str  # or the name given with --command-name
    times: list[float] = []
    median: float | None = None
    mean: float | None = None
    parameters: dict[str, str] = {}


class _Export(BaseModel):
    results: list[_Command]


def recognises(document: Any) -> bool:
    return has(document, "results", 0, "command") and any(
        has(document, "results", 0, field) for field in ("times", "mean")
    )


def read(document: Any) -> Iterator[Result]:
    commands = _Export.model_validate(document).results
    uses = Counter(each.command for each in commands)
    for each in commands:
        # A parameter that only --setup or --prepare uses does not show in the command.
        parameters = [f"{name}={value}" for name, value in each.parameters.items() if uses[each.command] > 1]
        yield Result(" ".join([each.command, *parameters]), each.times or [each.median or each.mean], "s")
