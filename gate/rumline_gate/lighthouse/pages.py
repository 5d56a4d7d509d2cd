"""Sorting runs by the page that they measured, so that one page's loss is not averaged away."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import SplitResult, urlsplit

from rumline_core.errors import InputError
from rumline_core.text import listed, quoted
from rumline_gate.lighthouse.reader import Run


def page_of(run: Run) -> str:
    return _address(run)._replace(scheme="", netloc="").geturl() or "/"


def host_and_page_of(run: Run) -> str:
    """Without the port, which test servers choose anew each time."""
    return f"{_address(run).hostname or ''}{page_of(run)}"


def was_redirected(run: Run) -> bool:
    """To another path. A final slash or another scheme or host leaves it the same page."""
    arrived = replace(run, url=run.final_url or run.url)
    return _path_of(arrived).rstrip("/") != _path_of(run).rstrip("/")


def select_page(runs: Sequence[Run], page: str | None) -> tuple[Run, ...]:
    """The runs of one URL, or of one path on any host."""
    chosen = tuple(run for run in runs if page in (None, run.url, page_of(run), host_and_page_of(run)))
    if runs and not chosen:
        raise InputError(
            f"no report is of the page {quoted(page, 200)}; there are {listed(map(page_of, runs))}"
        )
    return chosen


def by_page(*sides: Sequence[Run]) -> dict[str, list[list[Run]]]:
    """Each page's runs on each side.

    A host or a query may tell pages apart, or may differ only between the sides or the runs, as
    a preview's host and token do. So pages go by the naming under which most can be compared,
    and by the shortest of those.
    """

    def merit(name: Callable[[Run], str]) -> tuple[int, int, int]:
        counts = [Counter(map(name, side)) for side in sides]
        fewest = [min(count[page] for count in counts) for page in counts[0]]
        return sum(runs > 1 for runs in fewest), sum(runs > 0 for runs in fewest), len(fewest)

    keys = _telling_keys(sides)

    def path_and_telling_query(run: Run) -> str:
        query = "&".join(part for part in _parameters(run) if _key(part) in keys)
        return _address(run)._replace(scheme="", netloc="", path=_path_of(run), query=query).geturl()

    name = max((_path_of, path_and_telling_query, page_of, host_and_page_of), key=merit)
    pages: dict[str, list[list[Run]]] = {}
    for at, side in enumerate(sides):
        for run in side:
            pages.setdefault(name(run), [[] for _ in sides])[at].append(run)
    return dict(sorted(pages.items()))


def _telling_keys(sides: Sequence[Sequence[Run]]) -> set[str]:
    """The query's keys that tell pages apart: every side has a value in several runs, but not in all."""
    counts = [Counter(part for run in side for part in set(_parameters(run))) for side in sides]
    return {
        _key(part)
        for part in counts[0]
        if all(1 < count[part] < len(side) for count, side in zip(counts, sides, strict=True))
    }


def _parameters(run: Run) -> list[str]:
    return _address(run).query.split("&")


def _key(parameter: str) -> str:
    return parameter.partition("=")[0]


def _path_of(run: Run) -> str:
    return _address(run).path or "/"


def _address(run: Run) -> SplitResult:
    try:
        return urlsplit(run.url)
    except ValueError:
        return SplitResult("", "", run.url, "", "")
