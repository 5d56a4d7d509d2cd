"""How soon and how exactly `rumline changes` finds what was simulated."""

import numpy as np

from rumline import find_changes
from rumline_gate.changes.analysis import analyse
from rumline_gate.changes.history import TableLayout, read_history
from rumline_gate.formats.inputs import table_from_rows
from testkit.changes import simulated

TOLERANCE = 0.05


def points_to_confirm(rng, factor, length=20):
    """How many points of a slower stretch, and then of the old level, until each change is confirmed."""
    values = simulated.excursion(rng, factor, length)

    def wait(index):
        for points in range(1, length):
            changes = find_changes(values[: index + points])
            if any(change.index == index and change.status == "confirmed" for change in changes):
                return points
        return np.inf

    return wait(simulated.HISTORY), wait(simulated.HISTORY + length)


def commits_off(rows, commits):
    """How far the first finding lies from the middle commit."""
    history = read_history(table_from_rows(rows), TableLayout())
    findings = analyse(history).findings
    named = commits.index(history.axis.commit(findings[0].slot)) if findings else np.inf
    return abs(named - len(commits) // 2)


def is_right_in_total(values, factor):
    """Whether all reported changes multiply to the true factor, and whether the verdict follows it.

    A total within the tolerance of no change may have either verdict, unless it is no rise at all.
    """
    history = read_history(table_from_rows({"value": value} for value in values.tolist()), TableLayout())
    analysis = analyse(history)
    total = np.prod([1 + each.change.magnitude for each in analysis.changes])
    verdicts = ["fail"] if factor > 1 + TOLERANCE else ["pass", "fail"] if factor > 1.001 else ["pass"]
    return abs(total / factor - 1) <= TOLERANCE, analysis.verdict in verdicts
