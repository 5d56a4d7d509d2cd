"""Memory, table parts and answer time at half of peak load, while dashboards query. Needs wrk.

python -m benchmarks.server.soak [--minutes M]
"""

import argparse
import asyncio
import itertools
import os
import random
import threading
import time
from array import array
from collections import Counter, deque
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import uvloop

from benchmarks.server.intake import run_wrk
from testkit.service import RunningService, running_service

CONNECTIONS = 32
DASHBOARD = ("metrics", "api/summary?app=mail&by=name", "api/series?app=mail", "api/slow?app=mail")
DASHBOARD_INTERVAL_S = 10
_REQUEST = b"POST /beacon HTTP/1.1\r\nhost: x\r\norigin: https://mail.example\r\ncontent-length: %d\r\n\r\n%b"
_BODY = (
    b'{"v":1,"app":"mail","release":"2.14.0","events":[{"id":"s%d","name":"page-%d","total":%d,"stages":'
    b'{"prepare":4,"request":%d,"template":80,"dom":60,"handlers":20,"paint":41}}]}'
)


class Link(asyncio.Protocol):
    """Times each answer from when its request was due, so that a stall cannot hide by slowing the load."""

    def __init__(self, waits_s: "array[float]") -> None:
        self.due_s: deque[float] = deque()
        self._waits_s = waits_s

    def data_received(self, data: bytes) -> None:
        for _ in range(data.count(b"HTTP/1.1 204")):
            self._waits_s.append(time.perf_counter() - self.due_s.popleft())


async def send_steadily(port: int, rate: float, seconds: float) -> tuple[int, "array[float]"]:
    waits_s, chance = array("d"), random.Random(1)
    loop = asyncio.get_running_loop()
    links = [
        await loop.create_connection(lambda: Link(waits_s), "127.0.0.1", port) for _ in range(CONNECTIONS)
    ]
    began_s, count = time.perf_counter(), int(rate * seconds)
    for number, (transport, link) in zip(range(count), itertools.cycle(links)):
        due_s = began_s + number / rate
        if due_s > time.perf_counter():
            await asyncio.sleep(0.001)
        request_ms = int(chance.lognormvariate(5.3, 0.8))
        body = _BODY % (number, number % 50, request_ms + 210, request_ms)
        link.due_s.append(min(due_s, time.perf_counter()))
        transport.write(_REQUEST % (len(body), body))
    await asyncio.sleep(2)
    return count, waits_s


def watch(service: RunningService, samples: list[tuple[float, ...]], stop: threading.Event) -> None:
    parent, [worker] = psutil.Process(service.process.pid), service.workers()
    began_s = time.monotonic()
    while not stop.wait(2):
        worker_mb, parent_mb = (process.memory_info().rss / 1e6 for process in (worker, parent))
        # Merged parts stay on disk for half a minute, so this counts more than the active ones.
        tables = (service.data_dir / "clickhouse/store").glob("*/*/")
        parts = sum(name.count("_") >= 3 for table in tables for name in os.listdir(table))  # noqa: PTH208
        samples.append(((time.monotonic() - began_s) / 60, worker_mb, worker_mb + parent_mb, parts))


def query(service: RunningService, answers: Counter[Any], stop: threading.Event) -> None:
    for path in itertools.cycle(DASHBOARD):
        if stop.wait(DASHBOARD_INTERVAL_S / len(DASHBOARD)):
            return
        answer = service.http.get(f"{service.admin_url}/{path}")
        answers["stale" if "rumline_store_up 0" in answer.text else answer.status_code] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    with TemporaryDirectory() as directory, running_service(directory) as service:
        peak = run_wrk(service.url, 1, 10) / 10
    samples: list[tuple[float, ...]] = []
    answers: Counter[Any] = Counter()
    stop = threading.Event()
    with TemporaryDirectory() as directory, running_service(directory) as service:
        threads = [
            threading.Thread(target=watch, args=(service, samples, stop)),
            threading.Thread(target=query, args=(service, answers, stop)),
        ]
        for thread in threads:
            thread.start()
        try:
            sent, waits_s = uvloop.run(
                send_steadily(int(service.url.rpartition(":")[2]), peak / 2, 60 * minutes)
            )
        finally:
            stop.set()
            for thread in threads:
                thread.join()
        stored = service.events()
        refresh_s = service.metric("rumline_refresh_duration_seconds")

    print(f"Peak {peak:,.0f}/s. At half: {sent:,} sent, {len(waits_s):,} answered, {stored:,} stored")
    p50, p99, p999 = 1000 * np.percentile(waits_s, [50, 99, 99.9])
    print(f"Answer time: p50 {p50:.1f} ms, p99 {p99:.1f} ms, p99.9 {p999:.1f} ms")
    print(f"Dashboard queries by status: {dict(answers)}; last refresh {refresh_s:.1f} s")
    print("Minute  worker MB (most)  service MB (median, most)  parts (most)")
    table = np.array(samples)
    for minute in range(minutes):
        _, worker, whole, parts = table[table[:, 0].astype(int) == minute].T
        memory = f"{worker.max():17.0f} {np.median(whole):19.0f} {whole.max():6.0f}"
        print(f"{minute + 1:6} {memory} {parts.max():13.0f}")


if __name__ == "__main__":
    main()
