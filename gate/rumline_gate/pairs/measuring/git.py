"""What the gate asks of git."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rumline_core.text import quoted
from rumline_gate.pairs.record import Refusal

_FETCH = "git fetch --tags origin '+refs/heads/*:refs/remotes/origin/*'"


def commit_of(folder: Path, ref: str = "HEAD") -> str | None:
    return (
        _answer(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}") or None
    )


def is_dirty(folder: Path) -> bool:
    return bool(_answer(folder, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))


def fault(folder: Path) -> str | None:
    """Git's own reason, if it cannot read a history here."""
    head = _git(folder, "rev-parse", "HEAD")
    return _complaint(head) if head.returncode else None


def how_to_fetch(folder: Path) -> str:
    if _answer(folder, "rev-parse", "--is-shallow-repository") == "true":
        return f"run `{_FETCH} --unshallow`, as this clone is shallow (in GitHub Actions: fetch-depth: 0)"
    return f"run `{_FETCH}` if it has not been fetched"


def tags(folder: Path, pattern: str | None, *conditions: str) -> list[str]:
    return _answer(folder, "tag", "--list", "--no-column", *conditions, "--", pattern or "*").splitlines()


def merge_base(folder: Path, one: str, other: str) -> str | None:
    return _answer(folder, "merge-base", one, other) or None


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
    return " ".join(done.stderr.split())[:600]
