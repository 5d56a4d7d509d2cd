"""What rollups and the metrics cost when traffic has very many names, releases and tags.

python -m benchmarks.server.wide_traffic [--events N] [--hours N]
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.server.traffic import add_events
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.releases import rebuild_releases
from testkit.store import roll_all

NAMES, RELEASES, TAG_KEYS, TAG_VALUES = 3000, 2000, 8, 1000


def widen(store: Store, end_ms: int) -> None:
    """Each event draws each of its values evenly and on its own, which is the worst case."""
    tags = ", ".join(f"'key{key}', toString(cityHash64(id, {key}) % {TAG_VALUES})" for key in range(TAG_KEYS))
    store.execute(
        f"""ALTER TABLE events UPDATE name = concat('page-', toString(cityHash64(id, 'name') % {NAMES})),
            release = toString(cityHash64(id, 'release') % {RELEASES}), tags = toJSONString(map({tags}))
        WHERE 1 SETTINGS mutations_sync = 1"""
    )
    rebuild_releases(store, end_ms)


def cpu_s(work: Callable[[], object]) -> float:
    """Of this process, which holds the engine."""
    began_s = time.process_time()
    work()
    return time.process_time() - began_s


def costs(directory: Path, events: int, hours: int, *, wide: bool) -> dict[str, float]:
    end_ms = now_ms() // HOUR_MS * HOUR_MS + 30 * MINUTE_MS
    settings = Settings(data_dir=directory)
    with Store(
        settings.model_copy(
            update={"limits": settings.limits.model_copy(update={"query_memory_bytes": 4 << 30})}
        )
    ) as store:
        add_events(store, end_ms - hours * HOUR_MS, end_ms, events)
        if wide:
            widen(store, end_ms)
    with Store(settings) as store:
        rollups_s = cpu_s(lambda: roll_all(store, end_ms))
        snapshot = Snapshot(Context(settings, store, lambda: end_ms))
        return {"rollups": rollups_s, "refresh": min(cpu_s(snapshot.refresh) for _ in range(2))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=400_000)
    parser.add_argument("--hours", type=int, default=2, help="over which the events are spread")
    arguments = parser.parse_args()
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        narrow = costs(Path(one), arguments.events, arguments.hours, wide=False)
        wide = costs(Path(other), arguments.events, arguments.hours, wide=True)
    for work, narrow_s in narrow.items():
        print(
            f"{work}: {narrow_s:.1f} s of CPU narrow, "
            f"{wide[work]:.1f} s wide: {wide[work] / narrow_s:.1f} times"
        )


if __name__ == "__main__":
    main()
