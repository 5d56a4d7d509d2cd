"""Rumline as users install it: away from the checkout, with no extras."""

import subprocess
import sys

from uv import find_uv_bin

from testkit.shared import ROOT


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _uv(*arguments, cwd):
    run(find_uv_bin(), "--system-certs", *arguments, cwd=cwd)


def work_tree_files(*folders):
    """As git would take them, so this covers changes that are not yet committed."""
    names = run("git", "ls-files", "-coz", "--exclude-standard", *folders, cwd=ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def built_wheel(directory):
    # By way of the source archive, so that a file missing from either shows.
    _uv("build", "--python", sys.executable, "--out-dir", directory / "dist", ROOT, cwd=directory)
    [wheel] = (directory / "dist").glob("*.whl")
    return wheel


def install(source, venv):
    _uv("venv", "--python", sys.executable, venv, cwd=venv.parent)
    _uv("pip", "install", "--python", venv, "-c", ROOT / "constraints.txt", source, cwd=venv.parent)
