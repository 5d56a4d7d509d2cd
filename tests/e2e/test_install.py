"""A plain install from git, with no extras and no Node. test_guide.py installs the wheel."""

import os
import shutil
import subprocess

import httpx

from testkit.command import eventually, free_ports, running_command
from testkit.installing import install, run, work_tree_files
from testkit.shared import ROOT


def git_url(directory):
    """A repository of the work tree."""
    repository = directory / "repository"
    for name in work_tree_files():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*settings, "commit", "--no-verify", "-m", "Work tree"]):
        run("git", *arguments, cwd=repository)
    return f"git+{repository.as_uri()}"


def test_a_plain_install_serves(tmp_path):
    venv = tmp_path / "venv"
    install(git_url(tmp_path), venv)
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
    with (
        running_command(serve, tmp_path, until="<script", env=env),
        httpx.Client(trust_env=False, timeout=60) as http,
    ):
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
