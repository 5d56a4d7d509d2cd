"""Query time and disk use at 100 million events.

python -m benchmarks.server.scale DIRECTORY [--events N]

DIRECTORY keeps the events for the next run. Filling it takes about half an hour and 4 GB.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.server.traffic import APP, add_events
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.query.results import Summary
from rumline_aggregator.rollups.retention import apply_retention
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store import Store
from tests.support.store import roll_all

DAYS = 30
# For making the events and for the answer from raw rows. All else runs within the default limits.
UNLIMITED = Limits(query_seconds=1800, query_memory_bytes=8 << 30)


def fill(settings: Settings, days: int, events_a_day: int, end_ms: int) -> int:
    """Gives the time of the last event."""
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    with Store(settings.model_copy(update={"limits": UNLIMITED})) as store:
        if not last_event_times(store):
            for day in range(days, 0, -1):
                add_events(store, end_ms - day * DAY_MS, end_ms - (day - 1) * DAY_MS, events_a_day)
    with Store(settings) as store:
        end_ms = last_event_times(store)[APP]
        roll_all(store, end_ms)
        apply_retention(store, settings, end_ms)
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


def compare_summaries(settings: Settings, end_ms: int) -> None:
    month = Query(TIMINGS, (APP,), end_ms - DAYS * DAY_MS, end_ms + 1)
    answers: list[Summary] = []

    def summary_s(settings: Settings, runs: int, exact: bool) -> float:
        with Store(settings) as store:
            query = replace(month.by("name"), exact=exact)
            return median_s(
                lambda: answers.append(Engine(store, settings, lambda: end_ms).timings(query)), runs
            )

    rolled_s = summary_s(settings, 7, exact=False)
    raw_s = summary_s(settings.model_copy(update={"limits": UNLIMITED}), 1, exact=True)
    print(
        f"30-day summary by name: {rolled_s:.2f} s, from raw rows {raw_s:.1f} s: {raw_s / rolled_s:.0f} times"
    )
    pairs = list(zip(answers[0].groups, answers[-1].groups, strict=True))
    error = max(
        ours.percentiles_ms[p] / true.percentiles_ms[p] - 1 for ours, true in pairs for p in (50, 95, 99)
    )
    print(f"  APDEX equal: {all(a.apdex == b.apdex for a, b in pairs)}; percentiles up to {error:.2%} high")


def print_disk_use(settings: Settings) -> None:
    with Store(settings) as store:
        [(events,)] = store.query("SELECT count() FROM events")
        tables = store.query("SELECT table, sum(bytes_on_disk) FROM system.parts WHERE active GROUP BY table")
    shares = ", ".join(f"{table} {size / events:.1f}" for table, size in tables if size > events / 20)
    print(f"{events:,} events: {sum(size for _, size in tables) / events:.1f} bytes each on disk ({shares})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--events", type=int, default=100_000_000)
    parser.add_argument("--fill-only", action="store_true")
    arguments = parser.parse_args()
    long, short = (Settings(data_dir=arguments.directory / name) for name in ("30-days", "3-days"))
    events_a_day = -(-arguments.events // DAYS)
    long_end_ms = fill(long, DAYS, events_a_day, now_ms())
    short_end_ms = fill(short, 3, events_a_day, long_end_ms)
    print_disk_use(long)
    if not arguments.fill_only:
        compare_summaries(long, long_end_ms)
        long_s, short_s = refresh_s(long, long_end_ms), refresh_s(short, short_end_ms)
        print(f"Metrics refresh: {long_s:.2f} s, with 3 days {short_s:.2f} s: {long_s / short_s:.2f} times")


if __name__ == "__main__":
    main()
