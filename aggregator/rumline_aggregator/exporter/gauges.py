"""A set of gauges, filled a sample at a time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import starmap

from prometheus_client.core import Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

_IN_HELP = {ord("\\"): r"\\", ord("\n"): r"\n"}
_IN_LABELS = _IN_HELP | {ord('"'): r"\""}


@dataclass(frozen=True)
class Detail:
    """The series of one value of a label, such as one name. A scrape has all of them or none."""

    app: str
    label: str
    share: float  # of the app's traffic, so that a small app's names count like a large one's
    write: Callable[["Gauges"], None]


class Gauges(Collector):
    def __init__(self, on_progress: Callable[[], None] = lambda: None) -> None:
        self._families: dict[str, Metric] = {}
        self._on_progress = on_progress
        self.details: list[Detail] = []  # for `budget.spend`
        self.count = 0

    def add(self, name: str, description: str, labels: Mapping[str, str], value: float | None) -> None:
        """A value of None is no series."""
        if value is None:
            return
        self._family(f"rumline_{name}", description).add_sample(f"rumline_{name}", dict(labels), value)
        self.count += 1
        self._on_progress()

    def offer(self, detail: Detail) -> None:
        """Series that are added only if the budget reaches them."""
        self.details.append(detail)
        self._on_progress()

    def extend(self, other: "Gauges") -> None:
        for family in other.collect():
            self._family(family.name, family.documentation).samples += family.samples
        self.count += other.count
        self._on_progress()

    def collect(self) -> Iterable[Metric]:
        return self._families.values()

    def exposition(self) -> bytes:
        """As `generate_latest` writes it, which checks and escapes each label again in every series."""
        label = cache(lambda name, value: f'{name}="{value.translate(_IN_LABELS)}"')
        lines = []
        for name, family in self._families.items():
            lines.append(f"# HELP {name} {family.documentation.translate(_IN_HELP)}\n# TYPE {name} gauge\n")
            for sample in family.samples:
                labels = ",".join(starmap(label, sorted(sample.labels.items())))
                series = f"{name}{{{labels}}}" if labels else name
                lines.append(f"{series} {floatToGoString(sample.value)}\n")  # type: ignore[no-untyped-call]
        return "".join(lines).encode()

    def _family(self, name: str, description: str) -> Metric:
        if name not in self._families:
            self._families[name] = Metric(name, description, "gauge")
        return self._families[name]
