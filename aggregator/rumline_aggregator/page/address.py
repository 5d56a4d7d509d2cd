"""The page's address, which holds all of its state."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import ClassVar, NamedTuple, Self

from rumline_aggregator.web.parameters import QueryParameters, Whole, count_field
from rumline_core.errors import InputError
from rumline_core.model.dimensions import DIMENSIONS, TAG_PREFIX
from rumline_core.text import quoted

RANGE = ("window", "from", "to")
_FILTER_FORM = ("filter_by", "filter_value")
_TRACKING = re.compile(r"utm_\w+|\w+clid")  # added to links by mail and chat programs

Address = Mapping[str, tuple[str, ...]]


class PageParameters(QueryParameters):
    app: str = ""

    @classmethod
    def of(cls, given: Address) -> Self:
        """Without the filters that this view ignores."""
        return cls.parse(
            (name, value) for name, value in pairs(given) if cls.is_filter(name) or not is_filter(name)
        )

    @classmethod
    def filterable(cls) -> list[str]:
        return [name for name in DIMENSIONS if cls.is_filter(name)]


class PagedParameters(PageParameters):
    MAX_PAGES: ClassVar[int] = 4000

    page: Whole = count_field(1, MAX_PAGES)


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


class ReadAddress(NamedTuple):
    usable: Address
    problem: InputError | None  # with the first parameter that is not usable
    ignored: tuple[str, ...]  # the names that mean nothing to the view


def read_address(
    items: Iterable[tuple[str, str]], parameters: type[PageParameters], now_ms: int
) -> ReadAddress:
    """One mistake costs no other part of the address."""
    items, problem = list(items), None
    # The form that adds a filter cannot name a parameter after what was typed.
    form = {name: value.strip() for name, value in items if name in _FILTER_FORM}
    dimension, value = (form.get(name, "") for name in _FILTER_FORM)
    if is_filter(dimension):
        items.append((dimension, value))
    elif form:
        known = ", ".join(DIMENSIONS)
        problem = InputError(f"a filter is on one of {known} or {TAG_PREFIX}KEY, not on {quoted(dimension)}")
    given: dict[str, tuple[str, ...]] = {}
    ignored = []
    for name, value in items:
        if not value or name in _FILTER_FORM or _TRACKING.fullmatch(name):
            continue
        # A near miss is a mistyped filter, and going on without it would show the wrong figures.
        if is_shared(name) or get_close_matches(name, parameters.known(), cutoff=0.7):
            given[name] = (*given.get(name, ()), value)
        else:
            ignored.append(name)
    usable: dict[str, tuple[str, ...]] = {}
    for names in dict.fromkeys(RANGE if name in RANGE else (name,) for name in given):
        together = {name: given[name] for name in names if name in given}
        try:
            parameters.of(together).range_ms(now_ms)
            usable |= together
        except InputError as error:
            problem = problem or error
    return ReadAddress(usable, problem, tuple(dict.fromkeys(ignored)))
