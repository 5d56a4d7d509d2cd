"""Google Benchmark's `--benchmark_out` or `--benchmark_format=json`."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, model_validator

from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has, require_version


class _Row(BaseModel):
    name: str
    run_name: str = ""  # without an aggregate's suffix
    run_type: str = "iteration"
    aggregate_name: str = ""
    real_time: float | None = None
    time_unit: str = "ns"
    error_occurred: bool = False
    skipped: bool = False

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        expected = self.run_type == "iteration" and not (self.error_occurred or self.skipped)
        if expected and "real_time" not in self.model_fields_set:
            raise ValueError("it has no real_time")
        return self


class _Context(BaseModel):
    date: str = ""


class _Output(BaseModel):
    context: _Context = _Context()
    benchmarks: list[_Row]


def recognises(document: Any) -> bool:
    return has(document, "benchmarks", 0, "real_time") or any(
        has(document, "context", mark) for mark in ("num_cpus", "library_build_type", "json_schema_version")
    )


def read(document: Any) -> Iterator[Result]:
    if has(document, "context", "json_schema_version"):
        require_version("Google Benchmark", document["context"]["json_schema_version"], newest=1)
    output = _Output.model_validate(document)
    repeated = {row.run_name for row in output.benchmarks if row.run_type == "iteration"}
    for row in output.benchmarks:
        # With --benchmark_report_aggregates_only, the median stands for the repetitions.
        if row.run_type == "iteration" or (row.aggregate_name == "median" and row.run_name not in repeated):
            # A run that failed has a time of 0, which would be a great improvement.
            time = None if row.error_occurred or row.skipped else row.real_time
            yield Result(row.run_name or row.name, [time], row.time_unit, time=output.context.date)
