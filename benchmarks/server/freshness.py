"""How long after its 204 a beacon shows, with the default settings.

python -m benchmarks.server.freshness
"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from testkit.command import eventually
from testkit.service import RunningService, running_service

BEACONS = 20
SPACING_S = 2


def delays_s(service: RunningService, number: int) -> tuple[float, float]:
    time.sleep(SPACING_S * (number + random.Random(number).random()))
    name = f"probe-{number}"
    service.send({"name": name, "total": 100}).raise_for_status()
    sent_s = time.monotonic()
    eventually(lambda: service.summary(name=name), "the API")
    api_s = time.monotonic() - sent_s
    eventually(lambda: f'name="{name}"' in service.metrics(), "the metrics")
    return api_s, time.monotonic() - sent_s


def main() -> None:
    with (
        TemporaryDirectory() as directory,
        running_service(directory) as service,
        ThreadPoolExecutor(BEACONS) as pool,
    ):
        results = list(pool.map(lambda number: delays_s(service, number), range(BEACONS)))
    for place, delays in zip(("/api/summary", "/metrics"), zip(*results, strict=True), strict=True):
        print(f"{place}: median {statistics.median(delays):.1f} s, longest {max(delays):.1f} s")


if __name__ == "__main__":
    main()
