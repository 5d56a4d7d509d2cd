"""The order in which pytest-xdist's workers take the test files.

Tests of browsers and services spend much of their time waiting, and tests of the store only compute. The
files stand in one line, with the first kind at its front and the second at its back, and half of the workers
take from each end. So one kind uses the cores while the other waits, few browsers run at once, and the run
ends in the middle of the line, on short files.

What a browser times is steady only while it gets a core. So any further workers begin when those tests are
over, and then use the time in which services wait for their timers.
"""

from xdist.scheduler import LoadFileScheduling

# How their paths begin. The longest files come early, so that none is left to run alone at the end.
TIMED = (
    "tests/snippet/",
    "tests/gate/pairs/test_browser_",
    "tests/gate/pairs/test_steps",
    "tests/e2e/test_selftest",
    "tests/collector/formats/test_real_",
)
FRONT = (
    *TIMED,
    "tests/collector/formats/",
    "tests/e2e/server/test_wrong_clock",
    "tests/e2e/test_",
    "tests/formats/",
    "tests/gate/lighthouse/",
    "tests/e2e/",
    "tests/docs/",
    "tests/gate/pairs/",
    "tests/collector/joining/",
    "tests/cli/",
)
BACK = ("tests/aggregator/",)
WORKERS_BESIDE_TIMED_TESTS = 2


def place_in_line(file):
    for place, start in enumerate(FRONT):
        if file.startswith(start):
            return place
    return len(FRONT) + file.startswith(BACK)


class FromBothEnds(LoadFileScheduling):
    def mark_test_complete(self, node, item_index, duration=0):
        super().mark_test_complete(node, item_index, duration)
        for further in self.nodes[WORKERS_BESIDE_TIMED_TESTS:]:
            self._reschedule(further)

    def _assign_work_unit(self, node):
        """The base class assigns the first file of its queue."""
        number = self.nodes.index(node)
        if number >= WORKERS_BESIDE_TIMED_TESTS and self._has_timed_tests():
            return
        line = sorted(self.workqueue, key=lambda file: (place_in_line(file), file))
        self.workqueue.move_to_end(line[-(number % 2)], last=False)
        super()._assign_work_unit(node)

    def _has_timed_tests(self):
        return any(
            file.startswith(TIMED) and not all(is_done.values())
            for files in (self.workqueue, *self.assigned_work.values())
            for file, is_done in files.items()
        )
