"""The page's address, which holds all of its state."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Self

from rumline_aggregator.web.parameters import QueryParameters
from rumline_core.errors import InputError
from rumline_core.model.dimensions import DIMENSIONS, TAG_PREFIX

RANGE = ("window", "from", "to")

Address = Mapping[str, tuple[str, ...]]


class PageParameters(QueryParameters):
    app: str = ""

    @classmethod
    def of(cls, given: Address) -> Self:
        """Without the filters that this view ignores."""
        return cls.parse(
            (name, value) for name, value in pairs(given) if cls.is_filter(name) or not is_filter(name)
        )


class UnfilteredParameters(PageParameters):
    @classmethod
    def is_filter(cls, name: str) -> bool:
        return False


def is_filter(name: str) -> bool:
    return name in DIMENSIONS or name.startswith(TAG_PREFIX)


def is_shared(name: str) -> bool:
    """Every view hands these on to the next, whether or not it has a use for them."""
    return name == "app" or name in RANGE or is_filter(name)


def pairs(values: Mapping[str, object]) -> list[tuple[str, str]]:
    """A list is a repeated parameter. None and an empty text are none."""
    return [
        (name, str(value))
        for name, given in values.items()
        for value in (given if isinstance(given, list | tuple) else [given])
        if value is not None and value != ""
    ]


def read_address(
    items: Iterable[tuple[str, str]], parameters: type[PageParameters], now_ms: int
) -> tuple[Address, InputError | None]:
    """The usable parameters, and what is wrong with the first of the others. One mistake costs no other part.

    A parameter that is not ours, such as the `utm_source` that a mail or a chat adds, is no mistake.
    """
    given: dict[str, tuple[str, ...]] = {}
    for name, value in items:
        # A near miss is a mistyped filter, and ignoring that would show the wrong figures.
        if value and (is_shared(name) or get_close_matches(name, parameters.known(), cutoff=0.7)):
            given[name] = (*given.get(name, ()), value)
    usable: dict[str, tuple[str, ...]] = {}
    problem = None
    for names in dict.fromkeys(RANGE if name in RANGE else (name,) for name in given):
        part = {name: given[name] for name in names if name in given}
        try:
            parameters.of(part).range_ms(now_ms)
            usable |= part
        except InputError as error:
            problem = problem or error
    return usable, problem
