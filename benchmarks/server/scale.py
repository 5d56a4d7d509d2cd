"""Query time, the accuracy of samples and disk use at 100 million events.

python -m benchmarks.server.scale DIRECTORY [--events N] [--days N] [--only PART ...]

DIRECTORY keeps the events for the next run. Filling it takes about half an hour and 4 GB, and goes on where
it was cut off.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import httpx

from benchmarks.server.sample_accuracy import print_sample_accuracy
from benchmarks.server.traffic import APP, add_events
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store import Store
from testkit.admin import serving_admin
from testkit.store import roll_all

DAYS = 30
# For making the events and for the answers from raw rows. All else runs within the default limits.
UNLIMITED = Limits(query_seconds=1800, query_memory_bytes=8 << 30)
PARTS = ("disk", "pages", "speed", "accuracy", "refresh")
SUMMARY = "/api/summary?by=name"
# The aim for each page, in seconds or else in times the summary's.
PAGES = {
    f"/api/opportunities?window={DAYS}d": (2, 5),
    "/releases?": (2, 5),
    f"/releases?window={DAYS}d": (2, 5),
    f"/?window={DAYS}d": (1.5, 4),
}
REQUESTS = (
    "/api/summary?",
    f"{SUMMARY}&device=desktop&browser=chrome&tag.plan=free",
    f"{SUMMARY}&os=ios&country=BB&tag.plan=pro",
    "/api/summary?os=ios&country=BB&tag.plan=pro",
    "/api/summary?name=page-49&country=TT&browser_version=other 27",
    "/api/summary?device=desktop&os=ios&tag.checkout=b",
    "/api/summary?by=browser,country",
    "/api/summary?by=tag.plan,os",
    "/api/summary?by=name,tag.checkout",
    "/api/summary?by=name,country",
    "/api/summary?by=name,browser_version",
    "/api/summary?by=release",
    f"{SUMMARY}&network=include",
    "/api/attribution?",
    "/api/slow?",
    "/?device=mobile",
    "/api/explain?window=1h",
)


def fill(settings: Settings, days: int, events_a_day: int, end_ms: int) -> int:
    """Gives the time of the last event."""
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    with Store(settings.model_copy(update={"limits": UNLIMITED})) as store:
        [(first_ms, last_ms)] = store.query("SELECT min(first_ms), max(last_ms) FROM releases")
        start_ms = first_ms or end_ms - days * DAY_MS
        for day in range(round((last_ms - first_ms) / DAY_MS), days):
            add_events(store, start_ms + day * DAY_MS, start_ms + (day + 1) * DAY_MS, events_a_day)
    with Store(settings) as store:
        end_ms = last_event_times(store)[APP]
        roll_all(store, end_ms)
        while store.query("SELECT count() FROM system.merges")[0][0]:
            time.sleep(1)
    return end_ms


def median_s(work: Callable[[], object], runs: int) -> float:
    times_s = []
    for _ in range(runs):
        began_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began_s)
    return statistics.median(times_s)


def refresh_s(settings: Settings, end_ms: int) -> float:
    with Store(settings) as store:
        return median_s(Snapshot(Context(settings, store, lambda: end_ms)).refresh, 7)


def print_pages(settings: Settings, end_ms: int) -> None:
    """The CPU time is that of the whole process, and says more than the clock does on a busy machine."""
    with (
        Store(settings) as store,
        serving_admin(Context(settings, store, lambda: end_ms)) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):

        def cost(path: str) -> tuple[float, float]:
            client.get(f"{path}&app={APP}").raise_for_status()
            began_s = time.process_time()
            took_s = median_s(lambda: client.get(f"{path}&app={APP}").raise_for_status(), 3)
            return took_s, (time.process_time() - began_s) / 3

        summary_s, summary_cpu_s = cost(f"{SUMMARY}&window={DAYS}d")
        print(f"{summary_s:6.2f} s, {summary_cpu_s:.2f} s of CPU  {SUMMARY}")
        for path, (aim_s, aim_times) in PAGES.items():
            took_s, cpu_s = cost(path)
            over = "  (over the aim)" if took_s > max(aim_s, aim_times * summary_s) else ""
            print(f"{took_s:6.2f} s, {cpu_s:.2f} s of CPU  {path}: {took_s / summary_s:.1f} summaries{over}")


def print_speed(settings: Settings, month: Query) -> None:
    with (
        Store(settings) as store,
        serving_admin(Context(settings, store, lambda: month.end_ms - 1)) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):

        def request_s(path: str, runs: int) -> float:
            window = "" if "window=" in path else f"&window={DAYS}d"
            return median_s(lambda: client.get(f"{path}&app={APP}{window}").raise_for_status(), runs)

        summary_s = request_s(SUMMARY, 7)
        allowed_s = max(2, 2 * summary_s)
        print(f"{summary_s:6.2f} s  {SUMMARY}")
        for path in REQUESTS:
            took_s = request_s(path, 3)
            print(f"{took_s:6.2f} s  {path}{'' if took_s <= allowed_s else '  (over the aim)'}")
        rolled = Engine(store, settings, lambda: month.end_ms).timings(month.by("name"))

    with Store(settings.model_copy(update={"limits": UNLIMITED})) as store:
        began_s = time.perf_counter()
        exact = Engine(store, settings).timings(replace(month.by("name"), exact=True))
        raw_s = time.perf_counter() - began_s
    print(f"The summary by name from raw rows: {raw_s:.1f} s, {raw_s / summary_s:.0f} times as long")
    pairs = list(zip(rolled.groups, exact.groups, strict=True))
    error = max(
        ours.percentiles_ms[p] / true.percentiles_ms[p] - 1 for ours, true in pairs for p in (50, 95, 99)
    )
    print(f"  APDEX equal: {all(a.apdex == b.apdex for a, b in pairs)}; percentiles up to {error:.2%} high")


def print_disk_use(settings: Settings) -> None:
    with Store(settings) as store:
        [(events,)] = store.query("SELECT count() FROM events")
        tables = store.query("SELECT table, sum(bytes_on_disk) FROM system.parts WHERE active GROUP BY table")
        [(targets,)] = store.query(
            "SELECT sum(column_bytes_on_disk) FROM system.parts_columns "
            "WHERE active AND match(column, '^(target|document|server_timing)')"
        )
    total = sum(size for _, size in tables)
    shares = ", ".join(f"{table} {size / events:.1f}" for table, size in tables if size > events / 20)
    print(f"{events:,} events: {total / events:.1f} bytes each on disk ({shares})")
    print(f"  without the columns of their three targets: {(total - targets) / events:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--events", type=int, default=100_000_000)
    parser.add_argument("--days", type=int, default=DAYS, help="over which the events are spread")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="with none, it only fills")
    arguments = parser.parse_args()
    long, short = (Settings(data_dir=arguments.directory / name) for name in ("30-days", "3-days"))
    events_a_day = -(-arguments.events // arguments.days)
    end_ms = fill(long, arguments.days, events_a_day, now_ms())
    month = Query(TIMINGS, (APP,), end_ms + 1 - DAYS * DAY_MS, end_ms + 1)
    if "disk" in arguments.only:
        print_disk_use(long)
    if "pages" in arguments.only:
        print_pages(long, end_ms)
    if "speed" in arguments.only:
        print_speed(long, month)
    if "accuracy" in arguments.only:
        with Store(long.model_copy(update={"limits": UNLIMITED})) as store:
            print_sample_accuracy(Engine(store, long, lambda: end_ms), month)
    if "refresh" in arguments.only:
        long_s, short_s = refresh_s(long, end_ms), refresh_s(short, fill(short, 3, events_a_day, end_ms))
        print(f"Metrics refresh: {long_s:.2f} s, with 3 days {short_s:.2f} s: {long_s / short_s:.2f} times")


if __name__ == "__main__":
    main()
