"""The lowest versions of the SDKs whose requests are read in full."""

import re
from typing import Any, NamedTuple


class Sdk(NamedTuple):
    name: str
    lowest: tuple[int, int]
    lacks: str  # what an older one leaves out

    def complaint(self, version: Any) -> str | None:
        """The end of a sentence for Status, if this version is too old."""
        found = re.match(r"(\d{1,4})\.(\d{1,4})\b", version) if type(version) is str else None
        if not found or (int(found[1]), int(found[2])) >= self.lowest:
            return None
        lowest = ".".join(map(str, self.lowest))
        return f"{self.name} {found[0]}, which is too old: {self.lacks}. Upgrade to {lowest} or later"


FARO = Sdk("Faro", (2, 0), "its user actions and some of its loads are not counted")
OPENTELEMETRY = Sdk("OpenTelemetry's SDK", (2, 0), "it has not been tested, so figures may be missing")
BROWSER_INSTRUMENTATION = Sdk(
    "OpenTelemetry's browser-instrumentation", (0, 11), "its navigation timings give no loads"
)
