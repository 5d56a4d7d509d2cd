"""Which tool wrote a JSON document."""

from collections.abc import Callable, Iterable
from typing import Any

from pydantic import ValidationError

from rumline_core.errors import InputError
from rumline_core.text import printable
from rumline_gate.formats import (
    browsertime,
    github_action,
    google_benchmark,
    hyperfine,
    prometheus,
    pytest_benchmark,
)
from rumline_gate.formats.result import Result

_READERS: dict[str, tuple[Callable[[Any], bool], Callable[[Any], Iterable[Result]]]] = {
    "github-action-benchmark": (github_action.recognises, github_action.read),
    "hyperfine": (hyperfine.recognises, hyperfine.read),
    "pytest-benchmark": (pytest_benchmark.recognises, pytest_benchmark.read),
    "Google Benchmark": (google_benchmark.recognises, google_benchmark.read),
    "browsertime": (browsertime.recognises, browsertime.read),
    "Prometheus": (prometheus.recognises, prometheus.read),
}


def read_results(document: Any, source: str) -> list[Result] | None:
    """None if no tool that has a reader wrote the document."""
    for tool, (recognises, read) in _READERS.items():
        if recognises(document):
            try:
                return list(read(document))
            except ValidationError as error:
                fault = error.errors()[0]
                place = printable(".".join(map(str, fault["loc"])))
                raise InputError(
                    f"{source} is not as {tool} writes it, at {place}: {fault['msg']}; "
                    "if it is from a newer version, upgrade Rumline"
                ) from None
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
    return None
