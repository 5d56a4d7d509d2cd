"""The name under which an event or a vital is stored."""

from typing import Any

from rumline_collector.formats.urls import ORIGIN, shortened, split_url
from rumline_collector.formats.values import CACHED_TEXTS, checked_text
from rumline_core.model.drops import Drop
from rumline_core.routes import Routes
from rumline_core.settings import Settings


class Names:
    def __init__(self, settings: Settings) -> None:
        merge = settings.merge_trailing_slash
        self._length = settings.limits.name_length
        self._routes = {app: Routes(own.routes, merge) for app, own in settings.apps.items() if own.routes}
        self._no_patterns = Routes((), merge)
        self._of_paths: dict[tuple[str, str], str] = {}  # by app and path
        self.unchanged: set[str] = set()  # seen before, and their own name in every app

    def name(self, app: str, value: Any) -> str:
        if type(value) is str and (value.startswith("/") or ORIGIN.match(value)):
            return self._of_paths.get((app, value)) or self._of_path(app, value)
        return checked_text(value, "name", self._length, Drop.BAD_NAME, self.unchanged)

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
