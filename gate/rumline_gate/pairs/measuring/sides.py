"""From `--base` and `--head` to something that can be measured: an address, or a built checkout."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.pairs.config import GateConfig
from rumline_gate.pairs.measuring import git
from rumline_gate.pairs.measuring.base_path import find_base_path
from rumline_gate.pairs.measuring.interruption import Interruption
from rumline_gate.pairs.measuring.servers import serving_by_command, serving_files
from rumline_gate.pairs.measuring.shell import running
from rumline_gate.pairs.record import RecordedBuild, Refusal, SideName

CHECKOUT = "this checkout"


@dataclass(frozen=True)
class BuildSource:
    name: SideName
    kind: Literal["url", "folder", "ref", "checkout"]
    given: str
    side: RecordedBuild  # as it is recorded

    @property
    def variables(self) -> dict[str, str]:
        return {"RUMLINE_GATE_SIDE": self.name}


def find_source(name: SideName, given: str | None, project: Path) -> BuildSource:
    """None is the project's own checkout, with any changes that are not committed."""
    if given is not None and given.lower().startswith(("http://", "https://")):
        # Nothing says what a URL serves. The head is taken to be deployed from this checkout.
        commit = git.commit_of(project) if name == "head" else None
        return BuildSource(
            name, "url", given, RecordedBuild(source=_without_secrets(name, given), commit=commit)
        )
    if given is not None and not given.strip():
        raise InputError(f"--{name} is empty")
    is_folder = given is not None and not given.startswith("git:") and os.path.isdir(given)  # noqa: PTH112
    ref = given.removeprefix("git:") if given else None
    commit = git.commit_of(project, ref) if ref else None
    if is_folder and commit:
        raise InputError(
            f"--{name} {quoted(given)} is both a folder and a git ref; write ./{given} or git:{given}"
        )
    if given is None or (is_folder and Path(given).samefile(project)):
        side = RecordedBuild(source=CHECKOUT, commit=git.commit_of(project), dirty=git.is_dirty(project))
        return BuildSource(name, "checkout", CHECKOUT, side)
    if is_folder:
        commit = (git.commit_of(Path(given)) or git.commit_of(project)) if name == "head" else None
        return BuildSource(name, "folder", given, RecordedBuild(source=given, commit=commit))
    if not ref or not commit:
        unknown = f"--{name} {quoted(given, 200)} is not an http(s) URL"
        if fault := git.fault(project):
            raise InputError(f"{unknown} or a folder, and git cannot read refs here: {fault}")
        raise InputError(f"{unknown}, a folder, or a git ref of this repository; {git.how_to_fetch(project)}")
    return BuildSource(name, "ref", ref, RecordedBuild(source=ref, commit=commit))


def _without_secrets(name: str, url: str) -> str:
    """Records and reports are published, and a preview's address often carries a token."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0:
            raise ValueError("it has no host")
    except ValueError as error:
        raise InputError(f"--{name} is not a valid URL: {error}") from None
    query = "…" if parts.query else ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query, fragment="").geturl()


@dataclass(frozen=True)
class Builder:
    """Checks out, builds and serves. Closing `stack` takes all of it down."""

    config: GateConfig
    project: Path
    stack: ExitStack
    interruption: Interruption
    notify: Callable[[str], None]
    serves_folders: bool = False  # by site.serve, which is otherwise for checkouts only

    def folder(self, source: BuildSource) -> Path:
        """The side's files, built if they are a checkout."""
        if source.kind in ("folder", "url"):
            return Path(source.given) if source.kind == "folder" else self.project
        folder = self.project
        if source.kind == "ref" and source.side.commit:
            folder = self.stack.enter_context(git.worktree(self.project, source.side.commit))
        self.interruption.check()
        site = self.config.site
        if site.build:
            self.notify(f"building the {source.name} ({source.given})")
            with running(site.build, folder, source.variables) as job:
                if fault := job.finish(site.build_timeout_ms, self.interruption):
                    raise Refusal("build-failed", f"the build of the {source.name} {fault}")
        return folder

    def address(self, source: BuildSource, folder: Path) -> str:
        if source.kind == "url":
            return source.given
        site = self.config.site
        if site.serve and (source.kind != "folder" or self.serves_folders):
            timeout_ms = self.config.protocol.timeout_ms
            root = self.stack.enter_context(
                serving_by_command(
                    source.name, site.serve, folder, source.variables, timeout_ms, self.interruption
                )
            )
            return root + (site.base_path or "/")[1:]
        if source.kind != "folder" and site.dir:
            folder /= site.dir
            if not folder.is_dir():
                raise Refusal("build-failed", f"the {source.name} has no folder {quoted(site.dir)} to serve")
        base_path = site.base_path or find_base_path(folder)
        return self.stack.enter_context(serving_files(folder.absolute(), site.fallback, base_path))
