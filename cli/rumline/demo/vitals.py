"""Made-up web vitals that go with a made-up visit's load."""

import random

from rumline.demo.simulation import Visit
from rumline_collector.records import vitals_record
from rumline_core.model.events import Target
from rumline_core.model.vitals import VITALS, VitalReport

_ELEMENTS = {"LCP": "main>article>h2", "INP": "#list>button.row", "CLS": "aside>div.banner"}


def vitals_of(visit: Visit) -> bytes:
    """A line of the spool. It is seeded by the load's id, so a visit always gives the same vitals."""
    load = visit.events[0]
    dice = random.Random(load.id)
    first_byte_ms = sum(load.network.values())
    values: dict[str, float] = {"TTFB": first_byte_ms, "FCP": first_byte_ms + load.stages["static-files"]}
    if load.outcome == "ok":
        blocked_ms = sum(load.stages[stage] for stage in ("template", "handlers"))
        values |= {
            "LCP": first_byte_ms + load.total_ms,
            "INP": 8 * round(blocked_ms * dice.lognormvariate(0, 0.4) / 8),  # browsers round it so
            "CLS": dice.lognormvariate(-3.4 if load.name == "/inbox" else -2.4, 0.8),
        }
    rows = [
        VitalReport(
            load.id,
            metric,
            load.name,
            load.age_ms,
            VITALS[metric].to_millionths(value),
            [Target("element", _ELEMENTS[metric])] if metric in _ELEMENTS else [],
            _phases(metric, round(value), first_byte_ms),
            load.navigation,
            load.cache,
        )
        for metric, value in values.items()
    ]
    return vitals_record(visit.envelope, visit.received_ms * 1_000_000, rows)


def _phases(metric: str, value_ms: int, first_byte_ms: int) -> dict[str, int]:
    if metric == "LCP":  # of text, so nothing is loaded for it
        return {"ttfb": first_byte_ms, "render_delay": value_ms - first_byte_ms}
    if metric == "INP":
        return {"input_delay": value_ms // 8, "processing": 5 * value_ms // 8, "presentation": value_ms // 4}
    return {}
