"""The order of commits that all series share, and each run's place in it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.reports.numbers import moment
from rumline_core.text import quoted

LEFT_OUT = -1
_TRUNK_NAMES = ("main", "master", "trunk", "default", "develop")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")
HASH = re.compile(r"[0-9a-fA-F]{7,64}")


@dataclass(frozen=True)
class Axis:
    """A slot is a commit; with no commits, a moment; with neither, a position in each series."""

    commits: Sequence[str] | None = None
    times_ms: NDArray[np.float64] | None = None

    def commit(self, slot: int) -> str | None:
        return None if self.commits is None else self.commits[slot]

    def time_ms(self, slot: int) -> int | None:
        return None if self.times_ms is None or np.isnan(self.times_ms[slot]) else int(self.times_ms[slot])

    def label(self, slot: int) -> str:
        """The commit, shortened if it is a hash; else the time; else the position."""
        if (commit := self.commit(slot)) is not None:
            return commit[:10] if re.fullmatch(r"[0-9a-f]{20,}", commit) else commit
        time_ms = self.time_ms(slot)
        return str(slot) if time_ms is None else moment(time_ms)[:16]

    def describe(self, slot: int) -> str:
        """The label, and a commit's date."""
        time_ms = self.time_ms(slot) if self.commits else None
        return self.label(slot) + ("" if time_ms is None else f" ({moment(time_ms)[:10]})")

    def slot_of(self, commit: str | None, time_ms: int | None) -> int | None:
        """The slot of this commit, or else (history was rewritten) the first at or after this time."""
        if commit is not None and self.commits is not None:
            if commit in self._slots:
                return self._slots[commit]
            if HASH.fullmatch(commit):
                same = [slot for name, slot in self._slots.items() if _is_same_hash(name, commit)]
                if len(same) == 1:
                    return same[0]
        if time_ms is None or self.times_ms is None or not (self.times_ms <= time_ms + 1).any():
            return None
        later = np.flatnonzero(self.times_ms >= time_ms)
        return int(later[0]) if len(later) else None

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {commit: slot for slot, commit in enumerate(self.commits or ())}


def _is_same_hash(one: str, other: str) -> bool:
    short, full = sorted((one, other), key=len)
    return len(short) >= 7 and full.startswith(short) and not full.isdigit()


@dataclass(frozen=True)
class Runs:
    """The rows of a table, as far as their order goes."""

    series: Sequence[Hashable]
    commits: Sequence[str] | None
    times_ms: NDArray[np.float64] | None
    branches: Sequence[str] | None
    merge_bases: Sequence[str] | None


@dataclass(frozen=True)
class Placement:
    axis: Axis
    slots: NDArray[np.int64]
    branches: Sequence[str]
    """Empty for a run on the trunk."""
    notices: Sequence[str]


def place(runs: Runs, *, trunk: str | None = None, commit_order: Sequence[str] | None = None) -> Placement:
    size = len(runs.series)
    branches, notices = _branches(runs, trunk)
    bases = runs.merge_bases or [""] * size
    dropped = np.array([bool(branch) and not base for branch, base in zip(branches, bases, strict=True)])
    if dropped.any():
        notices.append(f"left out {dropped.sum()} runs on other branches, which have no merge base")

    if runs.commits is None and runs.merge_bases is None:
        if commit_order is not None:
            raise InputError("--commits needs a column of commits; name it with --commit-column")
        axis, slots = _without_commits(runs, dropped)
        return Placement(axis, np.where(dropped, LEFT_OUT, slots), branches, notices)

    # A branch measures the trunk as it was at the merge base, however late it runs.
    run_commits = runs.commits or bases
    keys = [
        base if branch else commit for commit, branch, base in zip(run_commits, branches, bases, strict=True)
    ]
    keys = _unabbreviated(keys, commit_order or ())
    rows = range(size) if runs.times_ms is None else np.argsort(runs.times_ms, kind="stable").tolist()
    kept = [row for row in rows if keys[row]]
    if nameless := size - len(kept) - int(dropped.sum()):
        notices.append(f"left out {nameless} runs that name no commit")
    commits = list(dict.fromkeys(commit_order or _order(runs, keys, branches, kept, notices)))
    slot_of = {commit: slot for slot, commit in enumerate(commits)}
    slots = np.array([slot_of.get(key, LEFT_OUT) for key in keys], dtype=np.int64)
    if unknown := [keys[row] for row in kept if slots[row] == LEFT_OUT]:
        if len(unknown) == len(kept):
            raise InputError(f"--commits lists none of the table's commits, such as {quoted(unknown[0])}")
        notices.append(
            f"left out {len(unknown)} runs of commits that --commits lacks: {quoted(unknown[0])}, …"
        )
    times_ms = None
    if runs.times_ms is not None:
        times_ms = np.full(len(commits), np.nan)
        np.fmin.at(times_ms, slots[slots != LEFT_OUT], runs.times_ms[slots != LEFT_OUT])
    return Placement(Axis(commits, times_ms), slots, branches, notices)


def _without_commits(runs: Runs, dropped: NDArray[np.bool_]) -> tuple[Axis, NDArray[np.int64]]:
    if runs.times_ms is not None:
        times_ms, slots = np.unique(runs.times_ms, return_inverse=True)
        return Axis(None, times_ms), slots
    seen: Counter[Hashable] = Counter()
    positions = []
    for series, is_dropped in zip(runs.series, dropped.tolist(), strict=True):
        positions.append(seen[series])
        seen[series] += not is_dropped
    return Axis(), np.array(positions, dtype=np.int64)


def _branches(runs: Runs, trunk: str | None) -> tuple[list[str], list[str]]:
    size = len(runs.series)
    commits, bases = runs.commits or [""] * size, runs.merge_bases or [""] * size
    if runs.branches is None:
        if trunk is not None:
            raise InputError("--trunk needs a column of branches; name it with --branch-column")
        return [
            commit if base and base != commit else "" for commit, base in zip(commits, bases, strict=True)
        ], []
    names = [re.sub(r"^(refs/heads/|refs/remotes/origin/|origin/)", "", name) for name in runs.branches]
    notices = []
    if trunk is not None and trunk not in names and not all(bases):
        raise InputError(f"no run is on the branch {quoted(trunk)} (from --trunk)")
    if trunk is None:
        spelled = {name.casefold(): name for name in names}
        trunk = next((spelled[name] for name in _TRUNK_NAMES if name in spelled), None)
    if trunk is None:
        unbased = Counter(name for name, base in zip(names, bases, strict=True) if not base)
        trunk = unbased.most_common(1)[0][0] if unbased else ""
        if trunk and len(set(names)) > 1:
            notices.append(f"took {quoted(trunk)} for the trunk; name another with --trunk")
    return [
        "" if name == trunk or (base and base == commit) else name
        for name, commit, base in zip(names, commits, bases, strict=True)
    ], notices


def _unabbreviated(keys: Sequence[str], listed: Sequence[str]) -> list[str]:
    """A short hash and the one longer hash that it begins are the same commit."""
    hashes = sorted(key for key in {*keys, *listed} if HASH.fullmatch(key))
    longer: dict[str, str] = {}
    for at in reversed(range(len(hashes) - 1)):
        short, full = hashes[at], longer.get(hashes[at + 1], hashes[at + 1])
        is_ambiguous = (
            at + 2 < len(hashes) and hashes[at + 2].startswith(short) and not full.startswith(hashes[at + 2])
        )
        if _is_same_hash(short, full) and not is_ambiguous:
            longer[short] = full
    as_listed = {longer.get(commit, commit): commit for commit in listed}
    return [as_listed.get(full, full) for full in (longer.get(key, key) for key in keys)]


def _order(
    runs: Runs, keys: Sequence[str], branches: Sequence[str], rows: Sequence[int], notices: list[str]
) -> list[str]:
    mentioned = list(dict.fromkeys(keys[row] for row in rows))
    chains: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if not branches[row]:
            # With times there is one order. Without, each series knows only the order of its own runs.
            chains[runs.series[row] if runs.times_ms is None else None][keys[row]] = None
    edges = {edge for chain in chains.values() for edge in pairwise(chain)}

    numbered = [match for key in mentioned if (match := _NUMBERED.fullmatch(key))]
    if len(numbered) == len(mentioned) and len({match[1] for match in numbered}) == 1:
        number = {match[0]: int(match[2]) for match in numbered}
        # Build numbers, unless the runs say otherwise: all-digit names may be hashes or ids.
        if sum(number[first] > number[second] for first, second in edges) <= len(edges) // 4:
            return sorted(mentioned, key=number.__getitem__)

    if unseen := set(mentioned).difference(*chains.values()):
        notices.append(
            f"{len(unseen)} merge bases have no run on the trunk and are placed where they are first named; "
            "give the true order with --commits"
        )
    return _merged(mentioned, edges)


def _merged(mentioned: Sequence[str], edges: set[tuple[str, str]]) -> list[str]:
    """An order that keeps every series' own, and otherwise, or where they conflict, the first mention."""
    rank = {commit: at for at, commit in enumerate(mentioned)}
    following, waiting = defaultdict(list), Counter[int]()
    for first, second in edges:
        following[rank[first]].append(rank[second])
        waiting[rank[second]] += 1
    ready = [at for at in range(len(mentioned)) if not waiting[at]]
    unplaced = iter(range(len(mentioned)))
    placed: dict[int, None] = {}
    while len(placed) < len(mentioned):
        at = heapq.heappop(ready) if ready else next(unplaced)
        if at not in placed:
            placed[at] = None
            for successor in following[at]:
                waiting[successor] -= 1
                if not waiting[successor]:
                    heapq.heappush(ready, successor)
    return [mentioned[at] for at in placed]
