"""`pytest --benchmark-json`, and what `--benchmark-autosave` keeps under `.benchmarks`."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has

_NO_COMMIT = (None, "", "unversioned", "unknown")


class _Stats(BaseModel):
    data: list[float] = []  # saved files have it only with --benchmark-save-data
    typical: float = Field(validation_alias=AliasChoices("median", "mean", AliasPath("data", 0)))


class _Benchmark(BaseModel):
    name: str
    fullname: str = ""
    stats: _Stats


class _Commit(BaseModel):
    id: str | None = None
    dirty: bool = False


class _Machine(BaseModel):
    system: str = ""
    python_implementation: str = ""
    python_version: str = ""


class _Session(BaseModel):
    benchmarks: list[_Benchmark]
    commit_info: _Commit = _Commit()
    machine_info: _Machine = _Machine()
    datetime: str = ""


def recognises(document: Any) -> bool:
    return has(document, "benchmarks", 0, "stats") or (
        has(document, "machine_info") and (has(document, "benchmarks") or has(document, "commit_info"))
    )


def read(document: Any) -> Iterator[Result]:
    session = _Session.model_validate(document)
    commit, machine = session.commit_info, session.machine_info
    # The plugin too compares runs only within one system and minor version of Python.
    version = ".".join(machine.python_version.split(".")[:2])
    for each in session.benchmarks:
        yield Result(
            each.fullname or each.name,
            each.stats.data or [each.stats.typical],
            "s",
            commit=None if commit.dirty or commit.id in _NO_COMMIT else commit.id,
            time=session.datetime,
            platform=f"{machine.system} {machine.python_implementation} {version}".strip(),
        )
