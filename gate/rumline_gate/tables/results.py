"""Pair records and Lighthouse reports as rows: one for each value of a metric."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rumline_gate.lighthouse import scoring
from rumline_gate.lighthouse.reader import Run
from rumline_gate.tables.sheet import Sheet

if TYPE_CHECKING:
    from rumline_gate.pairs.record import PairRecord

LIGHTHOUSE_SCORE = "score"
_NAMES = ("commit", "timestamp", "page", "platform", "metric", "series", "value")
_METRICS = {
    scoring.FCP: "fcp",
    scoring.SPEED_INDEX: "si",
    scoring.LCP: "lcp",
    scoring.TTI: "tti",
    scoring.TBT: "tbt",
    scoring.CLS: "cls",
}


def builds_of(paths: Sequence[Path]) -> list[str]:
    """A build's name for each file: the first part of its path that not all of them share."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    common = os.path.commonpath([path.parent for path in whole])
    parts = [path.relative_to(common).parts for path in whole]
    names = [part[0] if len(part) > 1 else Path(part[0].removesuffix(".gz")).stem for part in parts]
    return [name.encode(errors="backslashreplace").decode() for name in names]


def sheet_from_runs(runs: Sequence[Run], notices: list[str]) -> Sheet:
    runs = sorted(runs, key=lambda run: run.fetch_time)
    several_devices = len({run.form_factor for run in runs}) > 1
    if len({(run.form_factor, run.scoring, run.throttling) for run in runs}) > 1 + several_devices:
        notices.append(
            "the Lighthouse reports differ in scoring or throttling, which moves figures by itself"
        )
    rows, files = [], []
    for run, build in zip(runs, builds_of([run.path for run in runs]), strict=True):
        page = _page(run.url)
        values = {_METRICS.get(audit, audit): value for audit, value in run.values.items()}
        for metric, value in {**values, LIGHTHOUSE_SCORE: run.score}.items():
            series = " ".join([page, run.form_factor, metric] if several_devices else [page, metric])
            rows.append((build, run.fetch_time, page, run.form_factor, metric, series, repr(value)))
            files.append(str(run.path))
    return Sheet("the Lighthouse reports", _NAMES, list(zip(*rows, strict=True)), files, "file")


def sheet_from_pair_records(records: Sequence[tuple[Path, "PairRecord"]]) -> Sheet:
    """The head's samples: the head is the build that a record was made for."""
    records = sorted(records, key=lambda entry: entry[1].created)
    rows, files = [], []
    for (path, record), name in zip(records, builds_of([path for path, _ in records]), strict=True):
        build = record.head.commit if record.head.commit and not record.head.dirty else name
        for series in record.series:
            for value in series.head:
                cell = "" if value is None else repr(value)
                rows.append(
                    (build, record.created, series.scenario or "page", series.metric, series.key, cell)
                )
                files.append(str(path))
    names = [name for name in _NAMES if name != "platform"]
    return Sheet("the pair records", names, list(zip(*rows, strict=True)), files, "file")


def _page(url: str) -> str:
    """A test server's port differs from run to run."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts._replace(netloc="localhost").geturl() if local else url
