"""`hyperfine --export-json`, of versions 1 and 2."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import AliasPath, BaseModel, Field, model_validator

from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has, require_version


class _Parameter(BaseModel):
    value: str


class _Measurement(BaseModel):
    time_s: float = Field(validation_alias=AliasPath("time_wall_clock", "value"))
    unit: Literal["second"] = Field(validation_alias=AliasPath("time_wall_clock", "unit"))
    exit_code: int | None = 0


class _Command(BaseModel):
    command: str
    name: str | None = None  # from --command-name; version 1 puts it in `command`
    parameters: dict[str, str | _Parameter] = {}
    measurements: list[_Measurement] = []
    # Version 1 has these instead of the measurements.
    times: list[float] = []
    exit_codes: list[int | None] = []
    median: float | None = None
    mean: float | None = None

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if not self.model_fields_set & {"measurements", "times", "median", "mean"}:
            raise ValueError("it has no times")
        return self


class _Export(BaseModel):
    results: list[_Command]


def recognises(document: Any) -> bool:
    return has(document, "metadata", "hyperfine_version") or (
        has(document, "results", 0, "command")
        and (
            has(document, "schema_version")
            or any(has(document, "results", 0, field) for field in ("times", "mean"))
        )
    )


def read(document: Any) -> Iterator[Result]:
    require_version("hyperfine", document.get("schema_version", 1), newest=2)
    commands = _Export.model_validate(document).results
    uses = Counter(each.name or each.command for each in commands)
    for each in commands:
        name = each.name or each.command
        # A parameter that only --setup or --prepare uses does not show in the command.
        parameters = [
            f"{key}={value if isinstance(value, str) else value.value}"
            for key, value in each.parameters.items()
            if uses[name] > 1
        ]
        times_s = [run.time_s for run in each.measurements] or each.times
        exit_codes = [run.exit_code for run in each.measurements] or each.exit_codes
        failed = frozenset(at for at, code in enumerate(exit_codes) if code != 0)
        yield Result(
            " ".join([name, *parameters]),
            times_s or [each.median or each.mean],
            "s",
            exited_with_error=failed,
        )
