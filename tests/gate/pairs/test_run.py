"""`rumline gate run` as far as it needs no browser."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil
import pytest

from rumline_gate.pairs.measuring.base_path import find_base_path
from rumline_gate.pairs.measuring.commands import read_printed
from rumline_gate.pairs.measuring.servers import serving_files
from rumline_gate.pairs.record import Refusal
from testkit.command import RUMLINE, eventually
from testkit.repository import commit, git

pytestmark = pytest.mark.slow

PRINT_COST = ("--base-cmd", "cat cost", "--head-cmd", "cat cost", "--printed")


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """Where worktrees go."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def record():
    return json.loads(Path("rumline-pair-record.json").read_text())


def is_running(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_commands_run_in_counterbalanced_blocks_after_a_warm_up(gate):
    commands = (
        "--base-cmd",
        "printf A >>log; echo 100",
        "--head-cmd",
        "printf B >>log; echo 130",
        "--printed",
    )
    ran = gate("run", *commands, "--seed", 1, "--json")
    assert (ran.code, ran.json["metrics"]["printed"]["change"]) == (1, pytest.approx(0.3))
    log = Path("log").read_text()
    assert len(log) == 22
    assert {log[at : at + 4] for at in range(2, 22, 4)} == {"ABBA", "BAAB"}
    assert record()["order"] == [{"A": "base", "B": "head"}[letter] for letter in log[2::2]]
    assert gate("check", "--json").json == ran.json
    gate("run", *commands, "--seed", 1)
    assert Path("log").read_text() == log * 2


def test_wall_time(gate):
    ran = gate("run", "--base-cmd", "true", "--head-cmd", "sleep 0.1", "--json")
    assert ran.code == 1
    assert ran.json["metrics"]["wall"]["head_median"] >= 100


def test_a_spent_budget_is_inconclusive(gate):
    ran = gate("run", "--base-cmd", "sleep 0.1", "--head-cmd", "sleep 0.1", "--budget", "1s", "--json")
    assert (ran.code, record()["stopped"]) == (3, "budget")
    assert "the time budget ran out" in ran.json["reason"]


def test_a_ref_is_built_in_a_worktree_that_is_removed(gate, tmp_path, scratch, monkeypatch):
    settings = '[site]\nbuild = "cp source cost; mkdir -p locked/in; chmod a-w locked"'
    released = commit(tmp_path, {"web/source": "100", "web/rumline-gate.toml": settings}, tag="v1")
    current = commit(tmp_path, {"web/source": "103"})
    monkeypatch.chdir("web")
    ran = gate("run", "--base", "v1", *PRINT_COST, "--json")
    Path("locked").chmod(0o700)
    assert (ran.code, ran.json["metrics"]["printed"]["change"]) == (0, pytest.approx(0.03))
    assert (record()["base"]["commit"], record()["head"]["commit"]) == (released, current)
    assert len(git(tmp_path, "worktree", "list").splitlines()) == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (
            ("--head-cmd", "echo broken >&2; exit 3"),
            "command-failed",
            "exited with 3; its last output: broken",
        ),
        (("--head-cmd", "sleep 60", "--timeout", "1s"), "command-failed", "did not end within 1s"),
        (("--head-cmd", "echo done", "--printed"), "no-number", "'done'"),
        (("--head-cmd", "echo 0", "--printed"), "not-positive", "absolute tolerance"),
        (("--head-cmd", "echo 5 MB", "--printed"), "unlike-sides", "'MB'"),
        (("--head-cmd", "true", "--build", "echo no npm; exit 9"), "build-failed", "no npm"),
        (("--head-cmd", "true", "--gate", "lcp"), "missing-samples", "'lcp'"),
    ],
)
def test_a_run_that_breaks_off_is_not_measured_and_its_record_says_why(gate, arguments, code, words):
    for ran in (gate("run", "--base-cmd", "echo 5", *arguments, "--json"), gate("check", "--json")):
        assert (ran.code, ran.json["code"]) == (4, code)
        assert words in ran.json["reason"]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ((), "no-base", "no release tag"),
        (("--base", "HEAD", "--dir", "dist"), "build-failed", "no folder 'dist'"),
        (("--base", "HEAD", "--serve", "echo port taken; exit 1"), "serve-failed", "port taken"),
        (
            ("--base", "HEAD", "--serve", "sleep 60", "--timeout", "1s"),
            "serve-failed",
            "did not answer on $PORT",
        ),
    ],
)
def test_a_side_that_cannot_be_served(gate, tmp_path, scratch, arguments, code, words):
    commit(tmp_path)
    ran = gate("run", *arguments, "--json")
    assert (ran.code, ran.json["code"]) == (4, code)
    assert words in ran.json["reason"]
    assert list(scratch.iterdir()) == []


def test_no_browser_and_no_repository(gate, monkeypatch):
    assert gate("run", "--json").json["code"] == "no-base"
    Path("old").mkdir()
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("RUMLINE_CHROMIUM", raising=False)
    monkeypatch.setattr("rumline_core.chromium._MACOS_FOLDERS", ())
    ran = gate("run", "--base", "old", "--json")
    assert (ran.code, ran.json["code"]) == (4, "no-browser")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--base", "v9"), "not an http(s) URL, a folder, or a git ref"),
        (("--base", "v1"), "both a folder and a git ref"),
        (("--base", ""), "empty"),
        (("--base", "."), "both this checkout"),
        (("--base", "http://"), "not a valid URL"),
        (("--base-cmd", "true"), "go together"),
        (("--printed",), "needs --base-cmd"),
        (("--tolerance", "8"), "bad setting --tolerance"),
        (("--network", "5g"), "bad setting --network"),
        (("--record", "v1"), "is a folder"),
    ],
)
def test_bad_usage_leaves_an_earlier_record_alone(gate, tmp_path, arguments, words):
    commit(tmp_path, {"v1/file": "", "rumline-pair-record.json": "{}"}, tag="v1")
    ran = gate("run", *arguments)
    assert (ran.code, record()) == (2, {})
    assert words in ran.err


def test_a_cancelled_job_leaves_no_build_and_no_worktree(gate, tmp_path, scratch):
    commit(tmp_path, tag="v1")
    commit(tmp_path)
    pid_file = tmp_path / "pid"
    build = f"sleep 60 & echo $! >{pid_file}.new; mv {pid_file}.new {pid_file}; wait"
    with subprocess.Popen([*RUMLINE, "gate", "run", "--build", build], start_new_session=True) as process:
        try:
            eventually(pid_file.exists, "the build")
        finally:
            os.killpg(process.pid, signal.SIGTERM)
        assert process.wait(30) == 130
    assert not is_running(pid_file)
    assert len(git(tmp_path, "worktree", "list").splitlines()) == 1
    assert list(scratch.iterdir()) == []
    ran = gate("check", "--json")
    assert (ran.code, ran.json["code"]) == (4, "interrupted")


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("12.5", (12.5, "")),
        ("p95: 1.5 s", (1500, "ms")),
        ("\x1b[32m900ms\x1b[0m", (900, "ms")),
        ("1e3 kB", (1000, "kB")),
        ("900 ops/s", (900, "ops/s")),
        ("60 fps", (60, "ops/s")),
        ("120 requests per minute", (2, "ops/s")),
    ],
)
def test_a_printed_number(line, read):
    assert read_printed("head", line) == read


@pytest.mark.parametrize("line", ["", "1,234", "3 runs in 40 ms", "1e999", "1.2.3"])
def test_a_line_that_could_be_misread_is_refused(line):
    with pytest.raises(Refusal):
        read_printed("head", line)


@pytest.mark.parametrize(
    ("secret", "command"),
    [
        ("hush" * 20, "echo cannot log in with $KEY"),
        ("hush" * 20, "echo $KEY; printf %0580d 0; false"),
        ("hush" * 20, "printf %01500d 0; echo $KEY; printf %0480d 0; false"),
        ("hush-one\nhush-two\n", 'echo "$KEY"; false'),
        ('hush"hush', f"{sys.executable} -c 'import json, os; exit(json.dumps(os.environ[\"KEY\"]))'"),
    ],
)
def test_no_part_of_a_secret_in_a_commands_output_is_kept(gate, monkeypatch, secret, command):
    monkeypatch.setenv("KEY", secret)
    Path("rumline-gate.toml").write_text('secrets = ["KEY"]')
    ran = gate("run", "--base-cmd", command, "--head-cmd", "echo 1", "--printed", "--json")
    assert "***" in ran.json["reason"]
    assert len(ran.json["reason"]) < 1100
    assert "hush" not in ran.out + ran.err + Path("rumline-pair-record.json").read_text()


def test_static_files_have_no_listing_and_fall_back_only_for_pages(tmp_path):
    (tmp_path / "app.html").write_text("app")
    with (
        serving_files(tmp_path, "app.html") as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        assert client.get("/").status_code == 404
        assert client.get("/app").text == "app"
        assert client.get("/inbox/3", headers={"Sec-Fetch-Dest": "document"}).text == "app"
        assert client.get("/gone.js", headers={"Sec-Fetch-Dest": "script"}).status_code == 404


@pytest.mark.parametrize(
    ("page", "base_path"),
    [
        ('<base href="/shop/"><script src="assets/app.js"></script>', "/shop/"),
        ("<BASE HREF=/shop/en/index.html>", "/shop/en/"),
        (
            '<script src="/tags.js"></script><script type=module src="/a/b/assets/app.js?v=2"></script>',
            "/a/b/",
        ),
        ('<script src="/assets/app.js"></script>', "/"),
        ('<base href="/assets/">', "/"),
        ('<base href="./"><script src="//cdn.example.com/x/assets/app.js"></script>', "/"),
    ],
)
def test_a_folder_is_served_under_the_path_that_it_was_built_for(tmp_path, page, base_path):
    commit(tmp_path, {"index.html": page, "assets/app.js": "app"})
    assert find_base_path(tmp_path) == base_path
    with serving_files(tmp_path, None, base_path) as url, httpx.Client(trust_env=False, timeout=60) as client:
        assert httpx.URL(url).path == base_path
        assert (client.get(url).text, client.get(f"{url}assets/app.js").text) == (page, "app")


FETCH = (
    f"no_proxy='*' {sys.executable} -S -c "
    "'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())'"
)
SERVE = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"


@pytest.mark.parametrize(
    ("flags", "address"),
    [
        (("--base", "v1", "--serve", f"cd site; {SERVE}"), "${RUMLINE_GATE_URL}"),
        (("--base", "old", "--head", ".", "--dir", "site"), "${RUMLINE_GATE_URL}"),
        (
            ("--base", "old", "--head", "new", "--serve", f"cd ../$RUMLINE_GATE_SIDE; {SERVE}"),
            "http://127.0.0.1:$PORT/",
        ),
    ],
)
def test_commands_are_given_the_address_of_their_side(gate, tmp_path, flags, address):
    files = {"site/cost": "100", "old/cost": "100", "new/empty": "", "base/cost": "100", "head/cost": "200"}
    commit(tmp_path, files, tag="v1")
    commit(tmp_path, {"site/cost": "200"})
    fetch = f"{FETCH} {address}cost"
    ran = gate("run", *flags, "--base-cmd", fetch, "--head-cmd", fetch, "--printed", "--json")
    assert (ran.code, ran.json["metrics"]["printed"]["change"]) == (1, pytest.approx(1)), ran.out


def test_flags_and_sides_that_compare_nothing_are_pointed_out(gate, tmp_path):
    commit(tmp_path, {"cost": "1", "a/cost": "1", "b/cost": "1"})
    assert "Both sides run one command" in gate("run", *PRINT_COST).out
    assert (
        "--build has no effect"
        in gate("run", "--base", "a", "--head", "b", "--build", "false", *PRINT_COST).out
    )
