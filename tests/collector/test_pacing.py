"""How often the store is put to work."""

from rumline_collector.pacing import MAX_WAIT_S, Pacing
from rumline_core.background import when_changed


def shipments(bytes_each_second, store="embedded"):
    """The seconds at which the spool is shipped."""
    pacing, waiting, seconds = Pacing(MAX_WAIT_S[store], 1 << 30), 0, []
    for second, size in enumerate(bytes_each_second):
        waiting += size
        if pacing.is_due(second, waiting) and waiting:
            pacing.shipped(second, waiting, more_waiting=False)
            waiting = 0
            seconds.append(second)
    return seconds


def test_a_trickle_gathers_after_its_first_beacon():
    assert shipments([230] * 80) == [0, 30, 60]
    assert shipments([230] * 10, "shared") == [0, 3, 6, 9]


def test_what_has_gathered_is_shipped_when_the_beacons_pause():
    assert shipments([230] * 5 + [0] * 20) == [0, 7]


def test_a_busy_spool_is_shipped_every_other_second():
    assert shipments([600_000] * 7) == [0, 2, 4, 6]


def test_work_is_left_out_until_there_is_something_new():
    version, runs = 0, []
    step = when_changed(lambda: runs.append(version), lambda: version, max_interval_s=3600)
    for version in (0, 0, 1, 1, 2):  # noqa: B007
        step()
    assert runs == [0, 1, 2]
