"""CPU time for a page view on each route, over all processes and up to the stored rows.

python -m benchmarks.server.page_views [--views N] [--per-second N]

A page view is a load, two transitions and five vitals. For Faro and OpenTelemetry they are captures of the
real SDKs from ../shared, each time with new ids and times.
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.server.intake import cpu_s
from testkit.command import eventually
from testkit.sdk_payloads import FARO, TRACE, protobuf
from testkit.service import RunningService, running_service
from testkit.shared import DATA

Request = tuple[str, bytes, str]  # the route, the body and its type

MEASUREMENTS = 8
JSON = "application/json"
_IDS = re.compile(
    r'("(?:id|parentId|faroNavigationId|navigation_entry_id|traceId|spanId|parentSpanId)":")(?!unknown)\w{6}'
)
_VITAL_IDS = re.compile(r"v6-(\d{13})")
_NANOSECONDS = re.compile(r'(?<=Nano":")\d+')


def captured(name: str, view: int) -> list[Request]:
    def later(text: str) -> str:
        text = _NANOSECONDS.sub(lambda match: str(int(match[0]) + view * 10**9), text)
        return _VITAL_IDS.sub(lambda match: f"v6-{int(match[1]) + view * 1000}", text)

    return [
        (
            request["path"].replace("/collect", FARO),
            later(_IDS.sub(rf"\g<1>{view:06x}", request["body"])).encode(),
            JSON,
        )
        for request in json.loads((DATA / "sdk-captures" / f"{name}.json").read_text())["requests"]
        if request["method"] == "POST"
    ]


def as_protobuf(view: int) -> list[Request]:
    requests = captured("otlp-json", view)
    return [
        (route, protobuf(route, json.loads(body)), "application/x-protobuf") for route, body, _ in requests
    ]


def native(view: int) -> list[Request]:
    network = {"dns": 0, "connect": 0, "server": 303, "other": 31}
    target = {"type": "request", "target": "shop.example/api/messages/:id", "ms": 415, "stage": "request"}
    transition = {
        "total": 521,
        "stages": {"request": 415, "paint": 90},
        "trace": TRACE,
        "attribution": [target],
    }
    vitals = [
        {
            "id": f"{view}",
            "metric": metric,
            "value": 0.1,
            "name": "/inbox",
            "attribution": {"target": "#hero"},
        }
        for metric in ("FCP", "TTFB", "LCP", "INP", "CLS")
    ]
    load = {"id": f"{view}-0", "kind": "load", "name": "/inbox", "total": 278, "network": network}
    contents = (
        {"events": [load], "vitals": vitals[:2]},
        {"events": [transition | {"id": f"{view}-1", "name": "open-message"}], "vitals": vitals[2:3]},
        {"events": [transition | {"id": f"{view}-2", "name": "save-draft"}]},
        {"vitals": vitals[3:]},
    )
    envelope = {"v": 1, "app": "shop", "release": "2.14.0", "visit": f"{view}"}
    return [("/beacon", json.dumps(envelope | content).encode(), "text/plain") for content in contents]


def send(service: RunningService, requests: list[Request]) -> None:
    for route, body, content_type in requests:
        service.http.post(
            service.url + route, content=body, headers={"content-type": content_type}
        ).raise_for_status()


def measure(page_view: Callable[[int], list[Request]], count: int, per_second: int) -> tuple[float, float]:
    """CPU ms for each page view, and the seconds from the last part of one more until it is in the API."""
    *views, last = map(page_view, range(count + 1))
    with TemporaryDirectory() as directory, running_service(directory, "--refresh", 3600) as service:
        before_s, began_s = cpu_s(service.process.pid), time.monotonic()
        for place, requests in enumerate(views):
            time.sleep(max(0, began_s + place / per_second - time.monotonic()))
            send(service, requests)
        while service.metric("rumline_events_shipped_total") < MEASUREMENTS * count:
            if time.monotonic() - began_s > count / per_second + 120:
                raise SystemExit("not every measurement was stored")
            time.sleep(1)
        used_s = cpu_s(service.process.pid) - before_s
        if service.events("shop") != 3 * count:
            raise SystemExit("not every event was stored once")
        send(service, last)
        sent_s = time.monotonic()
        eventually(lambda: service.events("shop") == 3 * (count + 1), "the last page view")
        return 1000 * used_s / count, time.monotonic() - sent_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", type=int, default=1000)
    parser.add_argument("--per-second", type=int, default=50)
    arguments = parser.parse_args()
    routes = {
        "native": native,
        "Faro": partial(captured, "faro"),
        "OTLP, JSON": partial(captured, "otlp-json"),
        "OTLP, protobuf": as_protobuf,
    }
    print(f"{'':16}requests     bytes   CPU ms  against native  s to the API")
    native_ms = None
    for name, page_view in routes.items():
        cost_ms, delay_s = measure(page_view, arguments.views, arguments.per_second)
        native_ms = native_ms or cost_ms
        requests = page_view(0)
        size = sum(len(body) for _, body, _ in requests)
        print(
            f"{name:16}{len(requests):8}{size:10}{cost_ms:9.1f}{cost_ms / native_ms:16.1f}{delay_s:14.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
