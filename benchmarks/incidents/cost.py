"""The CPU time of watching, against the metrics and on wide traffic, and the time of explain.

    python -m benchmarks.incidents.cost watch [--apps 20] [--rate 1]
    python -m benchmarks.incidents.cost wide
    python -m benchmarks.incidents.cost explain DIRECTORY

DIRECTORY is one that benchmarks.server.scale has filled. Exits with 1 if a figure misses its target.
"""

import argparse
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.server.scale import median_s
from benchmarks.server.traffic import APP, add_events
from benchmarks.server.wide_traffic import cpu_s, widen
from rumline_aggregator.api.explain import ExplainParameters, explain
from rumline_aggregator.api.timings import SummaryParameters, summary
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.watcher import MAX_INTERVAL_S, Watcher
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_core.clock import HOUR_MS, MINUTE_MS, SECOND_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store import Store

_HISTORY_MS = 4 * HOUR_MS
_MEASURED_REFRESHES = 2
_PATIENT = Limits(query_seconds=600)


def fill(store, apps, rate, start_ms, end_ms):
    add_events(store, start_ms, end_ms, round(rate * (end_ms - start_ms) / SECOND_MS))
    for number in range(1, apps):
        for table in ("events", "releases"):
            store.execute(
                f"INSERT INTO {table} SELECT * REPLACE ('app-{number}' AS app) "
                f"FROM (SELECT * FROM {table} WHERE app = '{APP}')"
            )
    store.execute("OPTIMIZE TABLE events FINAL")
    writer = RollupWriter(store, TIMINGS, lambda: end_ms)
    while writer.step():
        pass


def watching(apps, rate):
    """Over ten minutes, in which every baseline is fitted. Usually they last 20 minutes to 2 days."""
    end_ms = now_ms()
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(data_dir=Path(directory), limits=_PATIENT)
        with Store(settings) as store:
            fill(store, apps, rate, end_ms - _HISTORY_MS, end_ms)
            ticks_ms = range(end_ms - 10 * MINUTE_MS, end_ms, MAX_INTERVAL_S * SECOND_MS)
            clock, spent_s = Counter(), Counter()
            context = Context(settings, store, lambda: clock["ms"])
            watcher, snapshot = Watcher(context, Lease(store)), Snapshot(context)
            for place, clock["ms"] in enumerate(ticks_ms):
                spent_s["watch"] += cpu_s(watcher.step)
                if place % (len(ticks_ms) // _MEASURED_REFRESHES) == 0:
                    spent_s["refresh"] += cpu_s(snapshot.refresh)
    watch_s = spent_s["watch"] / len(ticks_ms)
    refresh_s = spent_s["refresh"] / _MEASURED_REFRESHES * MAX_INTERVAL_S / settings.refresh
    print(f"{apps} apps at {rate:g} events a second each, CPU time in {MAX_INTERVAL_S} s:")
    print(f"  watching {watch_s:.2f} s, refreshing the metrics {refresh_s:.2f} s: {watch_s / refresh_s:.2f}")
    return watch_s <= refresh_s


def watching_wide():
    """Five minutes from a fresh start, on 400,000 events in two hours."""
    end_ms, spent_s = now_ms(), {}
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(
            data_dir=Path(directory), limits=Limits(query_seconds=600, query_memory_bytes=4 << 30)
        )
        with Store(settings) as store:
            add_events(store, end_ms - 2 * HOUR_MS, end_ms, 400_000)
            for traffic in ("narrow", "wide"):
                if traffic == "wide":
                    widen(store, end_ms)
                ticks_ms = range(end_ms - 5 * MINUTE_MS, end_ms, MAX_INTERVAL_S * SECOND_MS)
                clock = Counter(ms=ticks_ms[0])
                watcher = Watcher(Context(settings, store, partial(clock.get, "ms")), Lease(store))
                spent_s[traffic] = 0
                for clock["ms"] in ticks_ms:
                    spent_s[traffic] += cpu_s(watcher.step)
                    if problems := list(watcher.problems()):
                        raise SystemExit(problems[0][1])
    ratio = spent_s["wide"] / spent_s["narrow"]
    print(f"CPU time: narrow {spent_s['narrow']:.1f} s, wide {spent_s['wide']:.1f} s: {ratio:.1f} times")
    return ratio <= 3


def explaining(directory):
    settings = Settings(data_dir=directory / "30-days", limits=_PATIENT)
    with Store(settings) as store:
        end_ms = last_event_times(store)[APP]
        context = Context(settings, store, lambda: end_ms)

        def asking(route, model, window):
            given = model.parse([("app", APP), ("window", window)])
            return median_s(lambda: route(context, given), 5)

        [(events,)] = store.query("SELECT count() FROM events")
        summary_s = asking(summary, SummaryParameters, "30d")
        explain_s = asking(explain, ExplainParameters, "1h")
    print(f"Among {events:,} events: explain 1h {explain_s:.2f} s, summary 30d {summary_s:.2f} s")
    return explain_s <= max(2, 2 * summary_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(dest="part", required=True)
    watch = parts.add_parser("watch")
    watch.add_argument("--apps", type=int, default=20)
    watch.add_argument("--rate", type=float, default=1, help="events a second, of each app")
    parts.add_parser("wide")
    parts.add_parser("explain").add_argument("directory", type=Path)
    options = parser.parse_args()
    runs = {
        "watch": lambda: watching(options.apps, options.rate),
        "wide": watching_wide,
        "explain": lambda: explaining(options.directory),
    }
    if not runs[options.part]():
        raise SystemExit("Missed the target")


if __name__ == "__main__":
    main()
