"""Whether higher is better in a series: as the user says, else as its file or its unit does."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.tables.names import may_be_rate, split_unit
from rumline_gate.tables.units import unit_of

# Lower is taken to be better anyway. For these words that is no guess, so the report does not warn of it.
_COSTS = re.compile(
    r"(?<![a-z])(latency|duration|time|load|loadtime|fcp|lcp|inp|cls|tbt|tti|ttfb|wall|cpu)$", re.IGNORECASE
)


@dataclass(frozen=True)
class Directions:
    """Patterns of series' names."""

    higher: Sequence[str] = ()
    lower: Sequence[str] = ()

    def higher_is_better(self, name: str, declared: bool | None, unit: str) -> bool | None:
        """None if nothing tells. A name's own pattern comes before "*"."""
        chosen = {
            (pattern != "*", higher)
            for higher, patterns in ((True, self.higher), (False, self.lower))
            for pattern in patterns
            if _matches(name, pattern)
        }
        if chosen:
            is_specific, higher = max(chosen)
            if higher and (is_specific, False) in chosen:
                raise InputError(f"the flags say both that higher and that lower is better in {quoted(name)}")
            return higher
        if declared is not None:
            return declared
        rest, named_unit = split_unit(name)
        if may_be_rate(name) and unit in ("", named_unit) and not _COSTS.search(rest):
            return None
        of_unit = unit_of(unit or named_unit or "").higher_is_better
        return False if of_unit is None and _COSTS.search(name) else of_unit

    def check(self, names: Iterable[str]) -> None:
        """A pattern that matches nothing is a typing error, which would turn verdicts round."""
        names = list(names)
        for word, patterns in (("higher", self.higher), ("lower", self.lower)):
            for pattern in patterns:
                if names and not any(_matches(name, pattern) for name in names):
                    raise InputError(
                        f"--{word}-is-better-for {quoted(pattern)} matches no series; "
                        f"one is {quoted(names[0])}"
                    )


def _matches(name: str, pattern: str) -> bool:
    return name.casefold() == pattern.casefold() or fnmatchcase(name.casefold(), pattern.casefold())
