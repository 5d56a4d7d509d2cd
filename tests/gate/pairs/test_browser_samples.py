"""Single samples in real Chromium, and the warm-up's checks that two sides are alike."""

from dataclasses import replace
from importlib.resources import files

import pytest

from rumline_core.reports.html import render_html
from rumline_gate.pairs.browser.sampler import BrowserSampler
from rumline_gate.pairs.browser.tab import TabOptions, scenario_url
from rumline_gate.pairs.config import GateConfig
from rumline_gate.pairs.judging.verdict import judge_series
from rumline_gate.pairs.measuring.harness import Sample
from rumline_gate.pairs.measuring.interruption import Interruption
from rumline_gate.pairs.measuring.pairing import Pairing
from rumline_gate.pairs.record import RecordedMetric, Refusal
from rumline_gate.pairs.reporting.report import gate_report
from testkit.gate.pages import serving_pages

pytestmark = pytest.mark.slow

SNIPPET = files("rumline_collector").joinpath("static/rumline.js").read_text()
TAG = '<script src="/rumline.js" data-app="a" data-endpoint="/custom"></script>'
WORK = "<script>for (let i = 0, x = 0; i < 1e7; i++) self.x = x += i ** 0.5</script>"


@pytest.fixture
def play(chromium):
    def play(pages, steps=(), **protocol):
        config = GateConfig.model_validate(
            {
                "scenario": [{"name": "s", "steps": list(steps)}],
                "protocol": {"settle_ms": 0, "viewport": [400, 300], **protocol},
            }
        )
        with serving_pages({"/rumline.js": SNIPPET, **pages}) as server:
            sampler = BrowserSampler(chromium, {"head": server.url}, TabOptions(config))
            return sampler.sample("head", "s", []), server.asked

    return play


def test_steps_are_played_and_all_kinds_of_beacon_stay_in_the_page(play):
    page = f"""{TAG}<p>Hello</p>
        <input oninput="t = Date.now(); rumline.report(this.value, {{start: t - 70, end: t}})">
        <script src="/ads.js"></script>
        <script>new Image().src = "/beacon?app=a"; navigator.sendBeacon("/beacon/web-vitals", "x");
        const post = {{method: "POST"}};
        for (const path of ["/beacon/faro", "/v1/traces", "/api/v1/logs"]) fetch(path, post)</script>"""
    sample, asked = play({"/": page}, [{"fill": "input", "text": "search"}], block=["*/ads.js"])
    assert sample.values.get("total:search") == 70, sample
    assert set(asked) - {"/favicon.ico"} == {"/", "/rumline.js", "/api/v1/logs"}


def test_late_content_counts_for_lcp_and_the_network_is_throttled(play):
    late = "<script>setTimeout(() => document.body.innerHTML += '<h1>The real content</h1>', 300)</script>"
    sample, _ = play({"/": f"<p>.</p>{late}"}, [{"wait_for": "h1"}], network="3g", settle_ms=500)
    assert sample.values["fcp"] >= 400
    assert sample.values["lcp"] >= 700


def test_cpu_time_is_counted_once_over_steps_and_documents(play):
    def cpu(first, second, steps):
        pages = {
            "/": f"{first}<a href=/next>Next</a><button>Nothing</button>",
            "/next": f"{second}<h1>Next</h1>",
        }
        return play(pages, steps)[0].values["cpu"]

    onward = [{"click": "a"}, {"wait_for": "h1"}]
    # The same work can cost three times the CPU on a shared machine, so each bound is one-sided. A spin
    # cannot use more CPU than its length, and would be counted six times if each step added it again.
    spin = "<script>for (const end = Date.now() + 600; Date.now() < end; );</script>"
    assert cpu(spin, "", [{"click": "button"}] * 5) < 2 * 600
    assert min(cpu(3 * WORK, "", onward), cpu("", 3 * WORK, onward)) > 1.5 * cpu("", "", onward)


def test_missing_code_and_errors_are_noticed(play):
    sample, _ = play({"/": '<p>Hello</p><script src="/app.js"></script><script>boot()</script>'})
    assert sample.missing_code == {"404 for /app.js"}
    assert sample.errors == {"throws ReferenceError: boot is not defined"}


@pytest.mark.parametrize(
    ("pages", "steps", "code", "words"),
    [
        ({}, [], "error-page", "got 404 for /"),
        (
            {"/": "<a href=/next>Go</a>", "/next": (500, "Oops")},
            [{"click": "a"}],
            "error-page",
            "500 for /next",
        ),
        ({"/": f"{TAG}Hi<script>rumline.start('open').fail()</script>"}, [], "app-error", "'open' as error"),
        ({"/": "Hello"}, [{"click": "::nonsense("}], "page-failed", "could not be measured"),
    ],
)
def test_a_page_that_cannot_be_measured(play, pages, steps, code, words):
    with pytest.raises(Refusal, match=words) as refusal:
        play(pages, steps)
    assert refusal.value.code == code


def test_a_step_that_never_finds_its_element(play):
    with pytest.raises(Refusal, match=r"within 1s|1000ms") as refusal:
        play({"/": "Hello"}, [{"wait_for": "#never"}], timeout="1s")
    assert refusal.value.code == "page-failed"


def test_a_page_that_never_falls_quiet_is_refused_with_the_request_named(play):
    page = "Hello<script>(function poll() { fetch('/poll').then(poll) })()</script>"
    with pytest.raises(Refusal, match="still busy with '/poll'"):
        play({"/": page, "/poll": ""}, timeout="3s", settle_ms=500)


def test_the_html_report_draws_offline_on_a_phone_and_keeps_text_as_text(chromium, sample, tmp_path):
    name = '</script><img src=x onerror="alert(1)">'
    series = [
        RecordedMetric(**one | {"scenario": name}) for one in sample["series"] if one["metric"] == "lcp"
    ]
    file = tmp_path / "report.html"
    file.write_text(render_html(gate_report(judge_series(series, 0.08, 100))), encoding="utf-8")
    with chromium.new_context(viewport={"width": 375, "height": 700}, offline=True) as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda line: problems.append(line.text) if line.type == "error" else None)
        page.goto(file.as_uri(), timeout=120_000)
        page.wait_for_selector(".errorbar", state="attached")
        assert page.locator(".plot").first.locator(".point").count() == 20
        assert page.inner_text("td") == f"{name}/lcp"
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert problems == []


def test_a_scenario_goes_under_the_address_of_its_side():
    assert scenario_url("http://h/app/?t=1", "/inbox?a=2#top") == "http://h/app/inbox?t=1&a=2#top"
    assert scenario_url("http://h/page.html", "") == "http://h/page.html"


class Fixed:
    def __init__(self, **samples):
        self.samples = samples

    def sample(self, side, scenario, expected):
        return self.samples[side]


PAGE = {"lcp": 100.0, "cpu": 50.0}


@pytest.mark.parametrize(
    ("base", "head", "code", "words"),
    [
        (
            Sample(PAGE),
            Sample(PAGE, missing_code=frozenset({"404 for /a.js"})),
            "unlike-sides",
            "only the head",
        ),
        (
            Sample(PAGE | {"total:open": 9.0}),
            Sample(PAGE),
            "unlike-sides",
            "home/total:open and the head does not",
        ),
        (
            *[Sample(PAGE, missing_code=frozenset({"404 for /a.js"}))] * 2,
            "missing-code",
            "both sides got 404",
        ),
        (Sample(PAGE), Sample({"cpu": 1.0}), "unlike-sides", "home/lcp"),
        (Sample({"cpu": 1.0}), Sample({"cpu": 1.0}), "missing-samples", "painted no content"),
    ],
)
def test_a_broken_side_is_refused_although_it_is_fast(base, head, code, words):
    with pytest.raises(Refusal, match=words) as refusal:
        Pairing(GateConfig(), ["home"], 1).take(
            Fixed(base=base, head=head), Interruption(), lambda pairs: None
        )
    assert refusal.value.code == code


def test_lesser_differences_between_the_sides_are_warnings():
    base = Sample(PAGE, largest_paint_px=9000)
    head = Sample(PAGE | {"total:new": 5.0}, errors=frozenset({"throws Error: x"}), largest_paint_px=300)
    pairing = Pairing(GateConfig(), ["home"], 1)
    assert pairing.take(Fixed(base=base, head=head), Interruption(), lambda pairs: None) == "clear"
    for words, warning in zip(
        ("throws Error", "total:new", "different things"), pairing.warnings, strict=True
    ):
        assert words in warning


class Gappy:
    def __init__(self, gaps):
        self.gaps, self.loads = gaps, 0

    def sample(self, side, scenario, expected):
        self.loads += 1
        return Sample({"cpu": 50.0} if self.loads in self.gaps else PAGE)


def test_a_pair_with_a_gap_is_taken_again_but_not_for_ever():
    pairing = Pairing(GateConfig(), ["home"], 1)
    assert pairing.take(Gappy({5}), Interruption(), lambda pairs: None) == "clear"
    assert pairing.warnings == ["Pair 2 was taken again: the head gave no home/lcp."]
    with pytest.raises(Refusal, match="is missing"):
        Pairing(GateConfig(), ["home"], 1).take(Gappy({5, 9, 13}), Interruption(), lambda pairs: None)


INBOX = "<nav>Mail</nav>" + "<p>A message about the invoice of last month</p>" * 12
PICTURE = '<svg width="380" height="280"></svg>'


@pytest.mark.parametrize(
    "head",
    [
        "<nav>Mail</nav><p>Something went wrong</p>",
        f"<p>Oops</p>{PICTURE}",
        f"<p>Loading</p><div hidden>{INBOX}</div>",
    ],
    ids=["error page", "with a picture", "never shown"],
)
def test_a_head_that_draws_far_less_is_refused_unless_a_step_waited_for_its_content(play, head):
    samples = {
        side: replace(play({"/": page})[0], values=PAGE) for side, page in (("base", INBOX), ("head", head))
    }

    def take(**samples):
        return Pairing(GateConfig(), ["home"], 1).take(Fixed(**samples), Interruption(), lambda pairs: None)

    with pytest.raises(Refusal, match="draws far less") as refusal:
        take(**samples)
    assert refusal.value.code == "unlike-sides"
    assert take(base=samples["head"], head=samples["base"]) == "clear"
    assert take(base=samples["base"], head=replace(samples["head"], waits=frozenset({"step:a"}))) == "clear"
