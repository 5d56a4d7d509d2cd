"""How often find_segments names the audience that the operators of a video service found to be at fault.

    python -m benchmarks.incidents.segments FOLDER

FOLDER has RobustSpot's incidents: a CSV file for each, and labels.json.
Exits with 1 if a figure misses its target.
"""

import argparse
from pathlib import Path

from testkit.labelled_incidents import score


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    found = score(parser.parse_args().folder)
    print(f"F1 of the first answer: {found.f1:.3f}")
    print(f"Right among the first three: {found.among_three} of {found.alarms}")
    print(f"With a finding: {found.answered} of {found.alarms} alarms")
    print(f"With a finding six minutes earlier: {found.earlier_answered} of {found.earlier}")
    if not found.on_target:
        raise SystemExit("Missed a target")


if __name__ == "__main__":
    main()
