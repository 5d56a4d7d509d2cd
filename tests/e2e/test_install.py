"""A plain install, away from the checkout, with no extras and no Node."""

import os
import shutil
import subprocess
import sys

import httpx
import pytest
from uv import find_uv_bin

from testkit.command import eventually, free_ports, running_command
from testkit.shared import ROOT


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    run(find_uv_bin(), "--system-certs", *arguments, cwd=cwd)


def built_wheel(directory):
    # By way of the source archive, so that a file missing from either shows.
    uv("build", "--python", sys.executable, "--out-dir", directory / "dist", ROOT, cwd=directory)
    [wheel] = (directory / "dist").glob("*.whl")
    return wheel


def git_url(directory):
    """A repository of the work tree, as git would take it: this covers changes not yet committed."""
    repository = directory / "repository"
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*settings, "commit", "--no-verify", "-m", "Work tree"]):
        run("git", *arguments, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_a_plain_install_serves(tmp_path, source):
    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv, cwd=tmp_path)
    uv("pip", "install", "--python", venv, "-c", ROOT / "constraints.txt", source(tmp_path), cwd=tmp_path)
    rumline = venv / "bin" / "rumline"
    env = {"PATH": str(venv / "bin"), "HOME": os.fspath(tmp_path)}
    assert shutil.which("node", path=env["PATH"]) is None

    [installed] = venv.glob("lib/python*/site-packages")
    assert (installed / "rumline/demo/static/data/messages.json").is_file()
    assert not list(installed.glob("playwright*")) + list(installed.glob("maxminddb*"))

    port, admin_port = free_ports(2)
    url, admin_url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{admin_port}"
    serve = [
        rumline,
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--admin-port",
        admin_port,
        "--workers",
        1,
    ]
    with running_command(serve, tmp_path, until="<script", env=env), httpx.Client(trust_env=False) as http:
        snippet = (ROOT / "collector/rumline_collector/static/rumline.js").read_bytes()
        assert http.get(f"{url}/rumline.js").content == snippet
        assert http.get(f"{url}/beacon?app=shop&name=checkout&total=700&request=650").status_code == 204
        [group] = eventually(
            lambda: http.get(f"{admin_url}/api/summary?app=shop").json()["groups"], "the event"
        )
        assert (group["count"], group["apdex"]["score"]) == (1, 0.5)

    selftest = subprocess.run([rumline, "selftest"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert selftest.returncode == 4
    assert "`gate` extra" in selftest.stderr
    shutil.rmtree(venv)  # most of a gigabyte where uv cannot link from its cache
