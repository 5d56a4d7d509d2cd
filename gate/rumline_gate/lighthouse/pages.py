"""Sorting runs by the page that they measured, so that one page's loss is not averaged away."""

from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import SplitResult, urlsplit

from rumline_core.errors import InputError
from rumline_core.text import listed, quoted
from rumline_gate.lighthouse.reader import Run


def page_of(run: Run) -> str:
    return _address(run)._replace(scheme="", netloc="").geturl() or "/"


def host_and_page_of(run: Run) -> str:
    """Without the port, which test servers choose anew each time."""
    return f"{_address(run).hostname or ''}{page_of(run)}"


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

    name = max((_path_of, page_of, host_and_page_of), key=merit)
    pages: dict[str, list[list[Run]]] = {}
    for at, side in enumerate(sides):
        for run in side:
            pages.setdefault(name(run), [[] for _ in sides])[at].append(run)
    return dict(sorted(pages.items()))


def _path_of(run: Run) -> str:
    return _address(run).path or "/"


def _address(run: Run) -> SplitResult:
    try:
        return urlsplit(run.url)
    except ValueError:
        return SplitResult("", "", run.url, "", "")
