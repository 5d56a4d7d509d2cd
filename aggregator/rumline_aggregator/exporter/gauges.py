"""A set of gauges, filled a sample at a time."""

from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector


class Gauges(Collector):
    def __init__(self) -> None:
        self._families: dict[str, Metric] = {}

    def add(self, name: str, description: str, labels: Mapping[str, str], value: float | None) -> None:
        """A value of None is no series."""
        if value is None:
            return
        name = f"rumline_{name}"
        if name not in self._families:
            self._families[name] = Metric(name, description, "gauge")
        self._families[name].add_sample(name, dict(labels), value)

    def collect(self) -> Iterable[Metric]:
        return self._families.values()

    def exposition(self) -> bytes:
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)
