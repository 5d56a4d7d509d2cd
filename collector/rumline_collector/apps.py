"""Which apps, from which origins, may send."""

import re
from collections.abc import Hashable, Iterable

from rumline_collector.formats.beacon import Headers, UnusableError
from rumline_collector.formats.urls import page_origin
from rumline_collector.notices import Notices
from rumline_collector.places import Places
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings
from rumline_core.text import quoted


class Apps:
    def __init__(self, settings: Settings, notices: Notices) -> None:
        self._notices = notices
        self._origins = {name: _pattern(app.origins) for name, app in settings.apps.items()}
        self._max_apps = settings.limits.apps
        self.places = Places(settings.spool_dir / "apps.json", self._max_apps, self._displaced)

    def admit(self, app: str, headers: Headers, sender: Hashable | None, now_ms: int) -> None:
        if not self._origins:
            if not self.places.admit(app, sender, now_ms):
                limit = f"the limit of {self._max_apps} apps; list yours in the settings"
                raise UnusableError(Drop.TOO_MANY_APPS, f"app {quoted(app)} is over {limit}")
        elif app not in self._origins:
            raise UnusableError(Drop.APP_NOT_ALLOWED, f"app {quoted(app)} is not among the configured apps")
        elif allowed := self._origins[app]:
            origin = page_origin(headers)
            if not allowed.fullmatch(origin):
                seen = f"origin {quoted(origin)}" if origin else "a request with no Origin header"
                raise UnusableError(Drop.ORIGIN_NOT_ALLOWED, f"{seen} is not allowed for app {quoted(app)}")

    def _displaced(self, winner: str, loser: str, now_ms: int) -> None:
        message = (
            f"The app {quoted(winner)} has more senders than {quoted(loser)} and took its place, of "
            f"{self._max_apps}. List your apps in the settings, and no other can have one."
        )
        self._notices.count("places", f"{quoted(winner)} over {quoted(loser)}", message, now_ms)


def _pattern(origins: Iterable[str]) -> re.Pattern[str] | None:
    patterns = [
        re.escape(origin).replace(r"//\*\.", r"//[a-z0-9_.-]+\.").replace(r":\*", "(:[0-9]+)?")
        for origin in origins
    ]
    return re.compile("|".join(patterns)) if patterns and r"\*" not in patterns else None
