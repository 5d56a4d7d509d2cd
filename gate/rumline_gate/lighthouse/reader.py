"""Reading Lighthouse's JSON reports: versions 6 to 13, PageSpeed's wrapper, and gzip."""

import gzip
import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import printable, quoted
from rumline_gate.lighthouse.scoring import OLDEST_MAJOR, Curve, Scoring, control_points

# Reports with screenshots reach about 20 MB.
_MAX_BYTES = 256 << 20
_SUFFIXES = (".json", ".json.gz")
# What Lighthouse's --save-assets writes beside a report; large, and never a report.
_ASSETS = (".trace.json", ".devtoolslog.json", ".trace.json.gz", ".devtoolslog.json.gz")
_LARGEST_VALUE = 1e12


class NotAReportError(InputError):
    """Sound JSON of another kind, such as Lighthouse CI's manifest."""


class FailedRunError(NotMeasuredError):
    """A run that gave no performance score. `name` is its report's, if it left one.

    `url` and `fetch_time` are given where the page itself failed to load or to paint.
    """

    def __init__(self, cause: str, name: str = "", url: str = "", fetch_time: str = "") -> None:
        super().__init__(f"{name}: {cause}" if name else cause)
        self.cause, self.url, self.fetch_time = cause, url, fetch_time


@dataclass(frozen=True)
class Run:
    """One report. `values` is by audit id, in milliseconds but for CLS; `score` is Lighthouse's, 0 to 100."""

    path: Path
    url: str
    fetch_time: str
    version: str
    form_factor: str
    throttling: str | None
    benchmark_index: float | None
    scoring: Scoring
    values: Mapping[str, float]
    score: float
    warnings: tuple[str, ...] = ()  # Lighthouse's own
    final_url: str = ""  # after redirects

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for copies of one run. Lighthouse CI keeps each run twice, spelled differently."""
        return self.url, self.fetch_time or self.path, *self.values.values()

    @property
    def row(self) -> list[float]:
        """The values in the order of the scoring's curves."""
        return [self.values[curve.metric] for curve in self.scoring.curves]


@dataclass(frozen=True)
class Reports:
    """Runs in the order in which they were made, and a warning for each report that was skipped."""

    runs: tuple[Run, ...]
    warnings: tuple[str, ...]
    failed_share: float


def without_copies(runs: Sequence[Run], warnings: list[str]) -> list[Run]:
    distinct = {run.identity: run for run in reversed(runs)}
    if copies := len(runs) - len(distinct):
        warnings.append(f"{copies} of the {len(runs)} reports are copies of another, and count once")
    return [run for run in runs if distinct[run.identity] is run]


def read_runs(paths: Iterable[Path]) -> Reports:
    """Every report in these files and folders. Failed runs, and a folder's other JSON files, are skipped."""
    runs: list[Run] = []
    warnings: list[str] = []
    seen: set[Path] = set()
    for path in paths:
        in_folder = path.is_dir()
        reports = 0
        for file in report_files(path) if in_folder else [path]:
            try:
                if file.resolve() not in seen:
                    runs.append(read_run(file))
            except NotAReportError:
                if in_folder:
                    continue
                raise
            except FailedRunError as error:
                warnings.append(f"skipped {error}")
            seen.add(file.resolve())
            reports += 1
        if not reports:
            raise InputError(
                f"{quoted(path, 200)} holds no Lighthouse report (.json or .json.gz); "
                "make them with `lighthouse --output=json`"
            )
    failed = len(warnings)
    runs = without_copies(sorted(runs, key=lambda run: run.fetch_time), warnings)
    return Reports(tuple(runs), tuple(warnings), failed / (failed + len(runs) or 1))


def report_files(folder: Path) -> Iterator[Path]:
    """The files directly in a folder that may be reports."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {quoted(folder, 200)}: {error.strerror}") from None
    for entry in entries:
        name = entry.name.lower()
        if name.endswith(_SUFFIXES) and not name.endswith(_ASSETS) and name[0] != "." and entry.is_file():
            yield entry


def read_run(path: Path) -> Run:
    name = quoted(path, 200)
    report = _load(path, name)
    if isinstance(report, dict):
        if "lighthouseResult" not in report and "code" in _table(report.get("error")):
            cause = quoted(report["error"].get("message", report["error"]["code"]), 200)
            raise FailedRunError(f"PageSpeed answered with an error: {cause}", name)
        report = report.get("lighthouseResult", report.get("lhr", report))
    if not isinstance(report, dict) or "lighthouseVersion" not in report:
        raise NotAReportError(f"{name} is not a Lighthouse report: it has no lighthouseVersion")
    try:
        return _run(path, name, report)
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        lack = f"it has no {error}" if isinstance(error, KeyError) else "a field has the wrong type"
        raise InputError(f"{name} is a damaged Lighthouse report: {lack}") from None


def _load(path: Path, name: str) -> Any:
    try:
        with path.open("rb") as file:
            zipped = file.peek(2)[:2] == b"\x1f\x8b"
            data = (gzip.GzipFile(fileobj=file) if zipped else file).read(_MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or cut-off gzip file") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} holds more than {_MAX_BYTES >> 20} MiB, too much for a Lighthouse report")
    if not data.strip():
        raise InputError(f"{name} is empty")
    if data.lstrip()[:1] == b"<":
        raise InputError(f"{name} is HTML; make the report with `lighthouse --output=json`")
    try:
        # PowerShell's `>` writes UTF-16. No figure depends on text, so a stray byte in it does no harm.
        return json.loads(data.decode(json.detect_encoding(data), errors="replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {printable(str(error))}") from None


def _run(path: Path, name: str, report: dict[str, Any]) -> Run:
    version = report["lighthouseVersion"]
    match = re.match(r"([0-9]{1,4})\.([0-9]{1,4})", version)
    if not match:
        raise InputError(f"{name} has the Lighthouse version {quoted(version)}, which is not a version")
    major, minor = int(match[1]), int(match[2])
    if major < OLDEST_MAJOR:
        raise InputError(
            f"{name} is from Lighthouse version {major} ({quoted(version)}), which scores other metrics; "
            f"version {OLDEST_MAJOR} or later is needed"
        )
    url = printable(str(report.get("requestedUrl") or report.get("finalUrl") or ""))
    fetch_time = printable(str(report.get("fetchTime") or ""))
    failure = _table(report.get("runtimeError"))
    if failure.get("code", "NO_ERROR") != "NO_ERROR":
        cause = printable(f"{failure['code']}: {failure.get('message', '')}"[:300])
        raise FailedRunError(f"the run failed with {cause}", name, url, fetch_time)
    if report.get("gatherMode", "navigation") != "navigation":
        raise FailedRunError(f"it is a {quoted(report['gatherMode'])} report, not one of a page load", name)
    performance = report["categories"].get("performance")
    if performance is None:
        raise FailedRunError("the run left out the performance category", name)

    settings = report["configSettings"]
    form_factor = _form_factor(name, report)
    weights = {
        ref["id"]: ref["weight"] for ref in performance["auditRefs"] if 0 < ref.get("weight", 0) < math.inf
    }
    values, curves = {}, []
    for metric, weight in sorted(weights.items()):
        audit = report["audits"][metric]
        value = _number(audit.get("numericValue"))
        if value is None or value < 0:
            cause = f" ({quoted(audit['errorMessage'], 200)})" if audit.get("errorMessage") else ""
            raise FailedRunError(
                f"the run has no usable value for {quoted(metric)}{cause}", name, url, fetch_time
            )
        options = _table(audit.get("scoringOptions"))
        known = control_points(metric, major, form_factor) or (None, None)
        p10, median = map(_number, (options.get("p10"), options.get("median")) if options else known)
        if p10 is None or median is None or not 0 < p10 < median:
            raise InputError(f"{name}: no curve is known for {quoted(metric)} in version {quoted(version)}")
        values[metric] = value
        curves.append(Curve(metric, round(weight / sum(weights.values()), 12), p10, median))
    score = _number(performance.get("score"))
    if not curves or score is None:
        raise FailedRunError("the run has no performance score", name)
    throttling = settings.get("throttlingMethod")
    return Run(
        path=path,
        url=url,
        fetch_time=fetch_time,
        version=printable(version),
        form_factor=form_factor,
        throttling=printable(throttling) if throttling else None,
        benchmark_index=_number(_table(report.get("environment")).get("benchmarkIndex")),
        scoring=Scoring(tuple(curves), rounds_down=(major, minor) >= (9, 3)),
        values=values,
        score=round(100 * score, 6),
        warnings=tuple(printable(str(text)[:400]) for text in report.get("runWarnings") or ()),
        final_url=printable(
            str(
                report.get("mainDocumentUrl")
                or report.get("finalUrl")
                or report.get("finalDisplayedUrl")
                or ""
            )
        ),
    )


def _form_factor(name: str, report: dict[str, Any]) -> str:
    settings = report["configSettings"]
    named = settings.get("formFactor") or settings.get("emulatedFormFactor")
    if named in ("mobile", "desktop"):
        return str(named)
    if named != "none":
        raise InputError(f"{name}: the form factor must be mobile or desktop, not {quoted(named)}")
    # Version 6 without emulation scored by the device that it ran on.
    agent = _table(report.get("environment")).get("hostUserAgent", "")
    return "mobile" if "Android" in agent or "Mobile" in agent else "desktop"


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) <= _LARGEST_VALUE and math.isfinite(value) else None
