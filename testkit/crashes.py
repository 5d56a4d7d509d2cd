"""Faults at random moments, for the embedded service under load."""

import random
import shutil
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil

from rumline_core.clock import DAY_MS, now_ms
from rumline_core.clock_watch import ClockState
from rumline_core.data_dir import lock_data_dir
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.trusted_time import write_clock
from testkit.command import eventually, free_ports
from testkit.fake_clock import FakeClock
from testkit.load import Load, audit
from testkit.service import run_rumline, running_service
from testkit.small_disk import small_disk

KILLS = ("parent", "all", "worker")
CLOCK_JUMP, WRONG_CLOCK, FULL_DISK, BACKUP = "clock jump", "wrong clock", "full disk", "backup"
_CLOCKS = ("+0", "+2y", "-2y", "+3d", "-5h")
_WRONG_DAYS = 550
_TWO_STEPS_OF_RETENTION_S = 15
_TOKEN = "a-token-for-backups-under-faults"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def survive_faults(directory, faults, seed, longest_pause_s):
    """The load, the number of stored events, and what the audit found wrong.

    A wrong clock lasts until the next jump, and a full disk through some of the next faults. Each backup is
    restored at the end, and must hold what had been acknowledged when it began.
    """
    chance, waiting = random.Random(seed), list(faults)
    [port] = free_ports(1)
    flags, options = ("--port", port, "--workers", 2), {"embedded": True}
    data_dir = live_dir = directory / "rumline-data"
    with ExitStack() as stack:
        if {CLOCK_JUMP, WRONG_CLOCK} & {*faults}:
            clock = FakeClock(directory)
            options["env"] = clock.environment
        if FULL_DISK in faults:
            disk = stack.enter_context(small_disk(directory / "disk", 400))
            flags, options["prefix"] = (*flags, "--data-dir", directory / "disk/data"), disk.prefix
            live_dir = disk.path / "data"
        offset, full, backups = "+0", False, {}
        with Load(port, seed=seed) as load:
            while waiting:
                with _running(directory, *flags, **options) as service:
                    while waiting and service.process.returncode is None:
                        time.sleep(chance.uniform(0.2, longest_pause_s))
                        if full and chance.random() < 0.5:
                            disk.free()
                            full = False
                        fault = waiting.pop()
                        if fault == BACKUP:
                            file = directory / f"backup-{len(backups)}.zip"
                            backups[file] = {*load.acknowledged}
                            done = run_rumline(
                                "backup", file, "--data-dir", live_dir, env={"RUMLINE_ADMIN_TOKEN": _TOKEN}
                            )
                            assert done.returncode == 0, done.stderr
                        elif fault == WRONG_CLOCK:
                            _kill(service, "all", chance)
                            if full:
                                disk.free()
                                full = False
                            _age_wrong_clock(live_dir)
                            clock.set(offset := f"+{_WRONG_DAYS}d")
                            with _running(directory, *flags, **options):
                                time.sleep(_TWO_STEPS_OF_RETENTION_S)
                        elif fault == CLOCK_JUMP:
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
        with _running(directory, *flags, **options) as service:
            eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
            assert service.metric("rumline_spool_rejected_segments") == 0
            damaged = sum(service.metric(f"rumline_store_damaged_{what}") for what in ("parts", "periods"))
        if FULL_DISK in faults:
            shutil.copytree(live_dir, data_dir, symlinks=True)
    with Store(Settings(data_dir=data_dir)) as store:
        stored, wrong = audit(store, load)
    for file, acknowledged in backups.items():
        sent = SimpleNamespace(acknowledged=acknowledged, in_doubt=load.acknowledged | load.in_doubt)
        wrong[f"in {file.name}"] = _faults_of_backup(file, sent)
    return load, stored, wrong | {"damaged": damaged}


@contextmanager
def _running(directory, *flags, **options):
    """With a token, since the owner's secret on the small disk has another path for a command outside."""
    with running_service(directory, *flags, config=f'admin_token = "{_TOKEN}"', **options) as service:
        service.http.headers["authorization"] = f"Bearer {_TOKEN}"
        yield service


def _age_wrong_clock(data_dir):
    """Leaves the store as if Rumline had run for five days already with a clock that is far ahead."""
    with lock_data_dir(data_dir), Store(Settings(data_dir=data_dir)) as store:
        write_clock(store, ClockState(now_ms(), _WRONG_DAYS * DAY_MS, held_ms=5 * DAY_MS))


def _faults_of_backup(file, sent):
    home = file.with_suffix("")
    assert run_rumline("restore", file, "--data-dir", home / "rumline-data").returncode == 0
    with running_service(home, embedded=True) as service:
        eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
        damaged = service.metric("rumline_store_damaged_periods")
    with Store(Settings(data_dir=service.data_dir)) as store:
        return damaged + sum(audit(store, sent)[1].values())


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
