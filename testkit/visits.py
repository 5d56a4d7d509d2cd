"""Visits of a small shop, as beacons and as stored rows."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from rumline_collector.records import vitals_record
from rumline_core.model.events import Target
from rumline_core.model.vitals import VITALS, VitalReport
from testkit.store import envelope, event, put, record

CART = "api.example.com/cart/:id"
_PLATFORMS = (
    {"os": "windows", "browser": "chrome", "device": "desktop"},
    {"os": "macos", "browser": "safari", "device": "desktop"},
    {"os": "android", "browser": "chrome", "device": "mobile"},
    {"os": "ios", "browser": "safari", "device": "mobile"},
)
_IDS = itertools.count()


@dataclass(frozen=True)
class Trouble:
    where: dict = field(default_factory=dict)
    request_ms: int = 0  # added to the cart's request
    render_ms: int = 0
    server_ms: int = 0
    errors: float = 0
    vitals: dict = field(default_factory=dict)  # a factor for each


def put_visits(store, app, span, visits, *troubles, release="1", countries=("DE", "BR", "US")):
    """Each is a load with its vitals and two transitions, at one moment of the span."""
    rng, records = np.random.default_rng([visits, len(troubles), *release.encode()]), []
    for time_ms in np.linspace(*span, visits, endpoint=False).astype(int).tolist():
        audience = {**_PLATFORMS[rng.integers(4)], "country": countries[rng.integers(len(countries))]}
        tags = {"plan": "pro" if rng.random() < 0.3 else "free"}
        labels = {**audience, "tag.plan": tags["plan"], "release": release}
        pace = (
            rng.lognormal(0, 0.25)
            * (1 + (audience["device"] == "mobile"))
            * (1 + 3 * (labels["country"] == "IN"))
        )
        sender = {"app": app, "release": release, "visit": f"v{next(_IDS)}", "tags": tags, **audience}

        def hit(name, labels=labels):
            return [
                trouble for trouble in troubles if trouble.where.items() <= (labels | {"name": name}).items()
            ]

        events = [_event(rng, name, pace, hit(name)) for name in ("/", "/cart", "/search")]
        records.append(record(events, time_ms, **sender))
        records.append(vitals_record(envelope(**sender), time_ms * 1_000_000, _vitals(rng, pace, hit("/"))))
    put(store, *records)


def _event(rng, name, pace, troubles):
    cart_ms, user_ms, render_ms, server_ms = (
        (pace * rng.lognormal(np.log([100, 60, 80, 120]), 0.2)).astype(int).tolist()
    )
    cart_ms += sum(trouble.request_ms for trouble in troubles)
    render_ms += sum(trouble.render_ms for trouble in troubles)
    return event(
        cart_ms + user_ms + render_ms,
        name,
        kind="load" if name == "/" else "transition",
        outcome="error" if rng.random() < 0.005 + sum(trouble.errors for trouble in troubles) else "ok",
        network={"connect": 20, "server": server_ms + sum(trouble.server_ms for trouble in troubles)}
        if name == "/"
        else None,
        attribution=[Target("request", CART, cart_ms), Target("request", "api.example.com/user", user_ms)],
        request=cart_ms + user_ms,
        render=render_ms,
    )


def _vitals(rng, pace, troubles):
    reports = []
    for metric, typical in (("LCP", 1200 * pace), ("INP", 60 * pace), ("CLS", 0.02)):
        value = (
            typical * rng.lognormal(0, 0.2) * np.prod([trouble.vitals.get(metric, 1) for trouble in troubles])
        )
        element = Target("element", f"#{metric.lower()}")
        reports.append(
            VitalReport(f"m{next(_IDS)}", metric, "/", 0, VITALS[metric].to_millionths(value), [element])
        )
    return reports
