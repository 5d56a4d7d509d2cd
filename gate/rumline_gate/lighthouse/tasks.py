"""What the Lighthouse commands do: read or gather runs, and judge them."""

import os
import re
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

from rumline_core.errors import ExitCode, InputError, NotMeasuredError
from rumline_core.reports.model import Report
from rumline_core.text import quoted
from rumline_core.verdicts import EXIT_CODES
from rumline_gate.lighthouse.comparison import LabelledRuns, Rule, compare_pages, worst_first
from rumline_gate.lighthouse.documents import Document, comparison_document, run_document, score_document
from rumline_gate.lighthouse.estimate import estimate
from rumline_gate.lighthouse.gathering import Gathering, RunPlan
from rumline_gate.lighthouse.likeness import doubts, pooling_doubts, require_one_scoring
from rumline_gate.lighthouse.pages import by_page, select_page
from rumline_gate.lighthouse.reader import Reports, read_runs
from rumline_gate.lighthouse.report import comparison_report, score_report
from rumline_gate.lighthouse.runner import Lighthouse

_CORES_A_WORKER = 2


@dataclass(frozen=True)
class TaskOutput:
    document: Document
    report: Report
    exit_code: ExitCode = ExitCode.OK

    @property
    def headline_to_push(self) -> str:
        """A query string may hold a secret, which the server must not store."""
        return re.sub(r"\?\S*[^\s;,]", "", self.report.headline.text)


def score_reports(paths: Sequence[Path], page: str | None, confidence: float) -> TaskOutput:
    reports = _read(paths, page)
    if not reports.runs:
        raise NotMeasuredError(f"no run gave a score: {'; '.join(reports.warnings[:3])}")
    require_one_scoring(reports.runs)
    groups = {page: runs for page, (runs,) in by_page(reports.runs).items()}
    warnings = [*reports.warnings, *pooling_doubts(groups.values()), *doubts(reports.runs)]
    found = {page: estimate(runs, confidence) for page, runs in groups.items()}
    return TaskOutput(score_document(found, warnings), score_report(found, warnings))


def compare_reports(base: Path, head: Path, page: str | None, rule: Rule) -> TaskOutput:
    before, after = _read([base], page), _read([head], page)
    found, notes = compare_pages(
        LabelledRuns(_label(base), before.runs, before.failed_share),
        LabelledRuns(_label(head), after.runs, after.failed_share),
        rule,
    )
    warnings = [*before.warnings, *after.warnings, *notes, *doubts(before.runs, after.runs)]
    pages = found[0].rule.pages
    report = comparison_report(
        found, warnings, f"The upper bounds allow for {pages} pages." if pages > 1 else ""
    )
    found = worst_first(found)
    return TaskOutput(comparison_document(found, warnings), report, EXIT_CODES[found[0].verdict])


def run_and_compare(
    plan: RunPlan, tool: Lighthouse, save: Path | None, notify: Callable[[str], None]
) -> TaskOutput:
    crowding = []
    if plan.workers > max(1, (cores := os.cpu_count() or 1) // _CORES_A_WORKER):
        crowding.append(f"{plan.workers} workers on {cores} cores slow each other, which lowers every score")
        notify(crowding[0])
    with _folder(save) as folder, _interrupted_by_termination():
        notify(
            f"running Lighthouse {plan.min_runs} to {plan.max_runs} times on each of {len(plan.urls)} URLs"
        )
        gathered = Gathering(plan, tool.measure, folder, notify).run()
    sides = [(c.base.runs, c.head.runs) for c in gathered.comparisons if c.base and c.head]
    warnings = [
        *crowding,
        *gathered.warnings,
        *dict.fromkeys(text for pair in sides for text in doubts(*pair)),
    ]
    note = f"Seed {plan.seed}."
    if plan.rule.questions > 1:
        note += f" The intervals allow for {plan.rule.questions} looks at the result."
    report = comparison_report(gathered.comparisons, warnings, note)
    return TaskOutput(
        run_document(plan, gathered, warnings),
        report,
        EXIT_CODES[worst_first(gathered.comparisons)[0].verdict],
    )


def split_words(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The URLs, and the flags for Lighthouse that follow them."""
    urls = list(takewhile(lambda word: not word.startswith("-"), words))
    for url in urls:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isprintable():
            raise InputError(f"{quoted(url, 200)} is not an http or https URL")
        if parts.password:
            raise InputError("a password in a URL would end up in the reports; use `-- --extra-headers FILE`")
    if len(urls) < 2:
        raise InputError("give two or more URLs: the base, then each one to compare with it")
    return urls, list(words[len(urls) :])


def _read(paths: Sequence[Path], page: str | None) -> Reports:
    reports = read_runs(paths)
    return replace(reports, runs=select_page(reports.runs, page))


def _label(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def _folder(save: Path | None) -> Iterator[Path]:
    if save is None:
        with tempfile.TemporaryDirectory(prefix="rumline-lighthouse-") as folder:
            yield Path(folder)
        return
    try:
        save.mkdir(parents=True, exist_ok=True)
        if any(save.iterdir()):
            raise InputError(f"--save {save} is not empty; older reports would mix with the new ones")
    except OSError as error:
        raise InputError(f"--save {save} cannot be used as a folder: {error.strerror}") from None
    yield save


@contextmanager
def _interrupted_by_termination() -> Iterator[None]:
    """A cancelled CI job must close its browsers as Ctrl-C does. An ignored signal stays ignored."""
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
