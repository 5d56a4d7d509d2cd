"""Which commit a build is compared with, where the user names none: a release, or a merge base."""

import re
from collections.abc import Sequence
from pathlib import Path

from rumline_core.text import listed, quoted
from rumline_gate.pairs.measuring import git
from rumline_gate.pairs.record import Refusal

_RELEASE = re.compile(r"(release[-/])?v?\d+(\.\d+)*", re.IGNORECASE)
_PRERELEASE = re.compile(r"\d[-.]?(alpha|beta|rc|pre|dev|next|canary|nightly|[ab]\d+$)", re.IGNORECASE)
_VERSION_START = re.compile(r"[-_/@.]?v?\d+(?![a-z\d])", re.IGNORECASE)
_MIN_YEAR = 1000


def latest_release(folder: Path, pattern: str | None, head: str = "HEAD") -> str:
    """The highest release before the head: in its history or, as with release branches, anywhere."""
    if fault := git.fault(folder):
        raise Refusal("no-base", f"give --base, as git finds no history here: {fault}")
    tags = _releases(git.tags(folder, pattern), pattern)
    head_tags = tags.intersection(git.tags(folder, pattern, "--points-at", head))
    # A shallow clone cannot tell that a tag came after the head, but the head's own version can.
    later = set(git.tags(folder, pattern, "--contains", head))
    earlier = {
        tag
        for tag in tags - later
        if not any(_form(tag) == _form(o) and _version(tag) > _version(o) for o in head_tags)
    }
    merged = earlier.intersection(git.tags(folder, pattern, "--merged", head))
    if not earlier:
        besides = f" before the head's own {listed(head_tags)}" if head_tags else ""
        raise Refusal(
            "no-base",
            f"there is no release tag like {quoted(pattern or 'v1.2.3')}{besides} to compare with; "
            f"set site.tags, give --base or --merge-base, or {git.how_to_fetch(folder)}",
        )
    if pattern:
        return max(merged or earlier, key=_version)
    # Where releases have branches of their own, the history may hold only a stray.
    usual = {tag for tag in earlier if not any(_form(tag))}
    if merged and not merged & usual:
        merged |= usual
    return _in_usual_form(folder, merged or earlier)


def merge_base(folder: Path, branch: str, head: str) -> str:
    """Where the head left the branch. On the branch itself, that is the commit before it."""
    if fault := git.fault(folder):
        raise Refusal("no-base", f"git finds no history here: {fault}")
    # CI checks out one commit, and has branches only under their remote's name.
    tip = git.commit_of(folder, branch) or git.commit_of(folder, f"origin/{branch}")
    found = git.merge_base(folder, tip, head) if tip else None
    if found == git.commit_of(folder, head):
        found = git.commit_of(folder, f"{head}^")
    if not found:
        lack = "no commit before the head is shared with" if tip else "this repository has no branch"
        raise Refusal("no-base", f"{lack} {quoted(branch, 200)}; {git.how_to_fetch(folder)}")
    return found


def _releases(tags: Sequence[str], pattern: str | None) -> set[str]:
    if not pattern:
        return set(filter(_RELEASE.fullmatch, tags))
    releases = {tag for tag in tags if not _PRERELEASE.search(tag)}
    # In a repository of several packages, web-* also matches web-admin-3.0.0.
    prefix = re.split(r"[*?\[]", pattern)[0]
    versioned = {tag for tag in releases if _VERSION_START.match(tag, len(prefix))}
    if versioned or prefix.endswith("-"):
        return versioned
    if len(packages := {re.split(r"v?\d", tag)[0] for tag in releases}) > 1:
        raise Refusal("no-base", f"site.tags matches the tags of several packages: {listed(packages)}")
    return releases


def _in_usual_form(folder: Path, tags: set[str]) -> str:
    """Among tags like v1.2.3, one such as 2019.04 or v7 is a stray, unless the project moved to its form."""
    forms: dict[tuple[bool, ...], list[str]] = {}
    for tag in sorted(tags, key=lambda tag: (_form(tag), _version(tag), tag)):
        forms.setdefault(_form(tag), []).append(tag)
    (*_, chosen), *others = forms.values()
    for *before, highest in others:
        commit = git.commit_of(folder, f"refs/tags/{chosen}") or chosen
        is_newer = highest not in git.tags(folder, None, "--merged", commit)
        if before and is_newer and not highest.isdigit():
            chosen = highest
    return chosen


def _form(tag: str) -> tuple[bool, ...]:
    """The likelier forms of a release sort first."""
    version = _version(tag)
    return tag.isdigit(), bool(version) and version[0] >= _MIN_YEAR, len(version) == 1


def _version(tag: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", tag)]
