"""The order in which pytest-xdist's workers take the test files.

Tests of browsers and services spend much of their time waiting, and tests of the store only compute. The
files stand in one line, with the first kind at its front and the second at its back, and half of the workers
take from each end. So one kind uses the cores while the other waits, few browsers run at once, and the run
ends in the middle of the line, on short files.
"""

from xdist.scheduler import LoadFileScheduling

# How their paths begin. The longest files come early, so that none is left to run alone at the end.
FRONT = (
    "tests/snippet/",
    "tests/gate/pairs/",
    "tests/gate/lighthouse/",
    "tests/e2e/test_",
    "tests/e2e/server/test_wrong_clock",
    "tests/formats/",
    "tests/collector/formats/",
    "tests/e2e/",
    "tests/cli/",
)
BACK = ("tests/aggregator/",)


def place_in_line(file):
    for place, start in enumerate(FRONT):
        if file.startswith(start):
            return place
    return len(FRONT) + file.startswith(BACK)


class FromBothEnds(LoadFileScheduling):
    def _assign_work_unit(self, node):
        """The base class assigns the first file of its queue."""
        line = sorted(self.workqueue, key=lambda file: (place_in_line(file), file))
        self.workqueue.move_to_end(line[-(self.nodes.index(node) % 2)], last=False)
        super()._assign_work_unit(node)
