"""The size of the light install, from a wheel and from a git URL, and a run of the gate in each.

    python -m benchmarks.light_install

The git URL is this repository's, so it installs the last commit. A size is the whole virtual environment
on disk, with pip and the bytecode that pip compiles.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from testkit.gate.light_install import install, size_in_bytes
from testkit.shared import ROOT

PAGE = "<h1>Shop</h1><script>for (const end = Date.now() + {}; Date.now() < end; );</script>"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        build = ["wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT / "gate"]
        subprocess.run([sys.executable, "-m", "pip", *build], check=True)
        for side, blocking_ms in (("base", 0), ("head", 300)):
            (scratch / side).mkdir()
            (scratch / side / "index.html").write_text(PAGE.format(blocking_ms))
        sources = {
            "wheel": f"{next(scratch.glob('*.whl'))}[gate]",
            "git": f"rumline-ci[gate] @ git+file://localhost{ROOT}#subdirectory=gate",
        }
        for source, requirement in sources.items():
            install(requirement, scratch / source)
            print(f"From {source}: {size_in_bytes(scratch / source) / 1e6:.0f} MB", flush=True)
            gate = [scratch / source / "bin/rumline", "gate", "run", "--base", "base", "--head", "head"]
            ran = subprocess.run(gate, cwd=scratch, capture_output=True, text=True)
            print(f"  exit code {ran.returncode}: {(ran.stdout or ran.stderr).splitlines()[0]}", flush=True)


if __name__ == "__main__":
    main()
