"""A full `rumline lighthouse run` with real Lighthouse: a light page against one that blocks and jumps.

python -m benchmarks.lighthouse_run [FLAG...]

It takes some minutes, and needs `npm ci --prefix testkit/lighthouse/npm`. Flags go to the command.
"""

import subprocess
import sys
import time

from rumline_core.errors import ExitCode
from testkit.lighthouse.pages import LIGHTHOUSE, serving_pages

# The mobile preset multiplies CPU time by four, so on a small machine even the light page blocks.
DESKTOP = ("--", "--preset=desktop")

if __name__ == "__main__":
    began_s = time.monotonic()
    with serving_pages() as site:
        command = ["lighthouse", "run", f"{site}/", f"{site}/blocking", "--lighthouse", str(LIGHTHOUSE)]
        status = subprocess.call(
            [sys.executable, "-m", "rumline", *command, "--budget", "15m", *sys.argv[1:], *DESKTOP]
        )
    print(f"Exit code {status} after {time.monotonic() - began_s:.0f} s")
    sys.exit(None if status == ExitCode.REGRESSION else "the blocking page should have failed")
