"""What one beacon a second costs, beside another version of Rumline that gets the same beacons.

python -m benchmarks.server.quiet_site [--against PYTHON] [--seconds N]

PYTHON is the interpreter of an environment that holds the other version. Linux only.
"""

import argparse
import random
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from testkit.service import RunningService, running_service

WARM_UP_S = 30
STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")


def spent(service: RunningService) -> tuple[float, int]:
    """CPU seconds, and bytes sent to the disk."""
    processes = [psutil.Process(service.process.pid), *service.workers()]
    return (
        sum(sum(process.cpu_times()[:2]) for process in processes),
        sum(process.io_counters().write_bytes for process in processes),
    )


def send_for(seconds: int, services: list[RunningService], chance: random.Random, vitals: bool) -> None:
    began_s = time.monotonic()
    for second in range(seconds):
        stages = {stage: round(chance.lognormvariate(3.5, 0.8)) for stage in STAGES}
        page = {"id": f"{chance.getrandbits(64):x}", "name": f"page-{chance.randrange(10)}"}
        event = page | {"total": sum(stages.values()), "stages": stages}
        more = {"vitals": [page | {"metric": "LCP", "value": event["total"]}]} if vitals else {}
        for service in services:
            service.send(event, **more).raise_for_status()
            if second % 15 == 0:
                service.metrics()
        time.sleep(max(0, began_s + second + 1 - time.monotonic()))


def longest_delay_s(service: RunningService, beacons: int = 40) -> float:
    """From a 204 to the API, while beacons go on arriving."""
    waiting: list[float] = []
    delays_s: list[float] = []
    next_s = time.monotonic()
    while len(delays_s) < beacons:
        if time.monotonic() >= next_s:
            service.send({"name": "probe", "total": 1}, app="probe").raise_for_status()
            waiting.append(time.monotonic())
            next_s += 1.03
        shown = service.events("probe")
        delays_s += [time.monotonic() - sent_s for sent_s in waiting[len(delays_s) : shown]]
        time.sleep(0.1)
    return max(delays_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="PYTHON")
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--vitals", action="store_true", help="each beacon carries a vital too")
    options = parser.parse_args()
    pythons = {"this version": sys.executable} | ({"the other": options.against} if options.against else {})
    chance = random.Random(1)
    # Not in /tmp, which may be in memory and then counts no writes.
    with TemporaryDirectory(dir="/var/tmp") as directory, ExitStack() as stack:
        services = [
            stack.enter_context(running_service(Path(directory, name), python=python, embedded=True))
            for name, python in pythons.items()
        ]
        send_for(WARM_UP_S, services, chance, options.vitals)
        before = [spent(service) for service in services]
        send_for(options.seconds, services, chance, options.vitals)
        hourly = [
            [(end - start) * 3600 / options.seconds for start, end in zip(first, spent(service), strict=True)]
            for first, service in zip(before, services, strict=True)
        ]
        for name, (cpu_s, written) in zip(pythons, hourly, strict=True):
            print(f"{name}: {cpu_s:.0f} CPU seconds and {written / 1e6:.0f} MB written an hour")
        if options.against:
            print("ratios: CPU {:.2f}, writes {:.2f}".format(*(a / b for a, b in zip(*hourly, strict=True))))
        print(f"a beacon was in the API after at most {longest_delay_s(services[0]):.1f} s")


if __name__ == "__main__":
    main()
