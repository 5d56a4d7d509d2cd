"""One run of the gate, from the user's request to a pair record. Nothing outlives it."""

import os
import platform
import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rumline_core import VERSION
from rumline_core.chromium import find_chromium, launch_chromium
from rumline_core.clock import format_time, now_ms
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import printable, quoted
from rumline_gate.pairs.config import GateConfig, fingerprint_of
from rumline_gate.pairs.measuring.commands import Command, CommandSampler
from rumline_gate.pairs.measuring.harness import BROWSER, COMMAND, REVISIONS, Sampler
from rumline_gate.pairs.measuring.interruption import Interruption, deferred_signals
from rumline_gate.pairs.measuring.pairing import Pairing
from rumline_gate.pairs.measuring.redaction import Redaction
from rumline_gate.pairs.measuring.releases import latest_release, merge_base
from rumline_gate.pairs.measuring.servers import free_port
from rumline_gate.pairs.measuring.sides import Builder, BuildSource, find_source
from rumline_gate.pairs.record import (
    Harness,
    Machine,
    PairRecord,
    RecordedBuild,
    RecordedProblem,
    RecordedRule,
    Refusal,
    SideName,
)

INTERRUPTED = "interrupted"
_KEPT_CHARACTERS = 500  # at each end of a reason, which may quote a command's output

Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class RunRequest:
    config: GateConfig
    project: Path  # the folder of the settings file, where builds run
    base: str | None = None
    head: str | None = None
    merge_base: str | None = None  # a branch, in place of `base`
    site_flags: Collection[str] = ()  # those of build, serve and dir that were given as flags
    commands: Mapping[SideName, str] | None = None
    printed: bool = False
    commit: str | None = None  # the head's, for when git cannot tell
    seed: int | None = None
    chromium: Path | None = None
    snippets: Mapping[str, bytes] = field(default_factory=dict)  # by file name


def run_gate(request: RunRequest, notify: Callable[[str], None], progress: Progress) -> PairRecord:
    """A run that breaks off still gives a record, which says why. Only bad usage raises."""
    run = _Run(request, notify)
    stopped, problem = "problem", None
    with deferred_signals() as interruption:
        try:
            with ExitStack() as stack:
                sampler = run.set_up(stack, interruption)
                with progress(request.config.protocol.max_pairs) as advance:
                    stopped = run.pairing.take(sampler, interruption, advance)
        except Refusal as refusal:
            problem = RecordedProblem(
                code=refusal.code, reason=printable(_shortened(run.redact(str(refusal))))
            )
        except (Exception, KeyboardInterrupt):
            # A signal to the whole job also ends Playwright's driver, and any call to it then fails.
            if not interruption.asked:
                raise
    if interruption.asked:
        problem = RecordedProblem(code=INTERRUPTED, reason="the run was interrupted")
    return run.record("problem" if problem else stopped, problem)


class _Run:
    def __init__(self, request: RunRequest, notify: Callable[[str], None]) -> None:
        self._request, self._notify = request, notify
        self._seed = secrets.randbits(32) if request.seed is None else request.seed
        self._sides: dict[SideName, RecordedBuild] = {
            "base": RecordedBuild(source=""),
            "head": RecordedBuild(source=""),
        }
        self._browser: str | None = None
        self.redact = Redaction()
        self.redact.add(os.environ.get(name, "") for name in request.config.secret_variables)
        scenarios = [""] if request.commands else [scenario.name for scenario in request.config.scenarios]
        self.pairing = Pairing(request.config, scenarios, self._seed)

    def set_up(self, stack: ExitStack, interruption: Interruption) -> Sampler:
        request = self._request
        head = self._source("head", request.head)
        base = self._base(head)
        # The flags would be for the checkout if there were one.
        prebuilt = {base.kind, head.kind} <= {"folder", "url"}
        serves_folders = prebuilt and "serve" in request.site_flags and "folder" in (base.kind, head.kind)
        for flag in request.site_flags if prebuilt else ():
            if not (flag == "serve" and serves_folders):
                self.pairing.warnings.append(f"--{flag} has no effect: neither side is a checkout or a ref.")
        builder = Builder(request.config, request.project, stack, interruption, self._notify, serves_folders)
        if request.commands:
            return self._commands(request.commands, base, head, builder)
        return self._browser_sampler(base, head, builder)

    def _browser_sampler(self, base: BuildSource, head: BuildSource, builder: Builder) -> Sampler:
        request = self._request
        if base.kind == head.kind == "checkout":
            raise InputError("--base and --head are both this checkout; to try the gate, give --base HEAD")
        if base.kind == "ref" and head.kind in ("ref", "checkout") and base.side.commit == head.side.commit:
            changes = " but for changes that are not committed" if head.side.dirty else ""
            self.pairing.warnings.append(f"The base and the head are the same commit{changes}.")
        if (base.kind == "url") != (head.kind == "url"):
            self.pairing.warnings.append(
                "Only one side is a URL, so their servers and networks are compared too."
            )

        _check_actions(request)
        try:
            find_chromium(request.chromium)  # before the builds, which take minutes
            addresses = {
                source.name: builder.address(source, builder.folder(source)) for source in (base, head)
            }
            builder.interruption.check()
            scripts = [one.script for one in request.config.actions if one.script]
            port = free_port() if any(not script.endswith(".py") for script in scripts) else 0
            arguments = [f"--remote-debugging-port={port}"] if port else []
            browser = builder.stack.enter_context(
                launch_chromium(request.chromium, arguments=arguments, handle_signals=False)
            )
        except Refusal:
            raise
        except NotMeasuredError as error:
            raise Refusal("no-browser", str(error)) from None
        # These need Playwright, which is an extra.
        from rumline_gate.pairs.browser.sampler import BrowserSampler
        from rumline_gate.pairs.browser.tab import TabOptions

        self._browser = f"Chromium {browser.version}"
        self._notify(f"measuring {head.side.source} against {base.side.source} in {self._browser}")
        run = TabOptions(
            request.config, request.project, request.snippets, builder.interruption, self.redact, port
        )
        return BrowserSampler(browser, addresses, run)

    def _base(self, head: BuildSource) -> BuildSource:
        request = self._request
        commit = head.side.commit if head.kind == "ref" and head.side.commit else "HEAD"
        if request.merge_base:
            base = self._source("base", f"git:{merge_base(request.project, request.merge_base, commit)}")
            label = printable(f"the merge base with {request.merge_base}")
            self._sides["base"] = base.side.model_copy(update={"source": label})
            return replace(base, given=label, side=self._sides["base"])
        if request.base is None and not request.commands:
            tag = latest_release(request.project, request.config.site.tags, commit)
            return self._source("base", f"git:{tag}")
        return self._source("base", request.base)

    def _source(self, name: SideName, given: str | None) -> BuildSource:
        source = find_source(name, given, self._request.project)
        side = source.side.model_copy(update={"source": printable(source.side.source)})
        if name == "head" and self._request.commit and (source.kind in ("url", "folder") or not side.commit):
            side = side.model_copy(update={"commit": self._request.commit})
        self._sides[name] = side
        return source

    def _commands(
        self, commands: Mapping[SideName, str], base: BuildSource, head: BuildSource, builder: Builder
    ) -> Sampler:
        site, runnable = self._request.config.site, dict[SideName, Command]()
        one_checkout = base.kind == head.kind == "checkout"
        one_command = commands["base"] == commands["head"] and "RUMLINE_GATE_SIDE" not in commands["base"]
        if one_checkout and one_command:
            self.pairing.warnings.append("Both sides run one command in this checkout; --base names another.")
        for source in (base, head):
            command = printable(self.redact(commands[source.name]))
            label = (
                command if source.kind == "checkout" else f"{command} in {self._sides[source.name].source}"
            )
            self._sides[source.name] = self._sides[source.name].model_copy(update={"source": label})
            folder = runnable["base"].folder if one_checkout and source is head else builder.folder(source)
            has_site = source.kind == "url" or site.serve or site.dir
            address = builder.address(source, folder) if has_site else None
            runnable[source.name] = Command(commands[source.name], folder, address)
        return CommandSampler(
            runnable,
            self._request.printed,
            self._request.config.protocol.timeout_ms,
            builder.interruption,
        )

    def record(self, stopped: str, problem: RecordedProblem | None) -> PairRecord:
        request, config = self._request, self._request.config
        harness = COMMAND if request.commands else BROWSER
        return PairRecord(
            created=format_time(now_ms()),
            harness=Harness(name=harness, revision=REVISIONS[harness], rumline=VERSION),
            fingerprint=fingerprint_of([request.commands, request.printed])
            if request.commands
            else config.fingerprint(),
            conditions={} if request.commands else config.protocol.conditions(),
            rule=RecordedRule(tolerance=config.tolerance, max_pairs=config.protocol.max_pairs),
            seed=self._seed,
            order=self.pairing.order,
            base=self._sides["base"],
            head=self._sides["head"],
            browser=self._browser,
            machine=_machine(),
            stopped=stopped,
            problem=problem,
            warnings=[printable(self.redact(warning)) for warning in self.pairing.warnings],
            series=self.pairing.series,
            transfers=self.pairing.transfers(),
        )


def _shortened(reason: str) -> str:
    if len(reason) <= 2 * _KEPT_CHARACTERS:
        return reason
    return f"{reason[:_KEPT_CHARACTERS]} … {reason[-_KEPT_CHARACTERS:]}"


def _check_actions(request: RunRequest) -> None:
    """Before the builds. In CI a secret that the job may not see is an empty variable."""
    for name in request.config.secret_variables:
        if not os.environ.get(name):
            raise InputError(f"the settings need the variable {quoted(name)}, which is not set or is empty")
    for one in request.config.actions:
        if one.script and not (request.project / one.script).is_file():
            raise InputError(f"there is no script at {quoted(request.project / one.script, 200)}")


def _machine() -> Machine:
    processor = platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(errors="replace").splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Machine(system=f"{platform.system()} {platform.release()}", processor=processor, cores=cores)
