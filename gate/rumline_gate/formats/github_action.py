"""github-action-benchmark's history: `data.js`, or the same JSON from `external-data-json-path`."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has

_DEFAULT_SUITE = "Benchmark"
# The action takes less for better with all other tools, even for JMH's throughput. There the unit decides.
_HIGHER_IS_BETTER = {
    "customBiggerIsBetter": True,
    "customSmallerIsBetter": False,
    "benchmarkjs": True,
    "pytest": True,
}
_GOOGLE_AGGREGATES = ("_mean", "_stddev", "_cv", "_BigO", "_RMS")


class _Bench(BaseModel):
    name: str
    value: float | None = None
    unit: str = ""


class _Commit(BaseModel):
    id: str
    timestamp: str | None = None


class _Entry(BaseModel):
    commit: _Commit
    date: str = ""  # of the run, in Unix milliseconds
    tool: str = ""
    benches: list[_Bench]


class _History(BaseModel):
    entries: dict[str, list[_Entry]]


def recognises(document: Any) -> bool:
    suites = document["entries"] if has(document, "entries") else None
    if isinstance(suites, dict):
        return "lastUpdate" in document or any(has(entries, 0, "benches") for entries in suites.values())
    return has(document, "lastUpdate") and has(document, "repoUrl")


def read(document: Any) -> Iterator[Result]:
    for suite, entries in _History.model_validate(document).entries.items():
        # Whatever other suites there are, so that adding one renames no series.
        prefix = "" if suite == _DEFAULT_SUITE else f"{suite}: "
        for at, entry in enumerate(entries):
            for bench in entry.benches:
                name, unit = bench.name, bench.unit
                if entry.tool == "googlecpp":
                    if name.endswith(_GOOGLE_AGGREGATES):
                        continue
                    name = name.removesuffix("_median")
                elif entry.tool == "go":
                    unit = "".join(unit.split()[:1])  # the rest of the line follows: "ns/op 48 B/op"
                yield Result(
                    prefix + name,
                    [bench.value],
                    unit,
                    commit=entry.commit.id,
                    time=entry.date or entry.commit.timestamp or "",
                    higher_is_better=_HIGHER_IS_BETTER.get(entry.tool),
                    run=str(at),
                )
