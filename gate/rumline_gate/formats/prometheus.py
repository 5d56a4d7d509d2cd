"""The answer of Prometheus's `/api/v1/query_range`."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has

# By Prometheus's naming rules a name ends with its unit. A query that computes something drops the name.
_UNITS = ("seconds", "milliseconds", "bytes")


class _Series(BaseModel):
    metric: dict[str, str] = {}
    values: list[tuple[str, float]]  # Unix time in seconds, and the value


class _Data(BaseModel):
    result: list[_Series]


class _Answer(BaseModel):
    data: _Data


def recognises(document: Any) -> bool:
    return has(document, "data", "resultType") or (has(document, "status") and has(document, "errorType"))


def read(document: Any) -> Iterator[Result]:
    if "errorType" in document:
        raise InputError(f"the Prometheus query failed: {quoted(document.get('error'), 200)}")
    if document["data"]["resultType"] != "matrix":
        raise InputError("this answer of Prometheus is for one moment; ask /api/v1/query_range")
    if has(document, "data", "result", 0, "histograms"):
        raise InputError("these are native histograms; ask for one figure, such as a histogram_quantile")
    for series in _Answer.model_validate(document).data.result:
        metric = series.metric.pop("__name__", "")
        labels = ",".join(
            f"{label}={json.dumps(value, ensure_ascii=False)}"
            for label, value in sorted(series.metric.items())
        )
        name = f"{metric}{{{labels}}}" if labels else metric or "value"
        unit = next((unit for unit in _UNITS if metric.endswith(f"_{unit}")), "")
        for time, value in series.values:
            yield Result(name, [value], unit, commit="", time=time, run=time)
