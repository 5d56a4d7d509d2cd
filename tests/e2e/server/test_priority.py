"""Who gets a core first."""

import os
import sys

import psutil
import pytest

from rumline_collector.priority import NICER_BY
from testkit.command import eventually
from testkit.service import running_service


def priority(thread):
    return os.getpriority(os.PRIO_PROCESS, thread), os.sched_getscheduler(thread)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_the_embedded_engine_gives_way_to_workers_and_to_their_replacements(tmp_path):
    usual = priority(0)
    lowered = (min(19, usual[0] + NICER_BY), os.SCHED_BATCH)
    with running_service(tmp_path, embedded=True) as service:
        [first] = service.workers()
        assert priority(first.pid) == usual
        first.kill()
        [second] = eventually(lambda: [w for w in service.workers() if w != first], "a new worker")
        assert priority(second.pid) == usual

        service.send({"name": "open", "total": 100})
        service.wait_for(1)
        parent = psutil.Process(service.process.pid)
        parent.suspend()  # so that no thread ends while it is looked at
        try:
            eventually(lambda: parent.status() == psutil.STATUS_STOPPED, "the stop")
            priorities = [priority(thread.id) for thread in parent.threads()]
        finally:
            parent.resume()
        assert [other for other in priorities if other != lowered] == [usual]
