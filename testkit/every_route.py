"""A little traffic of every kind, and a request to every route that reads it."""

import random

import httpx

from rumline_aggregator.aggregator import admin_routes
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_collector.records import vitals_record
from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.model.datasets import DATASETS
from rumline_core.model.events import Target
from rumline_core.model.vitals import VitalReport
from testkit.admin import serving_admin
from testkit.store import envelope, event, put, record, roll_all

APPS = ("shop", "mail")
NAMES = ("/checkout", "/")
TARGET = "api.example.com/cart"
_NOT_ASKED = ("/static/{name}", "/api/incident")  # the second needs an incident, and this traffic opens none


def put_traffic(store, now_ms):
    """Two releases of each app, of which the second is slower. Its first hour is rolled up."""
    chance, records = random.Random(1), []
    for app in APPS:
        for visit in range(120):
            is_new = visit >= 60
            time_ms = now_ms - (visit % 4 + 1) * MINUTE_MS - (0 if is_new else 2 * HOUR_MS)
            labels = {"app": app, "release": str(1 + is_new), "visit": str(visit), "tags": {"plan": "pro"}}
            labels["device"] = chance.choice(["desktop", "mobile"])
            ms, name = round(chance.lognormvariate(7.5 if is_new else 6, 0.3)), NAMES[visit % 2]
            targets = [Target("request", TARGET, ms // 2, "request")]
            events = [
                event(ms, name, kind=kind, attribution=targets, request=ms // 2, network=network)
                for kind, network in (("load", {"server": 90}), ("transition", {}))
            ]
            vitals = [VitalReport("", "LCP", name, 0, ms * 1000, targets)]
            records += [
                record(events, time_ms, **labels),
                vitals_record(envelope(**labels), time_ms * 10**6, vitals),
            ]
    put(store, *records)
    for dataset in DATASETS:
        roll_all(store, now_ms - HOUR_MS // 2, dataset)


def failing_routes(context, app):
    """Each route that does not answer 200, with what it says. The metrics are refreshed too."""
    Snapshot(context).refresh()
    asked, releases = {"app": app, "window": "6h"}, {"base": "1", "head": "2"}
    failures = {}
    with serving_admin(context) as url, httpx.Client(base_url=url, trust_env=False, timeout=120) as http:
        [slow, *_] = http.get("/api/slow", params=asked).json().get("events") or [{"id": "0"}]
        special = {
            "/api/canary": {"app": app, **releases},
            "/api/compare": {"app": app, **releases},
            "/api/event": {"app": app, "id": slow["id"], "time": slow.get("time")},
            "/api/explain": {"app": app, "window": "10m"},
            "/event": {"app": app, "id": slow["id"], "time": slow.get("time")},
            "/target": asked | {"target": TARGET},
        }
        for route in admin_routes(context):
            if "GET" not in route.methods or route.path in _NOT_ASKED:
                continue
            # A route that takes no range, or no app, says so.
            for parameters in (special.get(route.path, asked), {"app": app}, {}):
                answer = http.get(route.path, params=parameters)
                if answer.status_code != 400 or "unknown parameter" not in answer.text.lower():
                    break
            if answer.status_code != 200:
                failures[route.path] = f"{answer.status_code} {answer.text[-600:]}"
    return failures
