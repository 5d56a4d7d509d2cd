"""How long a beacon takes to be answered and to be readable, during and after a flood of orphan spans.

python -m benchmarks.server.sdk_flood [--spans N]

The flood goes to a service that this starts on loopback, from eight connections, and ends by itself.
"""

import argparse
import gzip
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import httpx
import orjson

from rumline_collector.formats.sdk import MAX_ITEMS
from testkit.sdk_payloads import TRACES, orphan_spans
from testkit.service import RunningService, running_service

_CONNECTIONS = 8
_AFTERWARDS_S = 30  # orphans wait 20 s for their parents


def probe(service: RunningService, number: int) -> tuple[float, float]:
    """The seconds until a beacon is answered, and until its event is in the API."""
    began_s = time.monotonic()
    service.send({"name": "open", "total": 5}).raise_for_status()
    answered_s = time.monotonic() - began_s
    while service.events() < number and time.monotonic() - began_s < 300:
        time.sleep(0.25)
    return answered_s, time.monotonic() - began_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spans", type=int, default=200_000)
    spans = parser.parse_args().spans
    documents = (orphan_spans("flood", MAX_ITEMS, first)[1] for first in range(1, spans, MAX_ITEMS))
    bodies = [gzip.compress(orjson.dumps(document)) for document in documents]
    headers = {"content-type": "application/json", "content-encoding": "gzip"}
    with (
        TemporaryDirectory() as directory,
        running_service(directory) as service,
        httpx.Client(base_url=service.url, headers=headers, trust_env=False, timeout=300) as http,
        ThreadPoolExecutor(_CONNECTIONS) as pool,
    ):
        numbers = itertools.count(1)
        quiet, flooded = [probe(service, next(numbers)) for _ in range(3)], []
        requests = [pool.submit(http.post, TRACES, content=body) for body in bodies]
        while not requests[-1].done():
            flooded.append(probe(service, next(numbers)))
        until_s = time.monotonic() + _AFTERWARDS_S
        while time.monotonic() < until_s:
            flooded.append(probe(service, next(numbers)))
        statuses = Counter(request.result().status_code for request in requests)
    print(f"{spans:,} spans in {sum(map(len, bodies)) / 1e6:.1f} MB, answered with {dict(statuses)}")
    for title, probes in (("before", quiet), ("during and after", flooded)):
        answered_s, readable_s = map(max, zip(*probes, strict=True))
        print(
            f"{title}: {len(probes)} beacons, answered within {answered_s:.2f} s, "
            f"readable within {readable_s:.1f} s"
        )


if __name__ == "__main__":
    main()
