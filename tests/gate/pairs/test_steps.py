"""Timed steps, logins and scripts, as single samples in real Chromium."""

import json
from pathlib import Path

import pytest

from rumline_core.chromium import launch_chromium
from rumline_gate.pairs.browser.sampler import BrowserSampler
from rumline_gate.pairs.browser.tab import TabOptions
from rumline_gate.pairs.config import GateConfig, load_config
from rumline_gate.pairs.measuring.base_path import find_base_path
from rumline_gate.pairs.measuring.servers import free_port, serving_files
from rumline_gate.pairs.record import Refusal
from testkit.gate.pages import serving_pages
from testkit.repository import commit
from testkit.shared import SHARED, needs_shared

pytestmark = pytest.mark.slow

PORT = free_port()
QUICK = {"settle_ms": 0, "viewport": [400, 300]}
# The page tells by its own clock when it changed, and when the second frame after that began.
TRUTH = """<script>
const now = () => performance.timeOrigin + performance.now();
addEventListener("pointerdown", (event) => (sessionStorage.input = performance.timeOrigin + event.timeStamp));
function later(show) {
  setTimeout(() => {
    show();
    const times = [now()];
    const tell = () => fetch("/truth?" + [...times, now()].map((t) => t - sessionStorage.input));
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(tell)));
  }, 330);
}
</script>"""
ADD = "document.body.insertAdjacentHTML('beforeend', '<h1>Done</h1>')"


@pytest.fixture(scope="module")
def chromium():
    with launch_chromium(arguments=[f"--remote-debugging-port={PORT}"]) as browser:
        yield browser


@pytest.fixture
def sampler(chromium):
    def sampler(address, scenario, setup=None, secrets=(), **protocol):
        settings = {"scenario": [{"name": "s", **scenario}], "setup": setup, "protocol": QUICK | protocol}
        run = TabOptions(GateConfig.model_validate(settings), debugging_port=PORT)
        run.redact.add(secrets)
        return BrowserSampler(chromium, {"head": address}, run)

    return sampler


def assert_true_time(measured_ms, asked):
    (truth,) = (path for path in asked if path.startswith("/truth"))
    changed_ms, drawn_ms = map(float, truth.partition("?")[2].split(","))
    assert changed_ms - 1 <= measured_ms <= drawn_ms + 1


@pytest.mark.parametrize(
    ("page", "selector"),
    [
        (f'<button onclick="later(() => {ADD})">Go</button>', "h1"),
        ('<button onclick="later(() => box.hidden = false)">Go</button><p id=box hidden><b>Done</b>', "b"),
        (
            "<button onclick=\"later(() => box.firstChild.data = 'Saved')\">Go</button><p id=box>…",
            "text=Saved",
        ),
        (
            "<p id=box></p><script>const root = box.attachShadow({mode: 'open'})</script>"
            "<button onclick=\"later(() => root.innerHTML = '<h1>Done</h1>')\">Go</button>",
            "role=heading[name='Done']",
        ),
        (
            "<meta http-equiv=Content-Security-Policy content=\"script-src 'unsafe-inline'\">"
            "<p id=clock></p><script>setInterval(() => clock.textContent = now(), 5)</script>"
            f'<button onclick="later(() => {ADD})">Go</button>',
            "h1",
        ),
        (
            "<script>setInterval(() => document.querySelector('h1')?.append('.'), 5)</script>"
            f'<button onclick="later(() => {ADD})">Go</button>',
            "h1",
        ),
        ("<form action=/redirect><button>Go</button></form>", "h1"),
    ],
    ids=[
        "added",
        "revealed",
        "text",
        "shadow root",
        "ticking under a strict policy",
        "changing on",
        "two documents later",
    ],
)
def test_a_step_lasts_from_its_input_to_the_frame_that_shows_its_element(sampler, page, selector):
    pages = {
        "/": TRUTH + page,
        "/redirect": "<script>location.replace('/next')</script>",
        "/next": f"{TRUTH}<body><script>later(() => {ADD})</script>",
    }
    with serving_pages(pages) as server:
        steps = [{"click": "button"}, {"wait_for": selector}]
        sample = sampler(server.url, {"steps": steps}, settle_ms=100).sample("head", "s", [])
    (metric,) = sample.waits
    assert (metric, sample.needless_waits) == (f"step:click button, wait for {selector}", set())
    assert_true_time(sample.values[metric], server.asked)


def test_every_step_is_timed_and_those_that_wait_are_told_apart(sampler):
    page = """<style>a { visibility: hidden }
        :focus ~ a { visibility: visible; transition: visibility 0s .3s }</style>
        <p>Hello</p><input><button>Go</button><a href=#>Late</a>"""
    steps = [{"wait_for": "p"}, {"fill": "input", "text": "x"}, {"click": "a"}]
    steps += [{"press": "Tab", "wait_for": "p", "name": "tab"}, {"press": "Tab"}, {"press": "Tab"}]
    with serving_pages({"/": page}) as server:
        sample = sampler(server.url, {"steps": steps}).sample("head", "s", [])
    names = ["wait for p", "fill input", "click a", "tab", "press Tab", "press Tab (2)"]
    assert [name for name in sample.values if name.startswith("step:")] == [f"step:{name}" for name in names]
    assert (sample.waits, sample.needless_waits) == (
        {"step:wait for p", "step:fill input", "step:tab"},
        {"step:tab"},
    )
    assert sample.values["step:fill input"] >= 250


def test_a_page_that_hangs_in_a_step_is_given_up(sampler):
    page = '<button onclick="setTimeout(() => { for (;;); }, 100)">Go</button>'
    with serving_pages({"/": page}) as server, pytest.raises(Refusal, match=r"hung|did not show") as refusal:
        sampler(server.url, {"steps": [{"click": "button", "wait_for": "h1"}]}, timeout="2s").sample(
            "head", "s", []
        )
    assert refusal.value.code == "page-failed"


@needs_shared
def test_the_dashboard_that_comes_two_seconds_later_is_seen(chromium):
    folder = SHARED / "ci-faults/login"
    with serving_files(folder / "head", None) as address:
        run = TabOptions(load_config(folder / "rumline-gate.toml"))
        sample = BrowserSampler(chromium, {"head": address}, run).sample("head", "dashboard", [])
    assert sample.waits == {"step:click button, wait for #dash"}
    assert sample.values["step:click button, wait for #dash"] > 2000


def test_the_script_of_a_folder_that_is_built_for_a_path_runs(sampler, tmp_path):
    page = '<base href="/shop/"><script src="app.js"></script><h1>Shop</h1>'
    commit(
        tmp_path, {"index.html": page, "app.js": "for (const end = Date.now() + 800; Date.now() < end; );"}
    )
    with serving_files(tmp_path, None, find_base_path(tmp_path)) as address:
        sample = sampler(address, {}).sample("head", "s", ["lcp"])
    assert (sample.missing_code, sample.values["lcp"] >= 800) == (set(), True)
    assert ("script", "/shop/app.js") in [(one.type, one.name) for one in sample.fetched]


def members_only(request):
    page = "<body><script>document.write(`<h1>${localStorage.user} ${sessionStorage.tab}</h1>`)</script>"
    return page if "session=open" in request.headers.get("Cookie", "") else (401, "Sign in")


def test_a_stored_state_is_moved_to_the_sides_address(sampler):
    cookie = {"name": "session", "value": "open", "domain": "localhost", "path": "/", "expires": -1}
    origin = {"origin": "http://localhost:3000", "localStorage": [{"name": "user", "value": "ada"}]}
    Path("head.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}), encoding="utf-16")
    with serving_pages({"/": members_only}) as server:
        played = sampler(server.url, {"steps": [{"wait_for": "text=ada"}]}, {"storage_state": "{side}.json"})
        assert played.sample("head", "s", []).waits == {"step:wait for text=ada"}


def test_a_setup_runs_once_and_its_cookies_and_storage_reach_every_sample(sampler, monkeypatch):
    monkeypatch.setenv("APP_USER", "ada")
    keep = "document.cookie = 'session=open'; localStorage.user = this.value; sessionStorage.tab = 'one'"
    with serving_pages({"/": members_only, "/login": f'<input oninput="{keep}">'}) as server:
        setup = {"path": "/login", "steps": [{"fill": "input", "text_env": "APP_USER"}]}
        played = sampler(server.url, {"steps": [{"wait_for": "text=ada one"}]}, setup)
        for _ in range(2):
            assert [name for name in played.sample("head", "s", []).values if "fill" in name] == []
    assert server.asked.count("/login") == 1


def test_a_login_page_is_not_measured_in_place_of_the_app(sampler):
    with serving_pages(
        {"/": "<script>location.replace('/login?next=/')</script>", "/login": "Sign in"}
    ) as server:
        played = sampler(server.url, {}, {"path": "/login"})
        with pytest.raises(Refusal, match="sent back to '/login'"):
            played.sample("head", "s", [])


def test_a_setup_that_fails_says_so_without_its_secret(sampler):
    page = "<input oninput=\"location = '/users/' + encodeURIComponent(this.value)\">"
    setup = {"steps": [{"fill": "input", "text": "a b&c"}, {"wait_for": "h1"}]}
    with serving_pages({"/": page}) as server, pytest.raises(Refusal) as refusal:
        sampler(server.url, {}, setup, secrets=["a b&c"])
    assert (refusal.value.code, str(refusal.value)) == (
        "setup-failed",
        "the head, in its setup, got 404 for /users/***",
    )


SCRIPTS = {
    "open.py": """def run(page, wait_for):
    page.get_by_role("button").click()
    wait_for("h1", "open")""",
    "open.mjs": """export default async ({ page, waitFor }) => {
  console.log("clicking");
  await page.getByRole("button").click();
  await waitFor("h1", "open");
};""",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_scripts_waits_are_timed_like_steps(sampler, script):
    Path(script).write_text(SCRIPTS[script])
    with serving_pages({"/": f'{TRUTH}<button onclick="later(() => {ADD})">Go</button>'}) as server:
        sample = sampler(server.url, {"script": script}, settle_ms=100).sample("head", "s", [])
    assert sample.waits == {"step:open"}
    assert_true_time(sample.values["step:open"], server.asked)


def test_a_script_that_names_no_wait_is_timed_as_a_whole(sampler):
    Path("s.py").write_text("def run(page):\n    page.goto('next')\n    page.wait_for_timeout(200)")
    with serving_pages({"/": "Hello", "/next": "Next"}) as server:
        sample = sampler(server.url, {"script": "s.py"}).sample("head", "s", [])
    assert (sample.waits, sample.values["step:s.py"] >= 200) == ({"step:s.py"}, True)


@pytest.mark.parametrize(
    ("script", "text", "words"),
    [
        ("s.py", "def run():\n    raise ValueError('no hunter2')", r"s.py failed: ValueError: no \*\*\*$"),
        ("s.py", "async def run(page): ...", "must define a plain function `run`"),
        ("s.cjs", "module.exports = () => { throw Error('no hunter2') }", r"s.cjs failed: Error: no \*\*\*$"),
        ("s.mjs", "process.exit(0)", "ended its process"),
    ],
)
def test_a_script_that_fails_is_not_measured(sampler, script, text, words):
    Path(script).write_text(text)
    with serving_pages({"/": "Hello"}) as server, pytest.raises(Refusal, match=words) as refusal:
        sampler(server.url, {"script": script}, secrets=["hunter2"]).sample("head", "s", [])
    assert refusal.value.code == "script-failed"
