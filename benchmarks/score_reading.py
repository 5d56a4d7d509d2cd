"""The CPU time to read and score a large table, beside that of parsing it with the standard library.

python -m benchmarks.score_reading [--builds 400]
"""

import argparse
import csv
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from rumline import build_score
from testkit.gate.imputation import Scenario, simulate


def make_rows(builds):
    rng = np.random.default_rng(1)
    loads = simulate(Scenario(builds=builds, pages=50), rng)
    return [
        {"build": f"b{build}", "timestamp": 1_773_000_000 + 3600 * build, "page": f"page-{page}"}
        | {"loadtime": load + 0.5, "fcp": round(load * 0.6, 1)}
        for build, page in np.ndindex(loads.shape[:2])
        if not build or rng.random() > 0.1
        for load in loads[build, page].tolist()
    ]


def cpu_s(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def parse(path):
    with path.open() as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builds", type=int, default=400)
    rows = make_rows(parser.parse_args().builds)
    count = len(rows)
    with tempfile.TemporaryDirectory() as folder:
        table, lines = Path(folder, "runs.csv"), Path(folder, "runs.jsonl")
        with table.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        lines.write_text("\n".join(map(json.dumps, rows)))
        del rows
        for path in (table, lines):
            parsing, scoring = cpu_s(parse, path), cpu_s(build_score, path, "b0")
            print(f"{path.name}, {count:,} rows: parsing {parsing:.2f} s, scoring {scoring:.2f} s", end="")
            print(f", ratio {scoring / parsing:.1f}")


if __name__ == "__main__":
    main()
