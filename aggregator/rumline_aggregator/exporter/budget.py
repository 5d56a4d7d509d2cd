"""Keeping a scrape within `limits.series`."""

from collections import Counter

from rumline_aggregator.exporter.gauges import Gauges

# For the health of the aggregator, and of a collector on the same port.
_HEALTH_SERIES = 150


def spend(gauges: Gauges, max_series: int) -> None:
    """Add the offered details, busiest first, and count those that do not fit.

    What was added outright, such as each app's own score, stays whatever the limit.
    """
    left_out = Counter({(detail.app, detail.label): 0 for detail in gauges.details})
    room = max_series - _HEALTH_SERIES - len(left_out)
    full = False
    for detail in sorted(gauges.details, key=lambda detail: -detail.share):
        if not full:
            written = Gauges()
            detail.write(written)
            full = gauges.count + written.count > room
        if full:
            left_out[detail.app, detail.label] += 1
        else:
            gauges.extend(written)
    for (app, label), count in left_out.items():
        description = "Values of the label that have events but no series, because of limits.series."
        gauges.add("left_out_values", description, {"app": app, "label": label}, count)
