import json
import shutil
from xml.etree import ElementTree

import pytest

from rumline import build_score
from testkit.lighthouse.reports import LCP, failed_report, report, save, save_runs


@pytest.fixture
def base(tmp_path):
    return save_runs(tmp_path / "base")


def test_a_score_is_the_sum_of_its_metrics_points_and_near_lighthouses_own(base, rumline):
    result = rumline("lighthouse", "score", base, "--json").json
    assert result["runs"] == 6
    assert result["low"] < result["score"] < result["high"]
    assert result["score"] == pytest.approx(100 * report()["categories"]["performance"]["score"], abs=1)
    assert result["score"] == pytest.approx(sum(m["points"] for m in result["metrics"].values()), abs=1e-3)
    assert result["metrics"][LCP]["low"] < 3000 < result["metrics"][LCP]["high"]


def test_more_confidence_gives_a_wider_interval(base, rumline):
    lows = [
        rumline("lighthouse", "score", base, "--json", *flags).json["low"]
        for flags in (["--confidence", "99"], [], ["--confidence", "0.8"])
    ]
    assert lows[0] < lows[1] < lows[2]


@pytest.mark.parametrize(
    ("head", "flags", "verdict", "code", "reason"),
    [
        ({}, [], "pass", 0, "any loss is within 3 points"),
        ({"lcp": 0.5}, [], "pass", 0, "the score rose"),
        ({"lcp": 1.5}, [], "fail", 1, "fell by more than 3 points"),
        ({"lcp": 1.5}, ["--tolerance", "15"], "pass", 0, "within 15 points"),
        ({"lcp": 4 / 3}, ["--tolerance", "7.1"], "inconclusive", 3, "neither show nor rule out"),
        ({"lcp": 9, "runs": 1}, [], "inconclusive", 3, "one run says nothing"),
    ],
)
def test_each_verdict_has_its_reason_and_exit_code(base, rumline, head, flags, verdict, code, reason):
    result = rumline("lighthouse", "compare", base, save_runs(base.parent / "head", **head), "--json", *flags)
    assert (result.json["verdict"], result.code) == (verdict, code)
    assert reason in result.json["reason"]


@pytest.mark.slow
def test_the_shares_add_up_name_the_metric_and_mirror_when_the_sides_swap(base, rumline):
    head = save_runs(base.parent / "head", 9, lcp=4000 / 3000)
    result = rumline("lighthouse", "compare", base, head, "--json").json
    shares = {metric: share["difference"] for metric, share in result["metrics"].items()}
    assert sum(shares.values()) == pytest.approx(result["difference"], abs=1e-3)
    # 3,000 ms scores 0.784 and 4,000 ms scores 0.5, of 25 points.
    assert shares.pop(LCP) == pytest.approx(-7.1, abs=0.4)
    assert max(map(abs, shares.values())) < 0.3
    swapped = rumline("lighthouse", "compare", head, base, "--json").json
    assert (swapped["low"], swapped["high"]) == (-result["high"], -result["low"])


def test_a_side_whose_runs_all_failed_is_not_measured_in_every_report(base, tmp_path, rumline):
    head = save(tmp_path / "head" / "1.json", failed_report()).parent
    files = ["--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html"]
    result = rumline("lighthouse", "compare", base, head, "--json", *files)
    assert (result.code, result.json["verdict"], result.json["difference"]) == (4, "not-measured", None)
    assert "every run of" in ElementTree.parse(tmp_path / "r.xml").find(".//error").get("message")
    assert "NOT MEASURED" in (tmp_path / "r.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("other", "reasons"),
    [
        ({"form_factor": "desktop"}, ["form factors", "mobile", "desktop"]),
        ({"version": "7.5.0"}, ["scoring versions", "12.8.2", "7.5.0"]),
        ({"version": "9.2.0"}, ["scoring versions", "9.2.0"]),
        ({"version": "5.6.0"}, ["version 5"]),
    ],
)
@pytest.mark.parametrize("command", ["score", "compare"])
def test_unlike_reports_are_refused_by_name(base, rumline, command, other, reasons):
    result = rumline("lighthouse", command, base, save_runs(base.parent / "head", **other), "--json")
    assert (result.code, list(result.json)) == (2, ["error", "exit_code"])
    assert all(reason in result.err for reason in reasons), result.err


@pytest.mark.parametrize(
    ("other", "warning"),
    [
        ({"runWarnings": ["It was redirected to /login"]}, "said of 6 of 12 runs: It was redirected"),
        ({"categories": report({LCP: 9000})["categories"]}, "does not follow from its metrics"),
        ({"version": "13.0.1"}, "may measure differently"),
        ({"environment": {"benchmarkIndex": 700}}, "different machine speeds"),
    ],
)
def test_doubtful_comparisons_carry_a_warning(base, rumline, other, warning):
    result = rumline("lighthouse", "compare", base, save_runs(base.parent / "head", **other))
    assert (result.code, warning in result.out) == (0, True)


def test_copies_of_a_report_are_pointed_out(base, rumline):
    shutil.copy(base / "0.json", base / "copy.json")
    assert "1 of the 7 reports are copies" in rumline("lighthouse", "score", base).out


def test_one_run_that_lighthouse_ci_kept_twice_decides_nothing(tmp_path, rumline):
    for side, lcp in (("base", 2000), ("head", 6000)):
        save(tmp_path / side / "lhr-0.json", report({LCP: lcp}))
        (tmp_path / side / "localhost-0.report.json").write_text(json.dumps(report({LCP: lcp}), indent=1))
    assert rumline("lighthouse", "compare", tmp_path / "base", tmp_path / "head").code == 3
    assert [score.samples for score in build_score(tmp_path, "base").scores] == [1, 1]


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ({"configSettings": {"formFactor": "mobile", "throttlingMethod": "devtools"}}, "throttling methods"),
        ({"environment": {"benchmarkIndex": 3000}}, "the head ran on a faster machine"),
        ({"environment": {"benchmarkIndex": 700}, "lcp": 2}, "the base ran on a faster machine"),
        ({"finalDisplayedUrl": "http://127.0.0.1/login"}, "only the head was redirected"),
    ],
)
def test_a_verdict_that_something_else_explains_is_withheld(base, rumline, head, reason):
    result = rumline("lighthouse", "compare", base, save_runs(base.parent / "head", **head))
    assert (result.code, reason in result.out.splitlines()[0]) == (3, True)


@pytest.mark.parametrize(("failed", "code"), [(1, 0), (4, 3)])
def test_a_head_whose_runs_often_fail_does_not_pass_on_the_rest(base, rumline, failed, code):
    head = save_runs(base.parent / "head")
    for run in range(failed):
        save(head / f"failed-{run}.json", failed_report())
    assert rumline("lighthouse", "compare", base, head).code == code


def test_several_pages_are_pointed_out_and_one_can_be_chosen(base, rumline):
    save(base / "cart.json", report({LCP: 9000}, url="http://127.0.0.1:4567/cart"))
    assert "different pages" in rumline("lighthouse", "score", base).out
    chosen = rumline("lighthouse", "score", base, "--page", "/", "--json").json
    assert (chosen["runs"], chosen["warnings"]) == (6, [])
    unknown = rumline("lighthouse", "score", base, "--page", "/shop")
    assert (unknown.code, "there are '/', '/cart'" in unknown.err) == (2, True)


@pytest.mark.parametrize(
    "flags", ["--confidence 1", "--confidence 100", "--confidence nan", "--tolerance -1", "--tolerance nan"]
)
def test_a_bad_setting_is_refused_by_name(base, rumline, flags):
    result = rumline("lighthouse", "compare", base, base, *flags.split())
    assert (result.code, f"{flags.split()[0]} must be" in result.err) == (2, True)


def test_a_report_is_never_written_over_an_input(base, rumline):
    result = rumline("lighthouse", "score", base, "--html", base / "0.json")
    assert (result.code, "would overwrite an input" in result.err) == (2, True)


def test_all_reports_tell_the_same_and_the_page_draws_offline(base, tmp_path, rumline, chromium):
    head = save_runs(tmp_path / "<img src=x onerror=alert(1)>|[b]", lcp=1.5)
    markdown, junit, html = (tmp_path / f"report.{suffix}" for suffix in ("md", "xml", "html"))
    result = rumline(
        "lighthouse", "compare", base, head, "--markdown", markdown, "--junit", junit, "--html", html
    )
    headline = result.out.splitlines()[0]
    assert headline.startswith("FAIL: -10.")
    assert head.name in result.out
    assert ElementTree.parse(junit).find(".//failure").get("message") == headline
    assert headline in markdown.read_text()
    assert " <img" not in markdown.read_text().replace("/", " ")

    with chromium.new_context(offline=True) as context:
        context.set_default_timeout(120_000)
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(html.as_uri())
        page.wait_for_function("document.querySelectorAll('.errorbar').length === 4")
        assert page.locator(".plot").first.locator(".point").count() == 12
        assert headline in page.inner_text("body")
        assert head.name in page.inner_text("body")
        assert not errors
