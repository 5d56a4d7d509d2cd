"""Real series with labelled changes: folders of CSV files, each with a labels.json."""

import csv
import json

import numpy as np

from testkit.changes.simulated import f1

MUST_FIND = ("otava", "perfherder2", "perfolizer", "treeherder")


def labelled(folder):
    for name, label_sets in sorted(json.loads((folder / "labels.json").read_text()).items()):
        with (folder / f"{name}.csv").open() as file:
            yield np.array([float(row["value"] or "nan") for row in csv.DictReader(file)]), label_sets[0]


def latency_scores(detect, data):
    return [f1(detect(values), labels) for values, labels in labelled(data / "rtt")]


def must_find(detect, data):
    """How many labels are found within 5 points, how many there are, and how many changes are reported."""
    hits = wanted = reported = 0
    for folder in MUST_FIND:
        for values, labels in labelled(data / folder):
            found = detect(values)
            hits += sum(any(abs(index - label) <= 5 for index in found) for label in labels)
            wanted += len(labels)
            reported += len(found)
    return hits, wanted, reported
