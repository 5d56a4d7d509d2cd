"""The dimensions by which measurements are filtered and grouped, each declared once."""

from dataclasses import dataclass

OTHER = "(other)"  # what did not make a "busiest" list
NO_RELEASE = "(none)"
UNKNOWN = "unknown"  # an audience that could not be told, or was not recorded when the row was stored

KINDS = ("transition", "load", "restore")
BROWSERS = ("chrome", "safari", "firefox", "edge", "opera", "samsung", "other")
DEVICES = ("desktop", "mobile", "tablet", "other")
OPERATING_SYSTEMS = ("windows", "macos", "linux", "chromeos", "android", "ios", "other")


@dataclass(frozen=True)
class Dimension:
    name: str  # of the API's parameter, of the metrics' label and of the raw tables' column
    title: str
    values: tuple[str, ...] | None = None  # every value there can be; None if the list is open
    audience: bool = False  # the collector tells it from the request, so a whole beacon shares it
    rolled_up: bool = False  # rollups keep it, so it outlives the raw rows
    exported: bool = False  # Prometheus gets figures by it
    stratum: bool = False  # a comparison holds its mix equal on both sides


KIND = Dimension("kind", "Kind", KINDS, rolled_up=True, exported=True)
NAME = Dimension("name", "Name", rolled_up=True, exported=True)
RELEASE = Dimension("release", "Release", rolled_up=True, exported=True)

# Spool records list the audiences in this order, so a new one goes last.
DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        KIND,
        NAME,
        RELEASE,
        Dimension("browser", "Browser", BROWSERS, audience=True, rolled_up=True, exported=True, stratum=True),
        Dimension("device", "Device", DEVICES, audience=True, rolled_up=True, exported=True, stratum=True),
        Dimension("country", "Country", audience=True, rolled_up=True, exported=True, stratum=True),
        Dimension("os", "OS", (*OPERATING_SYSTEMS, UNKNOWN), audience=True),
    )
}
AUDIENCES = tuple(name for name, dimension in DIMENSIONS.items() if dimension.audience)
STRATA = tuple(name for name, dimension in DIMENSIONS.items() if dimension.stratum)
EXPORTED_AUDIENCES = tuple(name for name in AUDIENCES if DIMENSIONS[name].exported)
