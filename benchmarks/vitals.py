"""CPU time of shipping, refreshing and querying with many vitals in the store.

python -m benchmarks.vitals [--vitals N] [--days N]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.vitals import add_vitals
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_collector.records import VITALS, read_records, vitals_record
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Settings
from rumline_core.store import QueryLimitError, Store
from rumline_core.store.ingest import ingest
from rumline_core.store.periods import Period, write_periods

APP = "shop"
BATCH = 1000


def fill(store: Store, count: int, start_ms: int, end_ms: int) -> None:
    """Evenly spread over 100 pages, 3 devices and 20 countries, with log-normal values."""
    labels = "app, time, id, metric, name, release, browser, device, country, millionths"
    rows = f"""
        SELECT '{APP}',
            fromUnixTimestamp64Milli(toInt64({start_ms} + number * {(end_ms - start_ms) / count})),
            sipHash64(number), ['LCP', 'INP', 'CLS', 'FCP', 'TTFB'][1 + number % 5],
            '/page' || toString(intHash32(number) % 100), '1', 'chrome',
            ['desktop', 'mobile', 'tablet'][1 + number % 3], toString(intHash64(number) % 20),
            toUInt32([2e6, 1.5e5, 5e4, 1e6, 4e5][1 + number % 5] * randLogNormal(0, 0.6)), 1
        FROM numbers({count})"""
    store.execute(f"INSERT INTO vitals ({labels}, version) {rows}")
    store.execute(f"INSERT INTO vital_reports ({labels}, sequence) {rows}")
    for tier_ms in WEB_VITALS.tiers_ms:
        starts_ms = range(start_ms - start_ms % tier_ms, end_ms, tier_ms)
        write_periods(store, (Period(tier_ms, ms, arrivals=1) for ms in starts_ms), WEB_VITALS.ledger)


def measure(store: Store, title: str, work: Callable[[], object]) -> None:
    while store.query("SELECT count() FROM system.merges")[0][0]:
        time.sleep(0.2)
    cpu_s, wall_s = time.process_time(), time.monotonic()
    try:
        work()
    except QueryLimitError:
        title += " (refused)"
    print(
        f"{title:48} {time.process_time() - cpu_s:7.2f} s CPU {time.monotonic() - wall_s:7.2f} s", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vitals", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=2)
    options = parser.parse_args()
    end_ms = now_ms()
    query = Query(WEB_VITALS, (APP,), end_ms - options.days * DAY_MS, end_ms)
    with tempfile.TemporaryDirectory() as directory, Store(Settings(data_dir=Path(directory))) as store:
        context = Context(Settings(), store, lambda: end_ms)

        def ship(first: int) -> None:
            vitals = [
                VitalReport(str(number), "LCP", "/page1", 0, 1) for number in range(first, first + BATCH)
            ]
            line = vitals_record((APP, "1", ("chrome", "mobile", "1"), "", {}, 0), end_ms * 10**6, vitals)
            ingest(store, WEB_VITALS, read_records(line).rows[VITALS][0], max_age_ms=0)

        def roll() -> None:
            writer = RollupWriter(store, WEB_VITALS, context.clock)
            while writer.step():
                pass

        def by_page() -> None:
            context.engine().vitals(query, [(), ("name",)])

        ship(0)
        measure(store, f"ship {BATCH:,} vitals into an empty store", partial(ship, BATCH))
        fill(store, options.vitals, query.start_ms, end_ms)
        measure(store, f"ship {BATCH:,} vitals beside {options.vitals:,}", partial(ship, 2 * BATCH))
        measure(store, "refresh the gauges", partial(add_vitals, Gauges(), context, end_ms))
        measure(store, f"{options.days} days by page, before any rollup", by_page)
        measure(store, f"roll up {options.days} days", roll)
        measure(store, f"{options.days} days by page, from rollups", by_page)


if __name__ == "__main__":
    main()
