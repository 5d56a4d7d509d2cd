"""How often find_segments names the audience at fault in RobustSpot's incidents of a video service."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass

from rumline import find_segments

BASE_S = 240
EARLIER_S = 360


@dataclass
class Score:
    alarms: int = 0
    labelled: int = 0  # segments; a few alarms have two
    answered: int = 0
    first_right: int = 0
    among_three: int = 0
    earlier: int = 0  # minutes, six before an alarm
    earlier_answered: int = 0

    @property
    def f1(self):
        return 2 * self.first_right / (self.answered + self.labelled)

    @property
    def on_target(self):
        return (
            self.f1 >= 0.63
            and self.among_three >= 0.92 * self.alarms
            and self.answered >= 0.9 * self.alarms
            and self.earlier_answered <= 6
        )


def cells_at(rows, head_s):
    """The head is one minute, and the base the four before it."""
    cells = defaultdict(lambda: dict.fromkeys(("base_bad", "base_count", "head_bad", "head_count"), 0))
    for row in rows:
        if head_s - BASE_S <= int(row["time"]) <= head_s:
            side = "head" if int(row["time"]) == head_s else "base"
            cell = cells[tuple(item for item in row.items() if item[0] not in ("time", "bad", "count"))]
            cell[f"{side}_bad"] += int(row["bad"])
            cell[f"{side}_count"] += int(row["count"])
    return [{"labels": dict(labels), **counts} for labels, counts in cells.items()]


def score(folder):
    total = Score()
    for file, alarm in json.loads((folder / "labels.json").read_text("utf-8")).items():
        rows = list(csv.DictReader((folder / file).read_text("utf-8").splitlines()))
        right = [found.where in alarm["segments"] for found in find_segments(cells_at(rows, alarm["time"]))]
        total.alarms += 1
        total.labelled += len(alarm["segments"])
        total.answered += bool(right)
        total.first_right += any(right[:1])
        total.among_three += any(right[:3])
        if min(int(row["time"]) for row in rows) <= alarm["time"] - EARLIER_S - BASE_S:
            total.earlier += 1
            total.earlier_answered += bool(find_segments(cells_at(rows, alarm["time"] - EARLIER_S)))
    return total
