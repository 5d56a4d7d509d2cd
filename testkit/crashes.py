"""Faults at random moments, for the embedded service under load."""

import random
import shutil
import time
from contextlib import ExitStack

import psutil

from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.command import eventually, free_ports
from testkit.fake_clock import FakeClock
from testkit.load import Load, audit
from testkit.service import running_service
from testkit.small_disk import small_disk

KILLS = ("parent", "all", "worker")
CLOCK_JUMP, FULL_DISK = "clock jump", "full disk"
_CLOCKS = ("+0", "+2y", "-2y", "+3d", "-5h")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def survive_faults(directory, faults, seed, longest_pause_s):
    """The load, the number of stored events, and what the audit found wrong.

    A wrong clock lasts until the next jump, and a full disk through some of the next faults.
    """
    chance, waiting = random.Random(seed), list(faults)
    [port] = free_ports(1)
    flags, options = ("--port", port, "--workers", 2), {"embedded": True}
    data_dir = directory / "rumline-data"
    with ExitStack() as stack:
        if CLOCK_JUMP in faults:
            clock = FakeClock(directory)
            options["env"] = clock.environment
        if FULL_DISK in faults:
            disk = stack.enter_context(small_disk(directory / "disk", 400))
            flags, options["prefix"] = (*flags, "--data-dir", directory / "disk/data"), disk.prefix
        offset, full = "+0", False
        with Load(port, seed=seed) as load:
            while waiting:
                with running_service(directory, *flags, **options) as service:
                    while waiting and service.process.returncode is None:
                        time.sleep(chance.uniform(0.2, longest_pause_s))
                        if full and chance.random() < 0.5:
                            disk.free()
                            full = False
                        fault = waiting.pop()
                        if fault == CLOCK_JUMP:
                            clock.set(
                                offset := chance.choice([other for other in _CLOCKS if other != offset])
                            )
                            time.sleep(1)  # until libfaketime looks again
                        elif fault == FULL_DISK:
                            disk.fill()
                            full = True
                        else:
                            _kill(service, fault, chance)
        if full:
            disk.free()
        if offset != "+0":
            clock.set("+0")
        with running_service(directory, *flags, **options) as service:
            eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
            assert service.metric("rumline_spool_rejected_segments") == 0
            damaged = sum(service.metric(f"rumline_store_damaged_{what}") for what in ("parts", "periods"))
        if FULL_DISK in faults:
            shutil.copytree(disk.path / "data", data_dir, symlinks=True)
    with Store(Settings(data_dir=data_dir)) as store:
        stored, wrong = audit(store, load)
    return load, stored, wrong | {"damaged": damaged}


def _kill(service, victim, chance):
    workers = service.workers()
    if victim == "worker":
        restarts = service.metric("rumline_worker_restarts_total")
        chance.choice(workers).kill()
        eventually(lambda: service.metric("rumline_worker_restarts_total") > restarts, "a new worker")
        eventually(lambda: service.metric("rumline_workers") == 2, "the new worker to be ready")
        return
    service.kill()
    if victim == "all":
        for worker in workers:
            if not has_ended(worker):
                worker.kill()
    eventually(lambda: all(map(has_ended, workers)), "the workers to follow their parent")
