"""One run of the gate, from the user's request to a pair record. Nothing outlives it."""

import os
import platform
import secrets
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rumline_core import VERSION
from rumline_core.chromium import find_chromium, launch_chromium
from rumline_core.clock import format_time, now_ms
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import printable
from rumline_gate.pairs import git
from rumline_gate.pairs.commands import CommandSampler
from rumline_gate.pairs.config import GateConfig, fingerprint_of
from rumline_gate.pairs.harness import BROWSER, COMMAND, REVISIONS, Sampler
from rumline_gate.pairs.interruption import deferred_signals
from rumline_gate.pairs.pairing import Pairing
from rumline_gate.pairs.record import Harness, Machine, PairRecord, Problem, Refusal, Rule, Side, SideName
from rumline_gate.pairs.sides import Source, Workshop, find_source

INTERRUPTED = "interrupted"

Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class Request:
    config: GateConfig
    project: Path  # the folder of the settings file, where builds run
    base: str | None = None
    head: str | None = None
    commands: Mapping[SideName, str] | None = None
    printed: bool = False
    commit: str | None = None  # the head's, for when git cannot tell
    seed: int | None = None
    chromium: Path | None = None
    snippets: Mapping[str, bytes] = field(default_factory=dict)  # by file name


def run_gate(request: Request, notify: Callable[[str], None], progress: Progress) -> PairRecord:
    """A run that breaks off still gives a record, which says why. Only bad usage raises."""
    run = _Run(request, notify)
    stopped, problem = "problem", None
    with deferred_signals() as interruption:
        try:
            with ExitStack() as stack:
                sampler = run.set_up(Workshop(request.config, request.project, stack, interruption, notify))
                with progress(request.config.protocol.max_pairs) as advance:
                    stopped = run.pairing.take(sampler, interruption, advance)
        except Refusal as refusal:
            problem = Problem(code=refusal.code, reason=printable(str(refusal)))
        except (Exception, KeyboardInterrupt):
            # A signal to the whole job also ends Playwright's driver, and any call to it then fails.
            if not interruption.asked:
                raise
    if interruption.asked:
        problem = Problem(code=INTERRUPTED, reason="the run was interrupted")
    return run.record("problem" if problem else stopped, problem)


class _Run:
    def __init__(self, request: Request, notify: Callable[[str], None]) -> None:
        self._request, self._notify = request, notify
        self._seed = secrets.randbits(32) if request.seed is None else request.seed
        self._sides: dict[SideName, Side] = {"base": Side(source=""), "head": Side(source="")}
        self._browser: str | None = None
        scenarios = [""] if request.commands else [scenario.name for scenario in request.config.scenarios]
        self.pairing = Pairing(request.config, scenarios, self._seed)

    def set_up(self, workshop: Workshop) -> Sampler:
        request = self._request
        head = self._source("head", request.head)
        if request.commands:
            return self._commands(request.commands, self._source("base", request.base), head, workshop)
        given = request.base if request.base is not None else self._latest_release()
        base = self._source("base", given)
        if base.kind == head.kind == "checkout":
            raise InputError("--base and --head are both this checkout; to try the gate, give --base HEAD")
        if (base.kind, head.kind) in (
            ("ref", "ref"),
            ("ref", "checkout"),
        ) and base.side.commit == head.side.commit:
            changes = " but for changes that are not committed" if head.side.dirty else ""
            self.pairing.warnings.append(f"The base and the head are the same commit{changes}.")
        if (base.kind == "url") != (head.kind == "url"):
            self.pairing.warnings.append(
                "Only one side is a URL, so their servers and networks are compared too."
            )

        try:
            find_chromium(request.chromium)  # before the builds, which take minutes
            addresses = {source.name: workshop.address(source) for source in (base, head)}
            workshop.interruption.check()
            browser = workshop.stack.enter_context(launch_chromium(request.chromium, handle_signals=False))
        except Refusal:
            raise
        except NotMeasuredError as error:
            raise Refusal("no-browser", str(error)) from None
        from rumline_gate.pairs.browser import BrowserSampler  # needs Playwright, which is an extra

        self._browser = f"Chromium {browser.version}"
        self._notify(f"measuring {head.side.source} against {base.side.source} in {self._browser}")
        return BrowserSampler(browser, addresses, request.config, request.snippets, workshop.interruption)

    def _latest_release(self) -> str:
        return f"git:{git.latest_release(self._request.project, self._request.config.site.tags)}"

    def _source(self, name: SideName, given: str | None) -> Source:
        source = find_source(name, given, self._request.project)
        side = source.side.model_copy(update={"source": printable(source.side.source)})
        if name == "head" and self._request.commit and (source.kind in ("url", "folder") or not side.commit):
            side = side.model_copy(update={"commit": self._request.commit})
        self._sides[name] = side
        return source

    def _commands(
        self, commands: Mapping[SideName, str], base: Source, head: Source, workshop: Workshop
    ) -> Sampler:
        if "url" in (base.kind, head.kind):
            raise InputError("commands run in a folder or a git ref, so --base and --head cannot be URLs")
        folders: dict[SideName, Path] = {}
        for source in (base, head):
            command = printable(commands[source.name])
            label = (
                command if source.kind == "checkout" else f"{command} in {self._sides[source.name].source}"
            )
            self._sides[source.name] = self._sides[source.name].model_copy(update={"source": label})
            shared = source is head and base.kind == head.kind == "checkout"
            folders[source.name] = folders["base"] if shared else workshop.folder(source)
        return CommandSampler(
            {side: (commands[side], folders[side]) for side in commands},
            self._request.printed,
            self._request.config.protocol.timeout_ms,
            workshop.interruption,
        )

    def record(self, stopped: str, problem: Problem | None) -> PairRecord:
        request, config = self._request, self._request.config
        harness = COMMAND if request.commands else BROWSER
        return PairRecord(
            created=format_time(now_ms()),
            harness=Harness(name=harness, revision=REVISIONS[harness], rumline=VERSION),
            fingerprint=fingerprint_of([request.commands, request.printed])
            if request.commands
            else config.fingerprint(),
            conditions={} if request.commands else config.protocol.conditions(),
            rule=Rule(tolerance=config.tolerance, max_pairs=config.protocol.max_pairs),
            seed=self._seed,
            order=self.pairing.order,
            base=self._sides["base"],
            head=self._sides["head"],
            browser=self._browser,
            machine=_machine(),
            stopped=stopped,
            problem=problem,
            warnings=[printable(warning) for warning in self.pairing.warnings],
            series=self.pairing.series,
        )


def _machine() -> Machine:
    processor = platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(errors="replace").splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Machine(system=f"{platform.system()} {platform.release()}", processor=processor, cores=cores)
