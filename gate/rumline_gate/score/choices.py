"""What the user chooses. Messages name the command's flags; the Python arguments have the same names."""

import difflib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rumline_core.errors import InputError
from rumline_core.text import quoted

MISSING_POLICIES = ("impute", "drop", "cluster")
COLUMN_ROLES = ("build", "page", "platform", "release", "timestamp")
REFERENCE_COUNT = 5
MAX_MISSING = 0.5


@dataclass(frozen=True)
class Choices:
    reference: Sequence[str] = ()
    reference_release: str | None = None
    reference_date: str | None = None
    reference_count: int | None = None
    metrics: Sequence[str] = ()
    builds: Sequence[str] = ()
    pages: Sequence[str] = ()
    min_coverage: float = 0
    most_varied: int | None = None
    missing: str = "impute"
    max_missing: float = MAX_MISSING
    categories: int | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    explain: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (
            bool(self.reference) + (self.reference_release is not None) + (self.reference_date is not None)
            > 1
        ):
            raise InputError("give only one of --reference, --reference-release and --reference-date")
        if self.reference_count is not None and self.reference_date is None:
            raise InputError("--reference-count needs --reference-date")
        if self.missing not in MISSING_POLICIES:
            raise InputError(f"--missing must be impute, drop or cluster, not {quoted(self.missing)}")
        if self.categories is not None and self.missing != "cluster":
            raise InputError("--categories needs --missing cluster")
        counts = {"--reference-count": self.reference_count, "--most-varied": self.most_varied}
        for flag, count in (counts | {"--categories": self.categories}).items():
            if count is not None and count < 1:
                raise InputError(f"{flag} must be at least 1, not {count}")
        for flag, share in {"--min-coverage": self.min_coverage, "--max-missing": self.max_missing}.items():
            if not 0 <= share <= 1:
                raise InputError(f"{flag} must be a share from 0 to 1, such as 0.9 or 90%, not {share:g}")
        for platform, weight in self.weights.items():
            if not (math.isfinite(weight) and weight >= 0):
                raise InputError(f"the weight of {quoted(platform)} must be 0 or more, not {weight:g}")
        if self.weights and not 0 < sum(self.weights.values()) < math.inf:
            raise InputError("the weights must add up to a finite number above 0")
        for role in self.columns.keys() - COLUMN_ROLES:
            raise InputError(f"columns can name {', '.join(COLUMN_ROLES)}, but not {quoted(role)}")


def pick(wanted: Iterable[str], names: Sequence[str], noun: str, flag: str) -> list[int]:
    """The positions of the wanted names, each once. An entry may list several with commas."""
    entries = [
        part.strip()
        for entry in wanted
        for part in ([entry] if _candidates(entry.strip(), names) else entry.split(","))
    ]
    return list(dict.fromkeys(pick_one(entry, names, noun, flag) for entry in entries))


def pick_one(wanted: str, names: Sequence[str], noun: str, flag: str) -> int:
    found = _candidates(wanted, names)
    if len(found) > 1:
        raise InputError(f"{flag} {quoted(wanted)} could be {listed([names[at] for at in found], 'or')}")
    if not found:
        near = difflib.get_close_matches(wanted, names, n=3, cutoff=0.75)
        hint = f"did you mean {listed(near, 'or')}?" if near else f"it has {listed(names)}"
        raise InputError(f"{flag}: the input has no {noun} {quoted(wanted)}; {hint}")
    return found[0]


def listed(names: Sequence[str], conjunction: str = "and", max_shown: int = 5) -> str:
    """Users' names for a message: 'a', 'b' and 3 more."""
    shown = [quoted(name) for name in names[:max_shown]] + [f"{len(names) - max_shown} more"] * (
        len(names) > max_shown
    )
    return (
        f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else "".join(shown) or "none"
    )


def _candidates(wanted: str, names: Sequence[str]) -> list[int]:
    folded = wanted.casefold()
    return (
        [at for at, name in enumerate(names) if name == wanted]
        or [at for at, name in enumerate(names) if name.casefold() == folded]
        or [at for at, name in enumerate(names) if _same_commit(name.casefold(), folded)]
    )


def _same_commit(one: str, other: str) -> bool:
    """Git shortens a hash to 7 characters or more. Build 1000001 is not build 10000012."""
    short, long = sorted((one, other), key=len)
    return (
        len(short) >= 7
        and long.startswith(short)
        and not long.strip("0123456789abcdef")
        and not long.isdigit()
    )
