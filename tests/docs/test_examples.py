"""The docs' commands and Python examples, run as they are written.

Only their addresses, folders and waiting times are replaced.
"""

import doctest
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from rumline_aggregator.incidents.storage import write_incident
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.command import eventually
from testkit.in_process import rumline  # noqa: F401
from testkit.lighthouse.reports import save, save_runs
from testkit.manual import PAGES, blocks, commands
from testkit.on_call import FINDING, opened
from testkit.service import running_service
from testkit.shared import ROOT
from testkit.store import event, put, record
from testkit.visits import Trouble, put_visits

pytestmark = pytest.mark.slow

DOCS = ROOT / "docs"
FILE_PAGES = ("changes.md", "input-files.md", "lighthouse.md", "score.md")
# These keep running, or need a browser, a project or a ClickHouse server. test_manual.py checks their flags.
NOT_RUN = re.compile(r"rumline (serve|collector|aggregator|demo$|selftest|gate run|lighthouse run)")
INCIDENT = "5d41402abc4b"


def runnable(page):
    return [words for words in commands(page) if not NOT_RUN.match(" ".join(words))]


def write_benchmarks():
    """Each history doubles at its 30th run, and the head's Lighthouse runs equal the base's."""
    dice = random.Random(1)
    times_ms = [round(dice.gauss(400 if run < 30 else 800, 4), 1) for run in range(60)]
    Path("runs.csv").write_text("commit,value\n" + "".join(f"c{n},{ms}\n" for n, ms in enumerate(times_ms)))
    rows = [f"{n % 28 + 1}/{n // 28 + 1}/2026;{ms}\n".replace(".", ",") for n, ms in enumerate(times_ms)]
    Path("export.csv").write_text("Date;Load (ms)\n" + "".join(rows))
    entries = []
    for run, ms in enumerate(times_ms):
        timing = {"command": "tool", "mean": ms / 1000, "median": ms / 1000, "times": [ms / 1000]}
        save(Path(f"results/{run}.json"), {"results": [timing | {"exit_codes": [0]}]})
        bench = {"name": "parse", "value": ms, "unit": "ms"}
        commit = {"id": f"c{run}"}
        entries.append({"commit": commit, "date": run * HOUR_MS + 10**12, "tool": "go", "benches": [bench]})
    Path("dev/bench").mkdir(parents=True)
    Path("dev/bench/data.js").write_text(f"window.BENCHMARK_DATA = {json.dumps({'entries': {'B': entries}})}")
    return times_ms


def write_builds():
    [table] = blocks(DOCS / "score.md", "csv")
    Path("runs.csv").write_text(table)
    for build in ("main", "next"):
        save_runs(Path("reports", build))


@pytest.mark.parametrize(
    ("page", "exit_code", "shown"),
    [
        ("changes.md", 1, "regression"),
        ("input-files.md", 1, "regression"),
        ("lighthouse.md", 0, "95% interval"),
        ("score.md", 0, "0.5"),
    ],
)
def test_commands_that_read_files(rumline, tmp_path, monkeypatch, page, exit_code, shown):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    if page == "score.md":
        write_builds()
    elif page == "lighthouse.md":
        for folder in ("reports", "base", "head"):
            save_runs(Path(folder))
    else:
        write_benchmarks()

    assert runnable(DOCS / page)
    for _, *arguments in runnable(DOCS / page):
        finished = rumline(*arguments)
        assert (finished.code, shown in finished.out) == (exit_code, True), (arguments, finished)


def test_python_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    times_ms = write_benchmarks()
    write_builds()
    names = {"values": times_ms, "base_ms": times_ms[:30], "head_ms": times_ms[30:]}
    for page in PAGES:
        for code in blocks(page, "python"):
            if code.startswith(">>>"):
                example = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), 0)
                assert doctest.DocTestRunner().run(example).failed == 0
            else:
                exec(code, names)
    assert names["judged"].verdict == "fail"
    assert (names["change"].index, names["change"].kind) == (30, "regression")
    assert "a1b2c3d" in capsys.readouterr().out


def store_traffic(data_dir):
    """The shop's second release is slower. The incident is of a silent app, so it stays open."""
    end_ms = now_ms() - 5 * MINUTE_MS
    with Store(Settings(data_dir=data_dir)) as store:
        store.migrate()
        put_visits(store, "shop", (end_ms - 2 * HOUR_MS, end_ms - HOUR_MS), 60, release="3.2.0")
        slow_cart = Trouble({"name": "/cart"}, request_ms=900)
        put_visits(store, "shop", (end_ms - HOUR_MS // 2, end_ms), 60, slow_cart, release="3.2.1")
        for app in ("mail", "mail-simulated"):
            put(store, record([event(300)], end_ms, app=app, os="ios"))
        write_incident(store, opened(INCIDENT, "people", now_ms(), FINDING))


# What a command must print. The budget of budgets.md is on a page that has no visits here.
SHOWN = {
    "rumline report": "APDEX",
    "rumline opportunities": "would lift APDEX",
    "rumline explain": "At /cart",
    "rumline compare": "FAIL",
    "rumline canary": "FAIL",
    "rumline budgets": "unknown",
    "rumline rules": "RumlineApdexFastBurn",
    "rumline mute --list": "carrier outage",
    "curl -i": "204",
    "curl -s": "rumline_app_apdex_score",
}


def test_commands_that_ask_a_server(rumline, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    data_dir = tmp_path / "rumline-data"
    store_traffic(data_dir)
    config = blocks(DOCS / "budgets.md", "toml")[0] + "[apps.mail]\n[apps.mail-simulated]\n[apps.people]\n"
    printed = {}

    def run(words):
        line = " ".join(words)
        words = [
            re.sub("|".join(map(re.escape, moved)), lambda found: moved[found[0]], word) for word in words
        ]
        if words[0] == "curl":
            curl = ["curl", "--disable", "--noproxy", "*", "--fail-with-body", *words[1:]]
            done = subprocess.run(curl, capture_output=True, text=True, check=False)
            code, output = done.returncode, done.stdout + done.stderr
        else:
            finished = rumline(*words[1:])
            code, output = finished.code, finished.out + finished.err
        assert code == (1 if words[1] in ("compare", "canary") else 0), f"{line}\n{output}"
        printed[line] = output

    # tests/e2e/test_guide.py follows the guide. A doctor needs Rumline to be stopped.
    pages = [page for page in PAGES if page.name not in (*FILE_PAGES, "guide.md", "recovery.md")]
    with running_service(tmp_path, "--refresh", 3600, config=config, embedded=True) as service:
        monkeypatch.setenv("RUMLINE_URL", service.admin_url)
        moved = {
            "http://127.0.0.1:8470": service.url,
            "localhost:8470": service.url,
            "localhost:8471": service.admin_url,
            "/var/lib/rumline": str(data_dir),
            "/srv/rumline": str(tmp_path / "restored"),
            "$STABLE": "3.2.0",
            "$CANARY": "3.2.1",
        }
        eventually(lambda: service.metric("rumline_app_apdex_score"), "the first refresh")
        for page in pages:
            for words in runnable(page):
                if "--duration" in words:
                    words[words.index("--duration") + 1] = "1"
                run(words)
    for words in runnable(DOCS / "recovery.md"):
        run(words)

    for start, text in SHOWN.items():
        outputs = [output for line, output in printed.items() if line.startswith(start)]
        assert outputs, start
        assert all(text in output for output in outputs), (start, outputs)
    for file in ("report.md", "digest.html", "events.parquet", "restored/format"):
        assert Path(file).stat().st_size
