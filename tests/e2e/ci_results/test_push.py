import random
import socket

import pytest

from rumline_core.admin_client import AdminClient
from rumline_core.errors import NotMeasuredError
from rumline_gate.push.job import CiJob, current_job
from testkit.lighthouse.reports import save_runs


@pytest.fixture
def push(server, app, rumline, tmp_path, monkeypatch):
    """Runs a command with --push, and gives its outcome and the latest stored result."""
    monkeypatch.setenv("RUMLINE_ADMIN_TOKEN", "secret")
    monkeypatch.setattr("rumline_gate.push.sending.PAUSES_S", (0, 0))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, url=server.url):
        finished = rumline(*arguments, "--json", "--push", url, "--push-app", app)
        return finished, next(iter(server.listed(app=app)), None)

    return run


def table(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


@pytest.fixture
def slower(tmp_path):
    noise = random.Random(1)
    rows = [("lcp", round(noise.gauss(1000, 5)), round(noise.gauss(1300, 5))) for _ in range(20)]
    return table(tmp_path / "pairs.csv", "metric,base,head", rows)


def test_gate_check_pushes_its_verdict_once_however_often_it_runs(push, slower, server, app):
    finished, stored = push("gate", "check", slower)
    assert (finished.code, stored["tool"], stored["verdict"]) == (1, "gate", "fail"), finished.err
    (figure,), printed = stored["figures"], finished.json["metrics"]["lcp"]
    assert (figure["value"], figure["low"], figure["high"]) == (
        printed["change"],
        printed["low"],
        printed["high"],
    )
    assert "has this result already" in push("gate", "check", slower)[0].err
    assert server.listed(app=app) == [stored]


def test_gate_run_pushes_the_commit_that_it_measured_and_check_adds_nothing(push, server, app):
    sides = ["--base-cmd", "echo 100", "--head-cmd", "echo 101", "--printed"]
    finished, stored = push("gate", "run", *sides, "--commit", "abc1234")
    assert (finished.code, stored["verdict"], stored["commit"]) == (0, "pass", "abc1234"), finished.err
    assert stored["figures"][0]["value"] == pytest.approx(0.01)
    assert "has this result already" in push("gate", "check")[0].err


def test_a_gate_that_measured_nothing_says_so_on_the_server_too(push):
    finished, stored = push("gate", "check", "absent.json")
    assert (finished.code, stored["verdict"], stored["figures"]) == (4, "not-measured", [])


def test_lighthouse_pushes_scores_and_differences_by_path_alone(push, tmp_path):
    base = save_runs(tmp_path / "base")
    head = save_runs(tmp_path / "head", lcp=1.5, url="http://127.0.0.1:4321/inbox?token=hush")
    finished, stored = push("lighthouse", "score", head)
    assert (stored["verdict"], stored["figures"][0]["value"]) == (None, finished.json["score"])
    finished, stored = push("lighthouse", "compare", base, head, "--push-suite", "mobile")
    assert (finished.code, stored["verdict"], stored["suite"]) == (1, "fail", "mobile")
    assert [(figure["kind"], figure["subject"], figure["value"]) for figure in stored["figures"]] == [
        ("lighthouse_score", "/inbox", finished.json["head"]["score"]),
        ("lighthouse_difference", "/inbox", finished.json["difference"]),
    ]
    assert "hush" not in str(stored)


def test_score_pushes_the_latest_build_on_each_platform(push, tmp_path):
    rows = [
        (build, "inbox", platform, 100 + sample + (50 if (build, platform) == ("new", "mac") else 0))
        for build in ("old", "new")
        for platform in ("linux", "mac")
        for sample in range(10)
    ]
    file = table(tmp_path / "builds.csv", "build,page,platform,loadtime", rows)
    finished, stored = push("score", file, "--reference", "old", "--weight", "linux=1,mac=1")
    assert (finished.code, stored["commit"]) == (0, "new"), finished.err
    scores = {figure["subject"]: figure["value"] for figure in stored["figures"]}
    assert scores == pytest.approx({"(combined)": 0.75, "linux": 0.5, "mac": 1})


def test_changes_pushes_open_regressions_until_they_are_undone(push, tmp_path):
    noise = random.Random(2)
    rows = [(f"c{n}", round(noise.gauss(130 if 100 <= n < 200 else 100, 1), 2)) for n in range(300)]
    finished, stored = push("changes", table(tmp_path / "history.csv", "commit,value", rows[:200]))
    assert (finished.code, stored["verdict"], stored["open_regressions"]) == (1, "fail", 1), finished.err
    (regression,) = stored["regressions"]
    assert (regression["commit"], regression["change"]) == ("c100", pytest.approx(0.3, abs=0.02))
    _, stored = push("changes", table(tmp_path / "history.csv", "commit,value", rows))
    assert (stored["open_regressions"], stored["regressions"]) == (0, [])


@pytest.mark.parametrize("fault", ["cannot reach", "admin token", "is not the admin port", "is empty"])
def test_a_failed_push_keeps_the_verdict_and_the_reports(push, slower, server, tmp_path, monkeypatch, fault):
    if fault == "admin token":
        monkeypatch.setenv("RUMLINE_ADMIN_TOKEN", "wrong")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = {
            "cannot reach": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "is not the admin port": f"{server.url}/elsewhere",
            "is empty": "",
        }
        finished, stored = push("gate", "check", slower, "--junit", "r.xml", url=urls.get(fault, server.url))
    assert (finished.code, finished.json["verdict"], stored) == (1, "fail", None)
    assert "the result was not pushed" in finished.err
    assert fault in finished.err
    assert "<failure" in (tmp_path / "r.xml").read_text()


def test_a_lost_reply_is_retried_and_stored_once(push, slower, server, app, monkeypatch):
    post, replies = AdminClient.post, []

    def lose_the_first_reply(*arguments):
        replies.append(post(*arguments))
        if len(replies) == 1:
            raise NotMeasuredError("the answer broke off")
        return replies[-1]

    monkeypatch.setattr(AdminClient, "post", lose_the_first_reply)
    assert "not pushed" not in push("gate", "check", slower)[0].err
    assert ([reply["new"] for reply in replies], len(server.listed(app=app))) == ([True, False], 1)


def test_long_and_awkward_text_is_fitted_and_a_new_attempt_is_a_new_result(
    push, slower, server, app, monkeypatch
):
    monkeypatch.setenv("GITHUB_HEAD_REF", "\x1b\udcff" + "b" * 300)
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    for attempt in "12":
        monkeypatch.setenv("GITHUB_RUN_ATTEMPT", attempt)
        _, stored = push("gate", "check", slower)
    assert (stored["branch"][:11], len(stored["branch"]), stored["pull_request"]) == (
        r"\x1b\udcffb",
        200,
        True,
    )
    assert len(server.listed(app=app)) == 2


@pytest.mark.parametrize("command", ["gate run", "gate check", "score x.csv", "changes x.csv"])
@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--push", "ftp://127.0.0.1"], "must be the admin port's"),
        (["--push", "127.0.0.1", "--push-suite", "s" * 65], "--push-suite takes up to 64"),
        (["--push-app", "mail"], "need --push"),
    ],
)
def test_bad_flags_are_refused_before_the_work(rumline, tmp_path, monkeypatch, command, flags, reason):
    monkeypatch.chdir(tmp_path)
    finished = rumline(*command.split(), *flags)
    assert (finished.code, reason in finished.err) == (2, True), finished.err


def test_the_job_is_read_from_githubs_and_gitlabs_variables():
    github = {
        "GITHUB_SHA": "abc",
        "GITHUB_HEAD_REF": "",
        "GITHUB_REF_NAME": "main",
        "GITHUB_EVENT_NAME": "push",
        "GITHUB_SERVER_URL": "https://git.example.com",
        "GITHUB_REPOSITORY": "team/mail",
        "GITHUB_RUN_ID": "7",
        "GITHUB_RUN_ATTEMPT": "2",
    }
    link = "https://git.example.com/team/mail/actions/runs/7"
    assert current_job(github) == CiJob("abc", "main", link, "2", pull_request=False)
    gitlab = {
        "CI_COMMIT_SHA": "def",
        "CI_COMMIT_REF_NAME": "fix",
        "CI_JOB_URL": link,
        "CI_MERGE_REQUEST_IID": "3",
    }
    assert current_job(gitlab) == CiJob("def", "fix", link, None, pull_request=True)
    assert current_job({"CI_JOB_URL": "javascript:1"}) == CiJob(None, None, None, None, pull_request=False)
