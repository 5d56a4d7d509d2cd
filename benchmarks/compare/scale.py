"""A release comparison among many events, and under a flood of names, within the default limit of memory.

    python -m benchmarks.compare.scale DIRECTORY [--events N] [--flood N]

DIRECTORY keeps the events for the next run, and can be that of benchmarks.server.scale.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from benchmarks.server.scale import DAYS
from benchmarks.server.traffic import APP, add_events
from rumline_aggregator.api.compare import CompareParameters, compare
from rumline_aggregator.context import Context
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.sql import between
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.settings import Limits, Settings
from rumline_core.store import Store


class TimedStore(Store):
    """With no limit on time, so that a busy machine shows in the figures and not as a failure."""

    def __init__(self, settings):
        super().__init__(settings.model_copy(update={"limits": Limits(query_seconds=600)}))
        self.statements = []

    def query(self, *arguments, **options):
        return self._timed(super().query, *arguments, **options)

    def query_arrow(self, *arguments):
        return self._timed(super().query_arrow, *arguments)

    def _timed(self, read, *arguments, **options):
        began_s, cpu_s = time.perf_counter(), time.process_time()
        rows = read(*arguments, **options)
        self.statements.append((time.process_time() - cpu_s, time.perf_counter() - began_s))
        return rows


def measure(title, settings, store, base, head):
    store.statements.clear()
    question = {"app": APP, "base": base, "head": head}
    began_s, cpu_s = time.perf_counter(), time.process_time()
    answer = compare(Context(settings, store), CompareParameters.parse(question.items()))
    wall_s, cpu_s = time.perf_counter() - began_s, time.process_time() - cpu_s
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{title}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU, peak of the process so far {peak_mb:.0f} MB")
    cpu_s, wall_s = max(store.statements)
    limit_s = settings.limits.query_seconds
    print(f"  Costliest statement: {wall_s:.1f} s, {cpu_s:.1f} s of CPU; the default limit is {limit_s:g} s")
    for line in (f"{answer.verdict}: {answer.reason}", *answer.notes):
        print(f"  {line}")
    for side in (answer.base, answer.head):
        during = between(side.start_ms, side.end_ms)
        [(stored,)] = store.query(
            f"SELECT count() FROM events WHERE release = {{release:String}} AND {during}",
            {"release": side.release},
        )
        print(f"  {side.release}: {side.events:,} events by the answer, {stored:,} in the store", flush=True)


def among_many(directory, events):
    settings = Settings(data_dir=directory / "30-days")
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    with TimedStore(settings) as store:
        if not latest_releases(store, APP, 1):
            for start_ms in range(now_ms() - DAYS * DAY_MS, now_ms() - DAY_MS // 2, DAY_MS):
                add_events(store, start_ms, start_ms + DAY_MS, events // DAYS)
        base, head = (found.release for found in latest_releases(store, APP, 100)[-3:-1])
        [(stored,)] = store.query("SELECT count() FROM events")
        measure(f"Two releases among {stored:,} events", settings, store, base, head)


def under_flood(events):
    """Two events in five have a name of 100 characters, and all have a stage, that no other has."""
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(data_dir=Path(directory))
        with TimedStore(settings) as store:
            start_ms = now_ms() - DAY_MS
            store.execute(f"""
                INSERT INTO events (app, time, id, name, release, total_ms, stage_names, stage_ms)
                SELECT '{APP}', fromUnixTimestamp64Milli(toInt64({start_ms} + number * {DAY_MS / events})),
                    sipHash64(number) AS id,
                    if(id % 5 < 2, leftPad(hex(id), 100, '/'), concat('page-', toString(number % 199))),
                    if(number < {events // 2}, 'a', 'b'), 200 + id % 199, ['request', hex(id)], [100, 50]
                FROM numbers({events})
                SETTINGS max_block_size = 16384, min_insert_block_size_bytes = 30000000
            """)
            store.execute(
                f"INSERT INTO releases (app, release, first_ms, last_ms) "
                f"SELECT '{APP}', arrayJoin(['a', 'b']), {start_ms}, {start_ms + DAY_MS}"
            )
            measure(f"{events:,} events in a flood of names and stages", settings, store, "a", "b")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--events", type=int, default=100_000_000, help="0 leaves this part out")
    parser.add_argument("--flood", type=int, default=5_000_000, help="0 leaves this part out")
    options = parser.parse_args()
    if options.events:
        among_many(options.directory, options.events)
    if options.flood:
        under_flood(options.flood)


if __name__ == "__main__":
    main()
