"""The pair gate with its default settings, in real Chromium, on the demo app in a git repository.

    python -m benchmarks.gate_browser [--added-ms 40] [--rounds 1] [further flags of `rumline gate run`]

Unchanged code must pass against its tag, and a slowed template must fail with that stage named.
Exits with 1 otherwise. It needs a quiet machine: on a busy one, the right answer is "inconclusive".
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from testkit.repository import mail_app, slow_the_template

SETTINGS = """
[site]
dir = "site"

[[scenario]]
name = "inbox"
steps = [{ click = "[data-message=m3]" }, { wait_for = "#reader h2" }]
"""


def run_gate(folder, label, flags):
    started_s = time.monotonic()
    command = [sys.executable, "-m", "rumline", "gate", "run", "--json", *flags]
    result = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
    took = f"{result['pairs_used']} pairs in {time.monotonic() - started_s:.0f} s"
    print(f"{label}: {result['verdict']} after {took}: {result['reason']}", flush=True)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--added-ms", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=1)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The gate answers for the collector, so nothing has to listen there.
        mail_app(folder, "http://127.0.0.1:8470", SETTINGS)
        right = [run_gate(folder, "unchanged", flags)["verdict"] == "pass" for _ in range(options.rounds)]
        slow_the_template(folder, options.added_ms)
        for _ in range(options.rounds):
            result = run_gate(folder, f"template +{options.added_ms} ms", flags)
            right.append(result["verdict"] == "fail" and "the stage 'template'" in result["reason"])
    return 0 if all(right) else 1


if __name__ == "__main__":
    raise SystemExit(main())
