"""`gate check` on tables: which way is better, the pairs after the early stop, and what comes first."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import rumline
from rumline_gate.pairs.judging.doubts import heeding_doubts
from rumline_gate.pairs.judging.verdict import judge_series
from rumline_gate.pairs.record import RecordedMetric
from rumline_gate.push.findings import FINDINGS
from testkit.shared import SHARED, needs_shared

FAULTS = SHARED / "ci-faults"


def table(header, row, factors):
    """`row` has places for the base and the head, which is the base times a factor, with 1% of noise."""
    noise = np.random.default_rng(1).normal(1, 0.01, (len(factors), 2))
    rows = (row.format(100 * a, 100 * b * factor) for (a, b), factor in zip(noise, factors, strict=True))
    Path("p.csv").write_text("\n".join([header, *rows]) + "\n")
    return "p.csv"


@needs_shared
def test_throughput_that_halves_fails(gate):
    ran = gate("check", FAULTS / "throughput-pairs.csv", "--json")
    assert (ran.code, ran.json["metrics"]["value"]["change"]) == (1, pytest.approx(-0.49, abs=0.01))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "row", "flags"),
    [
        ("base,head", "{} req/s,{} req/s", []),
        ("base (MB/s),head (MB/s)", "{},{}", []),
        ("base,head,unit", "{},{},fps", []),
        ("metric,base,head", "parse_ops_per_sec,{},{}", []),
        ("base,head", "{}e3 ops/s,{} kops/s", []),
        ("base,head", "{},{}", ["--higher-is-better"]),
        ("metric,base,head", "seo score,{},{}", ["--higher-is-better-for", "*score"]),
    ],
)
@pytest.mark.parametrize(("factor", "code"), [(0.5, 1), (0.88, 1), (0.96, 0), (2, 0)])
def test_where_higher_is_better_a_fall_fails(gate, header, row, flags, factor, code):
    ran = gate("check", table(header, row, [factor] * 30), "--json", *flags)
    (metric,) = ran.json["metrics"].values()
    assert (ran.code, metric["higher_is_better"], ran.json["warnings"]) == (code, True, [])
    assert metric["low"] < factor - 1 < metric["high"]


def test_each_metric_has_its_own_unit_and_direction(gate):
    Path("p.csv").write_text(
        "metric,base,head\n" + "rate,100 ops/s,150 ops/s\ntime,0.1 s,90 ms\nsize,1 MB,1500 kB\n" * 12
    )
    metrics = gate("check", "p.csv", "--json").json["metrics"]
    assert {name: (metric["verdict"], metric["unit"]) for name, metric in metrics.items()} == {
        "size": ("fail", "bytes"),
        "rate": ("pass", "ops/s"),
        "time": ("pass", "ms"),
    }


def test_units_that_cannot_be_compared(gate):
    assert (
        gate("check", table("base,head", "{} ms,{} ops/s", [1] * 12), "--json").json["code"] == "unlike-sides"
    )


@pytest.mark.parametrize(("header", "row"), [("base (s),head", "{},{}"), ("base,head", "{},{} us")])
def test_a_side_with_no_unit_is_not_taken_for_milliseconds_beside_another_time(gate, header, row):
    assert gate("check", table(header, row, [2] * 12), "--json").json["code"] == "unlike-sides"


def test_a_rate_that_is_a_benchmarks_parameter_does_not_turn_the_verdict(gate):
    assert gate("check", table("metric,base,head", "latency at 100 rps,{},{}", [2] * 12)).code == 1


def test_a_fall_of_unknown_direction_is_pointed_out(gate):
    assert (
        "--higher-is-better" in gate("check", table("metric,base,head", "throughput,{},{}", [0.5] * 12)).out
    )
    assert "--higher-is-better" in gate("check", table("metric,base,head", "msg/s,{},{}", [0.5] * 12)).out
    assert "Warning" not in gate("check", table("metric,base,head", "lcp,{},{}", [0.5] * 12)).out


def test_a_printed_rate_and_the_python_function(gate):
    assert gate("run", "--base-cmd", "echo 900 ops/s", "--head-cmd", "echo 450 ops/s", "--printed").code == 1
    assert gate("check").code == 1
    assert (
        gate("run", "--base-cmd", "echo 9", "--head-cmd", "echo 4", "--printed", "--higher-is-better").code
        == 1
    )
    verdicts = [
        rumline.judge_pairs([100] * 12, [head] * 12, higher_is_better=True).verdict for head in (91.9, 92.1)
    ]
    assert verdicts == ["fail", "pass"]


@needs_shared
def test_a_pass_that_88_of_100_pairs_contradict_is_withheld(gate):
    ran = gate("check", FAULTS / "pairs-rest-unread.csv", "--json")
    assert (ran.code, ran.json["pairs_used"], ran.json["metrics"]["value"]["verdict"]) == (
        3,
        12,
        "inconclusive",
    )
    assert "pairs 13 to 100 changed by +" in ran.json["reason"]


@pytest.mark.parametrize(
    "factors",
    [
        [1] * 12 + [1.12] * 88,
        [1] * 12 + [2] * 4,
        [1] * 85 + [2] * 15,
        [1] * 40 + [1.5] * 15 + [1] * 45,
        [1] * 300 + [2] * 50,
        [1] * 12 + [1, 2] * 44,
    ],
    ids=["slightly", "few", "the end", "the middle", "past max-pairs", "every other"],
)
def test_other_remainders_that_contradict_a_pass(gate, factors):
    ran = gate("check", table("base,head", "{},{}", factors), "--junit", "r.xml")
    assert (ran.code, "passes on its first 12 pairs, but" in ran.out) == (3, True)
    assert "first 12 pairs" in ElementTree.parse("r.xml").find(".//skipped").get("message")
    assert gate("check", table("base,head", "{} fps,{} fps", [1 / factor for factor in factors])).code == 3
    assert rumline.judge_pairs([1] * len(factors), factors).verdict == "pass"


def test_a_slow_tail_in_the_remainder_is_no_pass(gate):
    ran = gate("check", table("base,head", "{},{}", [1] * 12 + [1, 1, 1, 1, 1, 1, 1, 2] * 11))
    assert (ran.code, "its tail got slower: of 100 pairs" in ran.out) == (3, True)


def test_a_head_that_doubles_one_load_in_five_is_no_pass(gate):
    assert gate("check", table("base,head", "{},{}", [1, 1, 2, 1, 1] * 20)).code == 3


@pytest.mark.parametrize(("metric", "code"), [("throughput", 3), ("seo score", 3), ("startup", 0)])
def test_a_fall_is_no_pass_where_the_name_suggests_that_higher_is_better(gate, metric, code):
    assert gate("check", table("metric,base,head", metric + ",{},{}", [0.5] * 12)).code == code


def test_the_charts_of_a_withheld_pass_show_the_pairs_that_contradict_it(gate):
    gate("check", table("base,head", "{},{}", [1] * 12 + [2] * 88), "--html", "gate.html")
    page = Path("gate.html").read_text()
    samples, interval = page.split("<figure")[1:]
    assert "pair 100: " in samples
    assert "stopped after 12 pairs" in samples
    assert ">100<" in interval


@pytest.mark.slow
def test_the_remainder_of_unchanged_code_leaves_a_pass_alone():
    dice, verdicts = np.random.default_rng(2), []
    for _ in range(100):
        base, head = dice.lognormal(5, 0.06, (2, 100)) * np.where(dice.random((2, 100)) < 0.04, 2, 1)
        series = RecordedMetric(scenario="", metric="m", gated=True, base=base.tolist(), head=head.tolist())
        verdicts.append(heeding_doubts(judge_series([series], 0.08, 100)).verdict)
    assert verdicts == ["pass"] * 100


@needs_shared
def test_failing_metrics_come_first_everywhere(gate):
    ran = gate("check", FAULTS / "eight-metrics.csv", "--json", "--junit", "r.xml", "--html", "r.html")
    order, verdicts = (
        list(ran.json["metrics"]),
        [metric["verdict"] for metric in ran.json["metrics"].values()],
    )
    assert verdicts[:3] == ["fail", "fail", "pass"]
    assert [figure.subject for figure in FINDINGS["gate"](ran.json).figures] == order
    assert [case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")] == order
    page = Path("r.html").read_text()
    assert sorted(order, key=lambda name: page.index(f">{name}</td>")) == order
    assert len(page) < 500_000


def test_a_failing_difference_is_pushed_as_a_share_of_the_base(gate):
    Path("rumline-gate.toml").write_text("[absolute_tolerance]\nwait = 50")
    Path("p.csv").write_text("metric,base,head\n" + "lcp,100,100\nwait,200,500\n" * 12)
    figure = FINDINGS["gate"](gate("check", "p.csv", "--json").json).figures[0]
    assert (figure.subject, figure.value) == ("wait", pytest.approx(1.5))
