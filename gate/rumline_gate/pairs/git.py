"""What the gate asks of git."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rumline_core.text import quoted
from rumline_gate.pairs.record import Refusal

_RELEASE = re.compile(r"(release[-/])?v?\d+(\.\d+)*", re.IGNORECASE)
_PRERELEASE = re.compile(r"\d[-.]?(alpha|beta|rc|pre|dev|next|canary|nightly|[ab]\d+$)", re.IGNORECASE)


def commit_of(folder: Path, ref: str = "HEAD") -> str | None:
    return (
        _answer(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}") or None
    )


def is_dirty(folder: Path) -> bool:
    return bool(_answer(folder, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))


def latest_release(folder: Path, pattern: str | None) -> str:
    """The highest release in this commit's history or, as in a shallow clone, the highest of all."""
    head = _git(folder, "rev-parse", "HEAD")
    if head.returncode:
        raise Refusal("no-base", f"give --base, as git finds no history here: {_complaint(head)}")
    for reach in (["--merged", "HEAD"], []):
        tags = _answer(folder, "tag", "--list", "--no-column", *reach, "--", pattern or "*").splitlines()
        releases = [
            tag for tag in tags if (not _PRERELEASE.search(tag) if pattern else _RELEASE.fullmatch(tag))
        ]
        if releases:
            return max(releases, key=lambda tag: [int(number) for number in re.findall(r"\d+", tag)])
    raise Refusal(
        "no-base",
        f"there is no release tag like {quoted(pattern or 'v1.2.3')} to compare with; "
        "fetch the tags (in CI: a full clone), set site.tags, or give --base",
    )


@contextmanager
def worktree(folder: Path, commit: str) -> Iterator[Path]:
    """A temporary checkout of the commit. Gives the place in it that corresponds to `folder`."""
    inner = _answer(folder, "rev-parse", "--show-prefix")
    scratch = Path(tempfile.mkdtemp(prefix="rumline-gate-"))
    tree = scratch / "checkout"
    try:
        added = _git(
            folder, "-c", f"core.hooksPath={os.devnull}", "worktree", "add", "--detach", str(tree), commit
        )
        if added.returncode:
            raise Refusal("build-failed", f"git could not check out {commit[:12]}: {_complaint(added)}")
        if not (tree / inner).is_dir():
            raise Refusal("build-failed", f"commit {commit[:12]} has no folder {quoted(inner)}")
        yield tree / inner
    finally:
        # Builds leave read-only folders, which neither git nor rmtree can empty.
        subprocess.run(["chmod", "-R", "u+rwX", scratch], capture_output=True, start_new_session=True)
        shutil.rmtree(tree, ignore_errors=True)
        _git(folder, "worktree", "remove", "--force", "--force", str(tree))
        shutil.rmtree(scratch, ignore_errors=True)


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    # Inside a git hook this is set, and a new worktree would take over the user's index.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_INDEX_FILE"}
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            start_new_session=True,  # out of Ctrl-C's reach, so that it never stops halfway
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(arguments, 127, "", "git is not installed")


def _answer(folder: Path, *arguments: str) -> str:
    done = _git(folder, *arguments)
    return "" if done.returncode else done.stdout.strip()


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    return " ".join(done.stderr.split())[:300]
