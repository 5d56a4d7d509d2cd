"""With --json, bad input is answered with one JSON document."""

import pytest

from testkit.in_process import rumline  # noqa: F401


@pytest.fixture
def run(rumline, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    return rumline


COMMANDS = ["changes", "score", "report", "compare", "export", "rules", "selftest", "migrate", "demo"]
COMMANDS += ["explain", "doctor"]
COMMANDS += ["gate run", "gate check", "lighthouse score", "lighthouse compare", "lighthouse run"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_mistyped_flag(run, command):
    ran = run(*command.split(), "--no-such-flag", "--json")
    assert (ran.code, ran.json["exit_code"]) == (2, 2)
    assert "--no-such-flag" in ran.json["error"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("changes gone.csv", "gone.csv"),
        ("score", "Missing"),
        ("gate check --tolerance 8", "--tolerance"),
        ("gate run --max-pairs many", "--max-pairs"),
        ("lighthouse compare gone gone", "gone"),
        ("lighthouse run ftp://a ftp://b", "ftp://a"),
        ("rules --config gone.toml", "gone.toml"),
    ],
)
def test_bad_input_is_named_on_both_streams(run, words, cause):
    ran = run(*words.split(), "--json")
    assert (ran.code, cause in ran.json["error"], cause in ran.err) == (2, True, True)
    assert run(*words.split()).out == ""


def test_lighthouses_own_flags_ask_for_nothing(run):
    assert run("lighthouse", "run", "http://127.0.0.1/", "--", "--json").out == ""


def test_a_result_that_was_printed_stays_the_only_document(run):
    ran = run("gate", "check", "--json", "--markdown", "/dev/fd/999")
    assert (ran.code, ran.json["verdict"]) == (2, "not-measured")
