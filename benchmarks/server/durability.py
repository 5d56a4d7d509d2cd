"""Whether every acknowledged event is counted once through kills, wrong clocks, full disks and backups.

python -m benchmarks.server.durability [--faults N] [--outages N] [--seed N]
"""

import argparse
import random
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.clickhouse import FaultyProxy, running_front
from testkit.command import eventually, free_ports
from testkit.crashes import BACKUP, CLOCK_JUMP, FULL_DISK, KILLS, WRONG_CLOCK, survive_faults
from testkit.load import Load, audit
from testkit.service import running_service


def survive_store_faults(directory: Path, rounds: int, seed: int) -> tuple[Load, int, dict[str, int]]:
    """Two services share a database that is killed in each round, and 30% of insert replies are lost."""
    chance = random.Random(seed)
    front_port, *ports = free_ports(3)
    url = f"http://127.0.0.1:{front_port}"
    with FaultyProxy(url) as proxy, ExitStack() as running:
        services = [
            running.enter_context(
                running_service(directory / str(port), "--port", port, "--clickhouse", proxy.url)
            )
            for port in ports
        ]
        with Load(ports, seed=seed) as load:
            proxy.losing = 0.3
            for _ in range(rounds):
                with running_front(directory / "clickhouse", port=front_port):
                    time.sleep(chance.uniform(4, 10))
                time.sleep(chance.uniform(0, 3))
        proxy.losing = 0
        with running_front(directory / "clickhouse", port=front_port):
            eventually(
                lambda: not any(one.metric("rumline_spool_bytes") for one in services), "empty spools", 120
            )
            running.close()
            print(f"  {proxy.lost} insert replies were lost")
            with Store(Settings.model_validate({"clickhouse": url})) as store:
                return load, *audit(store, load)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", "--kills", type=int, default=200)
    parser.add_argument("--outages", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    kinds = [*KILLS, "worker", WRONG_CLOCK, BACKUP, *[CLOCK_JUMP, FULL_DISK] * 3]
    faults = [kinds[number % len(kinds)] for number in range(arguments.faults)]
    random.Random(arguments.seed).shuffle(faults)
    cases = {}
    if faults:
        cases[f"{len(faults)} faults"] = lambda path: survive_faults(path, faults, arguments.seed, 2)
    if outages := arguments.outages:
        cases[f"{outages} outages"] = lambda path: survive_store_faults(path, outages, arguments.seed)
    failed = False
    for name, run in cases.items():
        with TemporaryDirectory() as directory:
            load, stored, wrong = run(Path(directory))
        print(
            f"{name}: {len(load.acknowledged):,} acknowledged, {stored:,} stored; wrong: {wrong}",
            flush=True,
        )
        failed |= any(wrong.values())
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
