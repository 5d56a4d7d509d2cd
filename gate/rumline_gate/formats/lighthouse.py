"""Lighthouse's reports: the metrics that the score weighs, and the score."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path

from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.formats.pages import page_name
from rumline_gate.formats.result import Result
from rumline_gate.lighthouse import scoring
from rumline_gate.lighthouse.reader import FailedRunError, NotAReportError, Run, read_run, without_copies

SCORE = "score"
_VERSION = re.compile(r'"lighthouseVersion"\s*:\s*"([0-9]{1,4})')
_METRICS = {
    scoring.FCP: "fcp",
    scoring.SPEED_INDEX: "si",
    scoring.LCP: "lcp",
    scoring.TTI: "tti",
    scoring.TBT: "tbt",
    scoring.CLS: "cls",
}


def read_report(path: Path, text: str, source: str) -> Run | None:
    """None if it is no report. A report that has no usable score raises NotMeasuredError."""
    version = _VERSION.search(text)
    if not version:
        return None
    if not path.is_file():
        raise InputError(f"{source} is a Lighthouse report; save it and name the file or its folder")
    if int(version[1]) < scoring.OLDEST_MAJOR:
        raise NotMeasuredError(
            f"{source}: it is from Lighthouse {version[1]}, and {scoring.OLDEST_MAJOR} or later is needed"
        )
    try:
        return read_run(path)
    except NotAReportError:
        return None


def refuse_other_shapes(text: str, source: str) -> None:
    """For a file that `read_report` did not take."""
    if _VERSION.search(text) and '"auditRefs"' in text:
        raise InputError(
            f"{source} holds Lighthouse's results in a form that this Rumline does not read, such as a "
            "user flow or a list of reports; give it a file for each page load"
        )


def results_of(
    runs: Sequence[Run], failures: Mapping[Path, FailedRunError], notices: list[str]
) -> dict[Path, list[Result]]:
    runs = without_copies(runs, notices)
    several_devices = len({run.form_factor for run in runs}) > 1
    if len({(run.form_factor, run.scoring, run.throttling) for run in runs}) > 1 + several_devices:
        notices.append(
            "the Lighthouse reports differ in scoring or throttling, which moves figures by itself"
        )
    # A load that timed out has empty values, so that its build is no better for it.
    examples = {page_name(run.url): run for run in runs}
    failed = [
        replace(
            example,
            path=path,
            fetch_time=error.fetch_time,
            values=dict.fromkeys(example.values, nan),
            score=nan,
        )
        for path, error in failures.items()
        if (example := examples.get(page_name(error.url))) and error.fetch_time and not several_devices
    ]
    ordered = sorted([*runs, *failed], key=lambda run: run.fetch_time)
    return {run.path: _results(run, several_devices) for run in ordered}


def _results(run: Run, several_devices: bool) -> list[Result]:
    page = page_name(run.url)
    values = {_METRICS.get(audit, audit): value for audit, value in run.values.items()} | {SCORE: run.score}
    return [
        Result(
            page,
            [value],
            "" if metric in (SCORE, "cls") else "ms",
            metric,
            series=" ".join([page, run.form_factor, metric] if several_devices else [page, metric]),
            time=run.fetch_time,
            platform=run.form_factor,
            higher_is_better=metric == SCORE,
            run=None,
        )
        for metric, value in values.items()
    ]
