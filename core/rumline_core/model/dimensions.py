"""The dimensions by which measurements are filtered and grouped, each declared once."""

import re
from dataclasses import dataclass

from rumline_core.errors import InputError
from rumline_core.text import quoted

OTHER = "(other)"  # what did not make a "busiest" list
NO_RELEASE = "(none)"
UNKNOWN = "unknown"  # an audience or a tag that could not be told, was not sent, or was not yet recorded
TAG_PREFIX = "tag."
TAG_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")

KINDS = ("transition", "load", "restore", "interaction")
# In each of these three, the first value stands for one that was not sent.
ENDS = ("paint", "content", "manual")
NAVIGATIONS = (UNKNOWN, "navigate", "reload", "back-forward", "prerender", "restore", "soft")
CACHES = (UNKNOWN, "browser", "hit", "miss")
BROWSERS = ("chrome", "safari", "firefox", "edge", "opera", "samsung", "other")
DEVICES = ("desktop", "mobile", "tablet", "other")
OPERATING_SYSTEMS = ("windows", "macos", "linux", "chromeos", "android", "ios", "other")


@dataclass(frozen=True)
class Dimension:
    name: str  # of the API's parameter, of the metrics' label and of the raw tables' column
    title: str
    values: tuple[str, ...] | None = None  # every value there can be; None if the list is open
    pattern: str | None = None  # of the values of an open list, if not any text can be one
    example: str = ""  # of those
    audience: bool = False  # the collector tells it from the request, so a whole beacon shares it
    rolled_up: bool = False  # rollups keep it, so it outlives the raw rows
    exported: bool = False  # Prometheus gets figures by it
    stratum: bool = False  # a comparison holds its mix equal on both sides

    @property
    def column(self) -> str:
        """Its name in SQL. A tag's key can hold characters that an identifier cannot."""
        return f"tag_{self.name.encode().hex()}" if self.name.startswith(TAG_PREFIX) else self.name

    @property
    def sql(self) -> str:
        """Its value in a raw row."""
        if not self.name.startswith(TAG_PREFIX):
            return self.name
        # The engine works this out once for each distinct set of tags. JSONExtractString, or naming `tags`
        # twice, would make it once for each row, which takes 30 times as long.
        return f"transform(simpleJSONExtractString(tags, '{self.title}'), [''], ['{UNKNOWN}'])"

    def parse(self, text: str) -> list[str]:
        """The stored values that a filter means. Those of a known form take any case, and commas."""
        if not (self.values or self.pattern):
            return [text]
        pattern = self.pattern or "|".join(self.values or ())
        values = []
        for given in map(str.strip, text.split(",")):
            value = next((v for v in (given.lower(), given.upper()) if re.fullmatch(pattern, v)), None)
            if value is None:
                possible = f"one of {', '.join(self.values)}" if self.values else self.example
                raise InputError(f"{self.name} must be {possible}, not {quoted(given)}")
            values.append(value)
        return values


def tag(name: str) -> Dimension:
    """`name` is the prefix and a key. The key reaches SQL as it is, so this is where it is checked."""
    key = name.removeprefix(TAG_PREFIX)
    if not TAG_KEY.fullmatch(key):
        raise InputError(
            f"a tag's key is a letter and up to 63 letters, digits, '_', '.' or '-', not {quoted(key)}"
        )
    return Dimension(name, key)


KIND = Dimension("kind", "Kind", KINDS, rolled_up=True, exported=True)
NAME = Dimension("name", "Name", rolled_up=True, exported=True)
RELEASE = Dimension("release", "Release", rolled_up=True, exported=True)
# These are read from raw rows and the sample. Rolling one up would take another pass over every event.
NAVIGATION = Dimension("navigation", "Navigation", NAVIGATIONS)
CACHE = Dimension("cache", "Cache", CACHES)  # who answered the document
END = Dimension("end", "End of a load", ENDS)  # the other kinds all have the first value

# Spool records list the audiences in this order, so a new one goes last.
DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        KIND,
        NAME,
        RELEASE,
        Dimension("browser", "Browser", BROWSERS, audience=True, rolled_up=True, exported=True, stratum=True),
        Dimension("device", "Device", DEVICES, audience=True, rolled_up=True, exported=True, stratum=True),
        Dimension(
            "country",
            "Country",
            pattern=f"[A-Z]{{2}}|{UNKNOWN}",
            example=f"a code of two letters, such as DE, or {UNKNOWN}",
            audience=True,
            rolled_up=True,
            exported=True,
            stratum=True,
        ),
        Dimension("os", "OS", (*OPERATING_SYSTEMS, UNKNOWN), audience=True, rolled_up=True),
        Dimension(
            "browser_version",
            "Browser version",
            pattern=f"({'|'.join(BROWSERS)})( [0-9]{{1,3}})?|{UNKNOWN}",
            example=f"a browser and its major version, such as 'safari 18', or {UNKNOWN}",
            audience=True,
        ),
        NAVIGATION,
        CACHE,
        END,
    )
}
AUDIENCES = tuple(name for name, dimension in DIMENSIONS.items() if dimension.audience)
STRATA = tuple(name for name, dimension in DIMENSIONS.items() if dimension.stratum)
EXPORTED_AUDIENCES = tuple(name for name in AUDIENCES if DIMENSIONS[name].exported)
