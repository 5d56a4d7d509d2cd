"""Installing the distribution rumline-ci into a fresh environment."""

import subprocess
import sys

from testkit.shared import ROOT

MAX_BYTES = 450_000_000


def install(requirement, folder, quick=False):
    """With `quick`, by uv where that can reach an index: it does not read pip's settings."""
    wanted = ["install", "--quiet", "--constraint", ROOT / "constraints.txt", requirement]
    python = folder / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", *(["--without-pip"] if quick else []), folder], check=True)
    uv = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        *wanted,
        "--system-certs",
        "--python",
        python,
        "--refresh-package",
    ]
    if not quick or subprocess.run([*uv, "rumline-ci"]).returncode:
        subprocess.run([sys.executable, "-m", "pip", "--python", python, *wanted], check=True)


def size_in_bytes(folder):
    return sum(512 * path.lstat().st_blocks for path in folder.rglob("*"))
