"""Killing the embedded service's processes at random moments under load."""

import random
import time

import psutil

from rumline_core.settings import Settings
from rumline_core.store import Store
from tests.support.command import eventually, free_ports
from tests.support.load import Load, audit
from tests.support.service import running_service

VICTIMS = ("parent", "all", "worker")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def survive_kills(directory, kills, seed, longest_life_s):
    """The load, the number of stored events, and the audit's faults."""
    chance = random.Random(seed)
    victims = [VICTIMS[number % len(VICTIMS)] for number in range(kills)]
    [port] = free_ports(1)
    flags = ("--port", port, "--workers", 2)
    with Load(port, seed=seed) as load:
        while victims:
            with running_service(directory, *flags, embedded=True) as service:
                while victims and service.process.returncode is None:
                    time.sleep(chance.uniform(0.2, longest_life_s))
                    _kill(service, victims.pop(), chance)
    with running_service(directory, *flags, embedded=True) as service:
        eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
        assert service.metric("rumline_spool_rejected_segments") == 0
    with Store(Settings(data_dir=service.data_dir)) as store:
        return load, *audit(store, load)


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
