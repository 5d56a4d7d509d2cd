"""A set of gauges, filled a sample at a time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector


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
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)

    def _family(self, name: str, description: str) -> Metric:
        if name not in self._families:
            self._families[name] = Metric(name, description, "gauge")
        return self._families[name]
