"""Gathering runs of several URLs in random interleaved order, until each is clear against the first."""

import random
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic

from rumline_gate.lighthouse.comparison import Comparison, LabelledRuns, Rule, compare
from rumline_gate.lighthouse.reader import FailedRunError, Run

Measure = Callable[[str, Path, threading.Event], Run]

MAX_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class RunPlan:
    urls: Sequence[str]  # the first is the base
    tolerance_points: float
    confidence: float
    min_runs: int
    max_runs: int
    seed: int
    workers: int = 1
    budget_s: float | None = None

    @property
    def schedule(self) -> list[int]:
        """The numbers of runs at which the sides are tested: few, since each test widens the interval."""
        schedule, runs = [], self.min_runs
        while runs * 1.25 <= self.max_runs:
            schedule.append(runs)
            runs = (3 * runs + 1) // 2
        first = [] if schedule or self.min_runs >= self.max_runs else [self.min_runs]
        return [*first, *schedule, self.max_runs]

    @property
    def rule(self) -> Rule:
        return Rule(self.tolerance_points, self.confidence, len(self.schedule) * (len(self.urls) - 1))


@dataclass(frozen=True)
class Gathered:
    comparisons: Sequence[Comparison]
    order: Sequence[int]  # the index of each run's URL, as the runs were started
    warnings: Sequence[str]


@dataclass
class _Page:
    index: int
    url: str
    folder: Path
    runs: list[Run] = field(default_factory=list)
    started: int = 0
    failures_in_a_row: int = 0
    last_failure: str = ""

    @property
    def labelled_runs(self) -> LabelledRuns:
        return LabelledRuns(self.url, self.runs, 1 - len(self.runs) / self.started)

    @property
    def broken(self) -> bool:
        return self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW


class Gathering:
    """The reports of the first URL go to `folder`/1, and so on. `tell` takes a line of progress."""

    def __init__(self, plan: RunPlan, measure: Measure, folder: Path, tell: Callable[[str], None]) -> None:
        self._plan, self._measure, self._tell = plan, measure, tell
        self._pages = [_Page(index, url, folder / str(index + 1)) for index, url in enumerate(plan.urls)]
        self._random = random.Random(plan.seed)
        self._deadline_s = monotonic() + (plan.budget_s or float("inf"))
        self._cancelled = threading.Event()
        self._order: list[int] = []
        self._warnings: list[str] = []

    def run(self) -> Gathered:
        base, *undecided = self._pages
        results: dict[int, Comparison] = {}
        for page in self._pages:
            page.folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(self._plan.workers) as pool:
            try:
                for runs_due in self._plan.schedule:
                    self._fill(pool, [base, *undecided], runs_due)
                    results |= {
                        head.index: replace(self._compare(base, head), page=head.url) for head in undecided
                    }
                    undecided = [head for head in undecided if results[head.index].verdict == "inconclusive"]
                    if not undecided:
                        break
                    if self._out_of_time():
                        self._warn("the time budget ran out before the answer was clear")
                        break
            finally:
                # After Ctrl-C or a refusal, this ends the runs under way, for which the pool waits.
                self._cancelled.set()
        return Gathered(list(results.values()), self._order, self._warnings)

    def _fill(self, pool: ThreadPoolExecutor, pages: Sequence[_Page], runs: int) -> None:
        running: dict[Future[Run], _Page] = {}
        while True:
            while len(running) < self._plan.workers and (page := self._next(pages, running, runs)):
                page.started += 1
                self._order.append(page.index)
                report = page.folder / f"run-{page.started:03d}.json"
                running[pool.submit(self._measure, page.url, report, self._cancelled)] = page
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._record(running.pop(future), future)

    def _next(self, pages: Sequence[_Page], running: dict[Future[Run], _Page], runs: int) -> _Page | None:
        """Any of the pages with the fewest runs, so that the machine's drift reaches all alike."""
        alive = [page for page in pages if not page.broken]
        if self._out_of_time() or pages[0].broken or len(alive) < 2:
            return None
        counts = [len(page.runs) + sum(other is page for other in running.values()) for page in alive]
        behind = [page for page, count in zip(alive, counts, strict=True) if count == min(counts) < runs]
        return self._random.choice(behind) if behind else None

    def _record(self, page: _Page, future: Future[Run]) -> None:
        try:
            run = future.result()
        except FailedRunError as error:
            page.failures_in_a_row += 1
            page.last_failure = error.cause
            self._warn(f"skipped a run of {page.url}: {error.cause}")
        else:
            page.failures_in_a_row = 0
            page.runs.append(run)
            self._tell(f"run {len(page.runs)} of {page.url} scored {run.score:g}")

    def _compare(self, base: _Page, head: _Page) -> Comparison:
        plan = self._plan
        broken = next((page for page in (base, head) if page.broken), None)
        if broken:
            reason = f"{broken.url} failed {broken.failures_in_a_row} times in a row: {broken.last_failure}"
        elif not base.runs or not head.runs:
            reason = "the time budget ran out before each side had a run"
        else:
            result = compare(base.labelled_runs, head.labelled_runs, plan.rule)
            if min(len(base.runs), len(head.runs)) >= plan.schedule[0]:
                return result
            reason = f"the time budget ran out before each side had {plan.schedule[0]} runs"
            return replace(result, verdict="inconclusive", reason=reason)
        return Comparison(base.url, head.url, plan.rule, "not-measured", reason)

    def _out_of_time(self) -> bool:
        return monotonic() >= self._deadline_s

    def _warn(self, warning: str) -> None:
        self._warnings.append(warning)
        self._tell(warning)
