"""`browsertime.json`: a list of pages, each with its iterations."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from rumline_core.errors import InputError
from rumline_gate.formats.pages import page_name
from rumline_gate.formats.result import Result
from rumline_gate.formats.shapes import has


def _at(*path: str) -> Any:
    return Field(None, validation_alias=AliasPath(*path))


class _Timings(BaseModel):
    """What every browser gives."""

    loadtime: float | None = _at("timings", "pageTimings", "pageLoadTime")
    ttfb: float | None = _at("timings", "pageTimings", "backEndTime")
    fcp: float | None = _at("timings", "paintTiming", "first-contentful-paint")
    lcp: float | None = _at("timings", "largestContentfulPaint", "startTime")


class _Vitals(BaseModel):
    fcp: float | None = _at("firstContentfulPaint")
    lcp: float | None = _at("largestContentfulPaint")
    tbt: float | None = _at("totalBlockingTime")
    cls: float | None = _at("cumulativeLayoutShift")


class _Video(BaseModel):
    si: float | None = _at("SpeedIndex")


class _Page(BaseModel):
    url: str | None = _at("info", "url")
    alias: str | None = _at("info", "alias")
    timestamp: str | None = _at("info", "timestamp")
    browser: str | None = _at("info", "browser", "name")
    failed: bool | None = _at("markedAsFailure")
    timings: list[_Timings] = Field([], validation_alias="browserScripts")
    vitals: list[_Vitals] = Field([], validation_alias="googleWebVitals")
    videos: list[_Video] = Field([], validation_alias="visualMetrics")


_PAGES = TypeAdapter(list[_Page])


def recognises(document: Any) -> bool:
    # A run whose browser did not start has only the mark.
    marks = [["browserScripts"], ["markedAsFailure"], ["info", "browsertime", "version"]]
    return any(has(page, *mark) for page in _listed(document)[:1] for mark in marks)


def read(document: Any) -> Iterator[Result]:
    for page in _PAGES.validate_python(_listed(document)):
        if not page.url:
            continue
        metrics: dict[str, list[float | None]] = {}
        # Where a metric stands twice, browsertime's own web vital wins.
        for iterations in (page.timings, page.vitals, page.videos):
            fields = [each.model_dump() for each in iterations]
            for metric in fields[0] if fields else ():
                if any(each[metric] is not None for each in fields):
                    metrics[metric] = [None if page.failed else each[metric] for each in fields]
        if not metrics and not page.failed:
            raise InputError("it holds no timings where browsertime 26 puts them; upgrade Rumline")
        for metric, values in metrics.items():
            yield Result(
                page.alias or page_name(page.url),
                values,
                "" if metric == "cls" else "ms",
                metric,
                time=page.timestamp or "",
                platform=page.browser or "",
                higher_is_better=False,
            )


def _listed(document: Any) -> list[Any]:
    """One page may have been cut out of the list."""
    return document if isinstance(document, list) else [document]
