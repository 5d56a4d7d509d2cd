"""The text of a scrape, against the Prometheus client's own."""

import math

from prometheus_client import CollectorRegistry, generate_latest

from rumline_aggregator.exporter.gauges import Gauges


def test_it_is_what_the_library_writes():
    gauges, registry = Gauges(), CollectorRegistry()
    for value in (1, 0.25, 1e21, 12_345_678.9, math.inf, math.nan):
        gauges.add("one", 'A \\ "text"\nof two lines.', {"name": f'a\\"\n{{ö}}{value}', "app": ""}, value)
    gauges.add("other", "With no labels.", {}, 0)
    registry.register(gauges)
    assert gauges.exposition() == generate_latest(registry)
