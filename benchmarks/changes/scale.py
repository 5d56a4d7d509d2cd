"""CPU time and peak memory of the commands on a file and on one ten times as large.

python -m benchmarks.changes.scale [--only NAME ...]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MEMORY_CAP_BYTES = 2 << 30


def values(rng, size):
    """2% noise, and a step of 20% about every 2,000 points."""
    return (100 * 1.2 ** (np.cumsum(rng.random(size) < 1 / 2000) % 2) * rng.normal(1, 0.02, size)).round(2)


def table(rng, series, commits):
    columns = [values(rng, commits) for _ in range(series)]
    rows = (f"c{at}x,s{name},{column[at]}\n" for at in range(commits) for name, column in enumerate(columns))
    return "commit,series,value\n" + "".join(rows)


def action_history(rng, entries):
    columns = [values(rng, entries) for _ in range(20)]
    suite = [
        {
            "commit": {"id": rng.bytes(20).hex()},
            "date": 1_767_261_600_000 + at * 60_000,
            "tool": "go",
            "benches": [
                {"name": f"b{name}", "value": column[at], "unit": "ns/op"}
                for name, column in enumerate(columns)
            ],
        }
        for at in range(entries)
    ]
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": {"Go": suite}}, indent=2)


def loads(rng, builds):
    times = iter(values(rng, builds * 500))
    rows = (f"b{at},p{page},{next(times)}\n" for at in range(builds) for page in [*range(50)] * 10)
    return "build,page,loadtime\n" + "".join(rows)


CHANGES, SCORE = ["changes"], ["score", "--reference", "b0"]
# The command, what makes its file, and the usual size.
CASES = {
    "points": (CHANGES, lambda rng, size: table(rng, 1, size), 20_000),
    "series": (CHANGES, lambda rng, size: table(rng, size, 200), 100),
    "one-point-series": (CHANGES, lambda rng, size: table(rng, size, 1), 20_000),
    "data.js-entries": (CHANGES, action_history, 500),
    "score-builds": (SCORE, loads, 200),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))


def cost(command, path):
    """The exit code, CPU seconds and peak megabytes."""
    arguments = [sys.executable, "-m", "rumline", *command, path, "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, preexec_fn=cap_memory) as child:
        _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=CASES, default=CASES)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for name in parser.parse_args().only:
            command, make, usual = CASES[name]
            costs = []
            for size in (usual, 10 * usual):
                path.write_text(make(np.random.default_rng(1), size))
                code, seconds, megabytes = cost(command, path)
                costs.append(np.array([seconds, megabytes]))
                print(f"{size:,} {name}: exit {code}, {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
            print("  times as much: {:.1f} in time, {:.1f} in memory".format(*costs[1] / costs[0]))
        with path.open("w") as file:
            file.writelines(["commit,value\n", *["a1b2c3d,1234.5\n" * 1_000_000] * 20])
        print("300 MB: exit {}, {:.1f} s, {:.0f} MB".format(*cost(CHANGES, path)))


if __name__ == "__main__":
    main()
