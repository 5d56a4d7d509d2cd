"""A view is one tab of the page. A visit is one request for it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from rumline_aggregator.context import Context
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.web.parameters import QueryParameters
from rumline_core.model.dimensions import DIMENSIONS
from rumline_core.store import Store

DEFAULT_WINDOW = "24h"
WINDOWS = ("15m", "1h", "6h", "24h", "7d", "30d")

Values = Mapping[str, Any]


class PageParameters(QueryParameters):
    """A view with no use for the app or the range still hands them on to the next."""

    app: str = ""


class UnfilteredParameters(PageParameters):
    unfiltered = DIMENSIONS


@dataclass(frozen=True)
class View:
    """To add one, write a template that extends base.html and list the view in `routes.VIEWS`."""

    path: str  # one segment, with no slash: every link is relative, so the page works under a proxy's prefix
    title: str
    template: str
    read: Callable[["Visit"], Values]  # the template's values; it runs in the query queue
    parameters: type[PageParameters] = PageParameters
    default_window: str | None = DEFAULT_WINDOW  # None if it has no time range
    # The apps to choose from. `read` is called once one is chosen. None if the view is not about an app.
    apps: Callable[[Store], Iterable[str]] | None = last_event_times


@dataclass(frozen=True)
class Visit:
    context: Context
    view: View
    parameters: PageParameters
    now_ms: int
    apps: tuple[str, ...] = ()

    @property
    def app(self) -> str:
        """Empty while none is chosen."""
        return self.parameters.app or (self.apps[0] if len(self.apps) == 1 else "")

    @cached_property
    def range_ms(self) -> tuple[int, int]:
        return self.parameters.range_ms(self.now_ms, self.view.default_window or DEFAULT_WINDOW)

    @property
    def window(self) -> str | None:
        """None unless the range runs up to the present."""
        if self.parameters.given.get("from") or self.parameters.given.get("to"):
            return None
        return self.parameters.given.get("window") or self.view.default_window

    @property
    def filters(self) -> dict[str, str]:
        return {column: value for column in DIMENSIONS if (value := self.parameters.given.get(column))}

    @property
    def reset(self) -> dict[str, None]:
        """The changes that leave only the app and the range."""
        return dict.fromkeys(self.parameters.given.keys() - set(UnfilteredParameters.known()))

    @property
    def selection(self) -> Query:
        given, top = self.parameters, self.context.top_n
        return Query(given.dataset, (self.app,), *self.range_ms, given.filters, limits=top)

    def query(self, view: View | None = None, /, **changes: object) -> dict[str, str]:
        """This visit's parameters, as far as `view` knows them. A change to None removes one."""
        view = view or self.view
        kept = {name: self.parameters.given.get(name) for name in view.parameters.known()}
        values = kept | {"app": self.app} | changes
        return {name: str(value) for name, value in values.items() if value}

    def link(self, view: View | None = None, /, **changes: object) -> str:
        query = urlencode(self.query(view, **changes), safe=":/")
        return f"./{(view or self.view).path}{'?' if query else ''}{query}"
