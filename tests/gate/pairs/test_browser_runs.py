"""`rumline gate run` in real Chromium, against the demo app's release tag."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from testkit.command import RUMLINE, eventually
from testkit.gate.pages import serving_pages
from testkit.repository import commit, git, mail_app, slow_the_template

pytestmark = pytest.mark.slow

# The tolerance is wide, so that a busy machine gives the same verdicts. benchmarks/gate_browser.py
# makes these runs at 8%.
SETTINGS = """
gate = ["total:open-message"]
absolute_tolerance = {"total:open-message" = 120}
site = {dir = "site"}
protocol = {settle_ms = 0, viewport = [860, 480]}

[[scenario]]
name = "inbox"
steps = [{click = "[data-message=m3]"}]
"""


@pytest.fixture
def collector():
    with serving_pages({}) as server:
        yield server


def assert_nothing_is_left(repository):
    assert len(git(repository, "worktree", "list").splitlines()) == 1


@pytest.mark.timeout(700)  # over twenty loads; the gate stops itself after ten minutes
def test_unchanged_code_passes_against_its_tag_and_no_beacon_leaves(gate, tmp_path, collector):
    mail_app(tmp_path, collector.url, SETTINGS)
    children = set(psutil.Process().children(recursive=True))
    ran = gate("run", "--json")
    assert (ran.code, ran.json["run"]["base"]["source"]) == (0, "v1.0.0"), ran.out
    for metric in ("lcp", "fcp", "load", "cpu", "total:first-load", "stage:first-load:request"):
        assert ran.json["metrics"][f"inbox/{metric}"]["head_median"] > 0
    assert collector.asked == []
    assert set(psutil.Process().children(recursive=True)) <= children
    assert_nothing_is_left(tmp_path)


@pytest.mark.timeout(700)  # over twenty loads; the gate stops itself after ten minutes
def test_a_slowed_template_fails_with_that_stage_named(gate, tmp_path, collector):
    mail_app(tmp_path, collector.url, SETTINGS)
    slow_the_template(tmp_path, 300)
    ran = gate("run")
    assert ran.code == 1, ran.out
    assert "the stage 'template' of open-message slowed by" in ran.out.splitlines()[0]
    assert_nothing_is_left(tmp_path)


def test_ctrl_c_leaves_no_browser_server_or_worktree(tmp_path, tmp_path_factory):
    commit(tmp_path, {"index.html": "<p>Hello</p>"}, tag="v1")
    commit(tmp_path)
    scratch = tmp_path_factory.mktemp("scratch")
    log = Path("requests.log").absolute()
    log.touch()
    serve = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT 2>>{log}"
    command = [*RUMLINE, "gate", "run", "--serve", serve]
    with subprocess.Popen(
        command, start_new_session=True, env=os.environ | {"TMPDIR": str(scratch)}
    ) as process:
        try:
            # Two requests ask whether the servers are up, and the third is the browser's.
            eventually(lambda: log.read_text().count("GET / ") >= 3, "the first load", timeout_s=90)
            started = psutil.Process(process.pid).children(recursive=True)
            assert any("chrom" in child.name() for child in started)
            assert len(git(tmp_path, "worktree", "list").splitlines()) == 2
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130

    def ended(child):
        try:
            return not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(ended, started)), "the end of every process", timeout_s=20)
    assert list(scratch.glob("rumline-*")) == []
    assert_nothing_is_left(tmp_path)


def test_a_url_that_answers_with_an_error_page_is_not_measured(gate):
    with serving_pages({"/": (503, "<h1>Back soon</h1>")}) as server:
        ran = gate("run", "--base", f"{server.url}/?token=secret", "--head", server.url, "--json")
    assert (ran.code, ran.json["code"]) == (4, "error-page")
    assert ran.json["reason"] == "the base, in scenario 'home', got 503 for /"
    assert "secret" not in ran.out + ran.err + Path("rumline-pair-record.json").read_text()


LOGIN = """
protocol = {settle_ms = 0, viewport = [400, 300]}
setup = {path = "/login", steps = [{fill = "input", text_env = "APP_PASSWORD"}]}

[[scenario]]
name = "dashboard"
steps = [{click = "button"}, {wait_for = "#dash"}]
"""


def app_behind_a_login(delay_s, padding):
    def home(request):
        password = request.headers.get("Cookie", "").removeprefix("session=")
        show = "document.body.innerHTML = '<h1 id=dash>Dashboard</h1>'"
        click = f"fetch('/api/{password}').then(() => {show})"
        page = f'<script src=/app.js></script><button onclick="{click}">Go</button>'
        return page if password else (401, "Sign in")

    return {
        "/login": "<input oninput=\"document.cookie = 'session=' + this.value\">",
        "/": home,
        "/app.js": f"// {'x' * padding}",
        "/api/hunter-two": lambda _: time.sleep(delay_s) or "{}",
    }


@pytest.mark.timeout(700)  # over twenty loads; the gate stops itself after ten minutes
def test_a_slower_step_behind_a_login_fails_with_what_changed_and_no_secret(gate, monkeypatch):
    Path("rumline-gate.toml").write_text(LOGIN)
    monkeypatch.setenv("APP_PASSWORD", "hunter-two")
    with (
        serving_pages(app_behind_a_login(0, 0)) as base,
        serving_pages(app_behind_a_login(0.8, 80_000)) as head,
    ):
        files = ("--html", "r.html", "--markdown", "r.md", "--junit", "r.xml")
        ran = gate("run", "--base", base.url, "--head", head.url, "--json", *files)
    assert ran.code == 1, ran.out
    assert ran.json["reason"].startswith("dashboard/step:click button, wait for #dash changed by +")
    assert "80.0 kB more, and /app.js grew most; the request for /api/*** takes" in ran.json["reason"]
    script = ran.json["transfers"]["by_type"][0]
    assert (script["type"], script["head"]["requests"]) == ("script", 1)
    assert "Files that grew most" in Path("r.md").read_text()
    assert "hunter" not in ran.out + ran.err + "".join(file.read_text() for file in Path().iterdir())
    assert gate("check", "--json").json == ran.json
