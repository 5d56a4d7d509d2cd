"""The name under which an event or a vital is stored."""

import re
from functools import lru_cache
from typing import Any

from rumline_collector.formats.urls import ORIGIN, request_path, shortened, split_url, without_secrets
from rumline_collector.formats.values import CACHED_TEXTS, checked_text
from rumline_core.model.drops import Drop
from rumline_core.routes import CONTROL_MARK, ID, Routes
from rumline_core.settings import Settings

_REQUEST = re.compile(r"([A-Z]+ )(\S*?)(/.*)", re.DOTALL)  # a method, the host if it is another, and a path
_WORD_WITH_AT = re.compile(r"[^\s#=\[]*@[^\s\]]*")


class Names:
    def __init__(self, settings: Settings) -> None:
        merge = settings.merge_trailing_slash
        self._length = settings.limits.name_length
        self._routes = {name: Routes(app.routes, merge) for name, app in settings.apps.items() if app.routes}
        self._request_routes = {name: Routes.of_requests(app.routes) for name, app in settings.apps.items()}
        self._control = lru_cache(CACHED_TEXTS)(self._checked_control)
        self._no_patterns = Routes((), merge)
        self._of_paths: dict[tuple[str, str], str] = {}  # by app and path
        self.unchanged: set[str] = set()  # seen before, and their own name in every app

    def name(self, app: str, value: Any) -> str:
        if type(value) is str and (value.startswith("/") or ORIGIN.match(value)):
            return self._of_paths.get((app, value)) or self._of_path(app, value)
        return checked_text(value, "name", self._length, Drop.BAD_NAME, self.unchanged)

    def interaction(self, app: str, value: Any) -> str:
        """The page's name, then the control's, which may be a selector or a request."""
        page, mark, control = value.partition(CONTROL_MARK) if type(value) is str else (value, "", "")
        # A mark within a query string or a fragment is a part of that.
        if not mark or without_secrets(page) != page:
            return self.name(app, value)
        name = self.name(app, page) + mark + self._control(app, control[: self._length])
        return shortened(name, self._length)

    def _checked_control(self, app: str, control: str) -> str:
        if request := _REQUEST.fullmatch(control):
            method, host, path = request.groups()
            routes = self._request_routes.get(app, self._no_patterns)
            control = method + host.rpartition("@")[2] + request_path(path, routes)
        return checked_text(_WORD_WITH_AT.sub(ID, control), "name", 3 * self._length, Drop.BAD_NAME)

    def _of_path(self, app: str, value: str) -> str:
        origin, path = split_url(value)
        name = origin + (path and self._routes.get(app, self._no_patterns).name(path))
        name = shortened(name, self._length)
        if name == value and not self._routes:
            return checked_text(name, "name", self._length, Drop.BAD_NAME, self.unchanged)
        name = checked_text(name, "name", self._length, Drop.BAD_NAME)
        if "?" not in value and len(value) <= self._length:
            if len(self._of_paths) >= CACHED_TEXTS:
                self._of_paths.clear()
            self._of_paths[app, value] = name
        return name
