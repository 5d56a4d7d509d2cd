"""A view of the page, and one request for it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from rumline_aggregator.context import Context
from rumline_aggregator.page.address import RANGE, Address, PageParameters, is_filter, is_shared, pairs
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.status import problems
from rumline_core.store import Store

DEFAULT_WINDOW = "24h"
WINDOWS = ("15m", "1h", "6h", "24h", "7d", "30d")

Values = Mapping[str, Any]


@dataclass(frozen=True)
class View:
    """To add one, write a template that extends base.html and list the view in `routes.VIEWS`."""

    path: str  # one segment, with no slash: every link is relative, so the page works under a proxy's prefix
    title: str
    template: str
    read: Callable[["PageRequest"], Values]  # the template's values; it runs in the query queue
    parameters: type[PageParameters] = PageParameters
    default_window: str | None = DEFAULT_WINDOW  # None if it has no time range
    takes_range: bool = False  # if one is given, although it has none by default
    # The apps to choose from. `read` is called once one is chosen. None if the view is not about an app.
    apps: Callable[[Store], Iterable[str]] | None = last_event_times
    parent: "View | None" = None  # for a view of one item, the view that lists such items
    beside: "View | None" = None  # for a view that shares a tab, the view after which that is named
    for_all_apps: bool = False  # `read` is also called while no app is chosen
    shows_present: bool = False  # although it has no time range
    aliases: tuple[str, ...] = ()  # other paths that lead to it
    complete: Callable[["PageRequest"], "PageRequest"] = lambda page: page  # adds what an address implies

    @property
    def tab(self) -> "View":
        return self.parent or self.beside or self


@dataclass(frozen=True)
class PageRequest:
    context: Context
    view: View
    given: Address  # with the filters that this view ignores, which its links hand on
    now_ms: int
    apps: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()  # the parameters that mean nothing to this view

    @cached_property
    def parameters(self) -> PageParameters:
        return self.view.parameters.of(self.given)

    @cached_property
    def engine(self) -> Engine:
        return self.context.engine()

    @property
    def app(self) -> str:
        """Empty while none is chosen."""
        return self.text("app") or (self.apps[0] if len(self.apps) == 1 else "")

    @cached_property
    def range_ms(self) -> tuple[int, int]:
        return self.parameters.range_ms(self.now_ms, self.view.default_window or DEFAULT_WINDOW)

    @property
    def window(self) -> str | None:
        """None unless the range runs up to the present."""
        if self.text("from") or self.text("to"):
            return None
        return self.text("window") or self.view.default_window

    @property
    def filters(self) -> Mapping[str, tuple[str, ...]]:
        """Those that this view obeys."""
        return self.parameters.filters

    @property
    def unused_filters(self) -> Address:
        """Those that this view only hands on."""
        return {
            name: values
            for name, values in self.given.items()
            if is_filter(name) and name not in self.filters
        }

    @property
    def has_unused_range(self) -> bool:
        uses_range = self.view.default_window or self.view.takes_range
        return not uses_range and any(name in self.given for name in RANGE)

    @property
    def query(self) -> Query:
        dataset, top_n = self.parameters.dataset, self.context.top_n
        return Query(dataset, (self.app,), *self.range_ms, self.filters, limits=top_n, keep_worst=True)

    @property
    def is_live(self) -> bool:
        """It shows the present, so the browser refreshes it."""
        return bool(self.window or self.view.shows_present) and self.text("page") in ("", "1")

    @property
    def app_for_tag(self) -> str:
        """Where apps are configured, the collector refuses any other."""
        configured = list(self.context.settings.apps)
        return (
            self.app
            if self.app and (self.app in configured or not configured)
            else [*configured, "my-app"][0]
        )

    @property
    def problems(self) -> list[str]:
        """With Rumline itself. They can make any figure short, so every view shows them."""
        return [message for _, message in problems(self.context, self.context.collectors(ask_store=False))]

    def text(self, name: str) -> str:
        return next(iter(self.given.get(name, ())), "")

    @property
    def without_filters(self) -> dict[str, None]:
        """For `link`: the changes that leave only the app and the range."""
        return dict.fromkeys(name for name in self.given if is_filter(name) or not is_shared(name))

    @staticmethod
    def during(start_ms: int | None, end_ms: int | None) -> dict[str, int | None]:
        """For `link`: the changes that set the range. Another range has other pages of a list."""
        return dict(zip(RANGE, (None, start_ms, end_ms), strict=True), page=None)

    def address(self, view: View | None = None, /, **changes: object) -> list[tuple[str, str]]:
        """This request's parameters; for a `view`, only those that views share. None removes one."""
        kept = {name: values for name, values in self.given.items() if view is None or is_shared(name)}
        return pairs({"app": None} | kept | {"app": self.app} | changes)

    def link(self, view: View | None = None, /, **changes: object) -> str:
        query = urlencode(self.address(view, **changes), safe=":/")
        return f"./{(view or self.view).path}{'?' if query else ''}{query}"
