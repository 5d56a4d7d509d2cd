import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rumline_gate.pairs.record import parse_record
from testkit.shared import DATA, needs_shared

SCENARIO = (
    '[[scenario]]\nname = "inbox"\nsteps = [{click = "[data-message=m3]"}, {wait_for = "#reader h2"}]\n'
)
TOTAL = "inbox/total:open-message"


def save(record, name="record.json"):
    Path(name).write_text(json.dumps(record))
    return name


def settings(text):
    Path("rumline-gate.toml").write_text(text)


def series(record, metric="lcp"):
    return next(one for one in record["series"] if one["metric"] == metric)


def assert_refused(ran, code, words):
    assert (ran.code, ran.json["verdict"], ran.json["code"]) == (4, "not-measured", code)
    assert words in ran.json["reason"]
    assert ran.json["metrics"] == {}


def test_a_record_of_format_1_opens_and_names_the_stage(gate, sample, monkeypatch):
    settings(SCENARIO)
    monkeypatch.setenv("RUMLINE_PAIR_RECORD", save(sample))
    monkeypatch.setenv("GITHUB_SHA", sample["head"]["commit"])
    ran = gate("check", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["pairs_used"]) == (1, "fail", 10)
    assert ran.json["metrics"][TOTAL]["slowed_stage"] == "inbox/stage:open-message:template"
    assert "the stage 'template' of open-message" in ran.json["reason"]


def test_a_record_survives_being_read_and_written(sample):
    written = json.loads(parse_record(sample, "the sample").to_json())
    assert {name: written[name] for name in sample} == sample


def test_the_verdict_comes_from_the_samples_alone(gate, sample):
    sample["verdict"] = "pass"
    sample["rule"]["tolerance"] = 50.0
    ran = gate("check", save(sample), "--json")
    assert ran.code == 1
    assert "The run had a tolerance of 5000%" in ran.err
    for one in sample["series"]:
        one["head"] = one["base"]
    assert gate("check", save(sample)).code == 0


def test_the_settings_choose_what_is_gated(gate, sample):
    settings(f'gate = ["inbox/total:open-*"]\n[absolute_tolerance]\n"total:*" = 5000\n{SCENARIO}')
    ran = gate("check", save(sample), "--json")
    assert ran.code == 0
    assert [key for key, metric in ran.json["metrics"].items() if metric["gated"]] == [TOTAL]
    assert ran.json["metrics"][TOTAL]["scale"] == "difference"
    assert_refused(gate("check", "record.json", "--json", "--gate", "lpc"), "missing-samples", "'lpc'")


@pytest.mark.parametrize("arguments", [(), ("gone.json",), ("gone.csv",)])
def test_no_record(gate, arguments):
    assert_refused(gate("check", *arguments, "--json"), "no-record", "there is no pair record")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("r.json", b"", "not valid JSON"),
        ("r", b'{"format": "rumline-pair-record", "ver', "not valid JSON"),
        ("r.json", b"\xff\x00\x81", "not valid JSON"),
        ("r.json", b"[" * 100_000, "not valid JSON"),
        ("r.json", b'{"verdict": "pass"}', "not a pair record"),
        ("r.json", b'{"format": "rumline-pair-record", "version": 1}', "damaged at created"),
        ("r.csv", b"base,other\n1,2\n", "no column 'head'"),
        ("r.csv", b"base,head\n1,2\n1,quick\n1,2\n", "line 3"),
    ],
    ids=range(8),
)
def test_an_unreadable_file(gate, name, content, words):
    Path(name).write_bytes(content)
    assert_refused(gate("check", name, "--json"), "unreadable", words)


def test_a_record_past_the_limit_of_size_is_not_read(gate):
    with Path("r.json").open("wb") as file:
        file.truncate(3 * 10**9)
    assert_refused(gate("check", "r.json", "--json"), "unreadable", "limit of 100 MB")


def test_a_folder_is_unreadable(gate):
    assert_refused(gate("check", ".", "--json"), "unreadable", "directory")


@pytest.mark.parametrize(
    ("spoil", "code", "words"),
    [
        (lambda r: r.update(version=2), "unknown-version", "version '2'"),
        (lambda r: r.update(version=True), "unknown-version", "version 'True'"),
        (lambda r: r["harness"].update(name="jmeter"), "other-harness", "'jmeter'"),
        (lambda r: r["harness"].update(revision=0), "other-harness", "'chromium' 0"),
        (lambda r: r.update(series=[]), "missing-samples", "no samples"),
        (lambda r: r.pop("series"), "missing-samples", "no samples"),
        (lambda r: series(r).pop("head"), "missing-samples", "10 base and 0 head"),
        (lambda r: series(r)["base"].pop(), "missing-samples", "9 base and 10 head"),
        (lambda r: series(r)["head"].__setitem__(2, None), "missing-samples", "pair 3 is missing"),
        (lambda r: series(r)["head"].__setitem__(2, math.nan), "not-finite", "NaN"),
        (lambda r: series(r)["head"].__setitem__(2, math.inf), "not-finite", "pair 3 is not finite"),
        (
            lambda r: series(r)["base"].__setitem__(0, 0),
            "not-positive",
            "inbox/lcp: the base sample of pair 1",
        ),
        (lambda r: series(r)["base"].__setitem__(0, -4), "not-positive", "(-4)"),
        (lambda r: series(r)["base"].__setitem__(0, "12"), "unreadable", "damaged at series"),
        (lambda r: r.update(problem={"code": "error-page", "reason": "a 503"}), "error-page", "a 503"),
    ],
)
def test_a_spoiled_record(gate, sample, spoil, code, words):
    spoil(sample)
    assert_refused(gate("check", save(sample), "--json"), code, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SCENARIO.replace("m3", "m4"), "other scenarios"),
        (SCENARIO + '[[scenario]]\nname = "sent"', "other scenarios"),
        ("tolerance = 0.1", "other scenarios"),
        (SCENARIO + "[protocol]\ncpu_slowdown = 4", "cpu_slowdown = 1.0"),
    ],
)
def test_a_record_for_other_scenarios(gate, sample, text, words):
    settings(text)
    assert_refused(gate("check", save(sample), "--json"), "other-scenarios", words)


def test_a_record_of_commands_does_not_answer_for_browser_scenarios(gate, sample):
    settings(SCENARIO)
    sample["harness"]["name"] = "command"
    assert_refused(gate("check", save(sample), "--json"), "other-harness", "two commands")


@pytest.mark.parametrize("variable", ["GITHUB_SHA", "CI_COMMIT_SHA"])
def test_a_record_for_another_commit(gate, sample, monkeypatch, variable):
    monkeypatch.setenv(variable, "ab" * 20)
    assert_refused(gate("check", save(sample), "--json"), "other-commit", f"{variable} is abababababab")
    assert gate("check", "record.json", "--commit", sample["head"]["commit"][:7].upper()).code == 1


def test_a_record_for_no_commit(gate, sample):
    sample["head"]["commit"] = None
    assert_refused(
        gate("check", save(sample), "--json", "--commit", "abcdef0"), "other-commit", "names no commit"
    )
    assert gate("check", "record.json", "--commit", "").code == 2


def test_a_refusal_reaches_every_report(gate):
    ran = gate("check", "--markdown", "out/r.md", "--junit", "out/r.xml", "--html", "out/r.html")
    for text in (ran.out, Path("out/r.md").read_text(), Path("out/r.html").read_text()):
        assert "NOT MEASURED: there is no pair record" in text
    assert ElementTree.parse("out/r.xml").getroot().get("errors") == "1"


def test_a_report_never_overwrites_the_record(gate, sample):
    ran = gate("check", save(sample), "--html", "./record.json")
    assert (ran.code, json.loads(Path("record.json").read_text())) == (2, sample)


@pytest.mark.parametrize(
    ("head", "code", "verdict"), [(101, 0, "pass"), (125, 1, "fail"), (108, 3, "inconclusive")]
)
def test_a_csv_file(gate, monkeypatch, head, code, verdict):
    monkeypatch.setenv("GITHUB_SHA", "ab" * 20)
    Path("p.csv").write_text("base,head\n" + f"100,{head - 1}\n100,{head + 1}\n" * 10)
    ran = gate("check", "p.csv", "--json")
    assert (ran.code, ran.json["verdict"]) == (code, verdict)
    assert ran.json["metrics"]["value"]["change"] == pytest.approx(head / 100 - 1, abs=1e-3)


def test_a_pass_needs_every_metric(gate):
    Path("p.csv").write_text("Metric;Base (s);Head (ms)\n" + "lcp;0,25;250\n" * 20 + "cpu;0,1;100\n" * 3)
    ran = gate("check", "p.csv", "--json")
    assert (ran.code, ran.json["reason"]) == (3, "a verdict needs 10 pairs, and cpu has 3")
    assert ran.json["metrics"]["lcp"]["change"] == 0


@pytest.mark.parametrize(
    ("cell", "code"), [("", "missing-samples"), ("0", "not-positive"), ("-1", "not-positive")]
)
def test_a_bad_sample_counts_even_after_the_answer_was_clear(gate, cell, code):
    Path("p.csv").write_text("base,head\n" + "100,100\n" * 30 + f"100,{cell}\n")
    assert_refused(gate("check", "p.csv", "--json"), code, "head sample of pair 31")


def test_a_metric_that_can_be_zero_takes_an_absolute_tolerance(gate):
    settings("[absolute_tolerance]\ncls = 0.02")
    Path("p.csv").write_text("metric,base,head\n" + "cls,0,0.05\ncls,0,0.06\n" * 10)
    ran = gate("check", "p.csv", "--json")
    assert (ran.code, ran.json["metrics"]["cls"]["change"]) == (1, pytest.approx(0.055))


@needs_shared
@pytest.mark.parametrize(("name", "code"), [("unchanged", 0), ("slower", 1)])
def test_recorded_pairs(gate, name, code):
    assert gate("check", DATA / f"pairs/{name}.csv").code == code


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tolerence = 0.1", "did you mean tolerance?"),
        ("max_pairs = 20", "did you mean protocol.max_pairs?"),
        ("tolerance = 8", "such as 0.08 or 8%"),
        ("tolerance = nan", "such as 0.08 or 8%"),
        ("gate = []", "gate in rumline-gate.toml"),
        ("[protocol]\nbudget = 5", "protocol.budget"),
        ("[protocol]\nmax_pairs = 5", "protocol.max_pairs"),
        ('[site]\nserve = "a"\ndir = "b"', "not both"),
        ('[scenario]\nname = "a"', "two brackets"),
        ('[[scenario]]\nname = "a"\n[[scenario]]\nname = "a"', "two scenarios are named 'a'"),
        ('[[scenario]]\nname = "a"\npath = "http://localhost/"', "each side has its own address"),
        ('[[scenario]]\nname = "a"\nsteps = [{fill = "input"}]', "scenario[1].steps[1]"),
        ("tolerance = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(gate, text, words):
    settings(text)
    ran = gate("check")
    assert ran.code == 2
    assert words in ran.err


def test_flags_name_the_columns_of_a_table(gate):
    Path("pairs.csv").write_text("what,old,new\n" + "lcp,100,130\n" * 10)
    check = ("check", "pairs.csv", "--json")
    assert_refused(gate(*check), "unreadable", "--base-column")
    ran = gate(*check, "--base-column", "old", "--head-column", "new", "--metric-column", "what")
    assert (ran.code, ran.json["metrics"]["lcp"]["change"]) == (1, pytest.approx(0.3))
    assert_refused(gate(*check, "--base-column", "old", "--head-column", "OLD"), "unreadable", "both")
