"""Who is hit and why, from stored events: between two releases, and between two ranges of time."""

import json
import sys

import httpx
import pytest

from rumline.main import main
from rumline_aggregator.context import Context
from rumline_aggregator.page.default_releases import default_releases
from rumline_collector.records import vitals_record
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.events import Target
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Settings
from testkit.admin import serving_admin
from testkit.store import envelope, event, put, record
from testkit.topologies import on_one_engine
from testkit.visits import CART, Trouble, put_visits

pytestmark = pytest.mark.slow

END_MS = now_ms() // HOUR_MS * HOUR_MS
IOS_IN_BRAZIL = {"country": "BR", "os": "ios"}
# Each has an hour of its entry, in this order, after two hours of the release "base".
RELEASES = {
    "same": [],
    "audience": [Trouble(IOS_IN_BRAZIL, request_ms=1000)],
    "vitals": [Trouble(vitals={"LCP": 3.3, "CLS": 28})],
    "server": [Trouble(server_ms=6000)],
    "two-causes": [
        Trouble({"tag.plan": "pro", "name": "/cart"}, render_ms=900),
        Trouble({"country": "US"}, errors=0.4),
    ],
    "everyone": [Trouble(request_ms=300), Trouble({"os": "macos"}, render_ms=4000)],
}
BASE = END_MS - 10 * HOUR_MS, END_MS - 8 * HOUR_MS


def hour_of(release):
    start_ms = BASE[1] + list(RELEASES).index(release) * HOUR_MS
    return start_ms, start_ms + HOUR_MS


@pytest.fixture(scope="module")
def url(store):
    put_visits(store, "shop", BASE, 900)
    for release, troubles in RELEASES.items():
        put_visits(store, "shop", hour_of(release), 450, *troubles, release=release)
    with serving_admin(Context(Settings(), store)) as url:
        yield url


@pytest.fixture(scope="module")
def api(url):
    with httpx.Client(base_url=f"{url}/api/", trust_env=False, timeout=120) as client:
        yield lambda path, app="shop", **given: client.get(path, params={"app": app, **given}).json()


@pytest.fixture
def command(url, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rumline", *map(str, arguments), "--url", url])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return command


def explained(api, release, **more):
    span = dict(zip(("base_from", "base_to", "from", "to"), (*BASE, *hour_of(release)), strict=True))
    return api("explain", **span, **more)


def gist(findings):
    return [
        (entry["measure"], entry["where"], entry["stage"], entry["target"] and entry["target"]["target"])
        for entry in findings
    ]


def test_an_identical_release_passes_every_check(api):
    answer = api("compare", base="1", head="same", tolerance="15%")
    assert (answer["verdict"], answer["segments"], answer["notes"]) == ("pass", [], [])
    assert {name: entry["verdict"] for name, entry in answer["measures"].items()} == dict.fromkeys(
        ("network", "LCP", "INP", "CLS"), "pass"
    )


def test_a_release_that_hurts_one_audience_fails_and_names_it(api):
    answer = api("compare", base="1", head="audience")
    assert (answer["verdict"], gist(answer["segments"])) == (
        "fail",
        [("time", IOS_IN_BRAZIL, "request", CART)],
    )
    assert answer["reason"].startswith("On iOS in Brazil, pages are 3.")
    assert {(entry["stage"], entry["target"]["target"]) for entry in answer["culprits"]} == {
        ("request", CART)
    }


@on_one_engine
def test_worse_vitals_fail_unless_the_checks_leave_them_out(api, command):
    answer = api("compare", base="1", head="vitals")
    assert (answer["verdict"], answer["overall"]["failed"]) == ("fail", ["LCP", "CLS"])
    assert gist(answer["segments"]) == [("CLS", {}, None, "#cls"), ("LCP", {}, None, "#lcp")]
    assert answer["measures"]["LCP"]["low"] < 2.3 < answer["measures"]["LCP"]["high"]
    assert answer["measures"]["CLS"]["head"] == pytest.approx(0.56, rel=0.05)
    asked = "compare", "--app", "shop", "--base", "1", "--head", "vitals", "--tolerance", "15%", "--checks"
    assert [command(*asked, checks)[0] for checks in ("typical,errors", "inp", "lcp", "speed")] == [
        0,
        0,
        1,
        2,
    ]


def test_an_app_that_sends_vitals_alone_is_judged_by_them(api, store):
    for release, lcp_ms in (("1", 1700), ("same", 1700), ("slow", 5600)):
        reports = [VitalReport(f"{release}{n}", "LCP", "/", 0, 1000 * (lcp_ms + n)) for n in range(50)]
        put(store, vitals_record(envelope("blog", release), END_MS * 1_000_000, reports))
    same, slow = (api("compare", "blog", base="1", head=head) for head in ("same", "slow"))
    assert (same["verdict"], same["reason"]) == ("pass", "Within the tolerance of 8%: LCP.")
    assert (slow["verdict"], slow["reason"]) == ("fail", "LCP is 3.3 times as slow.")
    assert api("compare", "blog", base="1", head="slow", checks="INP")["verdict"] == "not-measured"


@on_one_engine
def test_a_slower_server_fails_though_no_total_has_changed(command):
    code, output = command("compare", "--app", "shop", "--base", "1", "--head", "server")
    assert code == 1
    assert "The network wait is " in output
    assert "The time is in server." in output


@on_one_engine
def test_explain_gives_the_sentence(api):
    [found] = explained(api, "audience")["findings"]
    assert found["text"] == (
        f"On iOS in Brazil, pages are {1 + found['change']:.1f} times as slow. The time is in request, "
        f"mostly {CART}. Release audience came with it."
    )
    assert found["low"] < 1000 / 490 < found["high"]
    assert 2.9 * found["visits"] < found["events"] <= 3 * found["visits"]


@on_one_engine
def test_two_causes_are_two_findings(api):
    assert sorted(gist(explained(api, "two-causes")["findings"])) == [
        ("errors", {"country": "US"}, None, None),
        ("time", {"tag.plan": "pro", "name": "/cart"}, "render", None),
    ]


def test_trouble_for_everyone_does_not_hide_worse_trouble_for_some(api):
    answer = explained(api, "everyone")
    assert sorted(gist(answer["findings"]), key=lambda entry: len(entry[1])) == [
        ("time", {}, "request", CART),
        ("time", {"os": "macos"}, "render", None),
    ]
    assert {entry["name"] for entry in answer["names"]} == {"/", "/cart", "/search"}


def test_explain_keeps_to_its_filters(api):
    assert gist(explained(api, "audience", country="BR")["findings"])[0][1] == {"os": "ios"}
    assert explained(api, "audience", country="DE")["findings"] == []
    assert explained(api, "vitals", kind="transition")["findings"] == []


@on_one_engine
def test_a_surge_of_slow_visitors_is_a_change_of_mix_and_no_slowdown(api, store):
    before, during = (END_MS - HOUR_MS, END_MS - 10 * MINUTE_MS), (END_MS - 10 * MINUTE_MS, END_MS)
    put_visits(store, "surge", before, 400, countries=("DE",) * 30 + ("IN",))
    put_visits(store, "surge", during, 400, countries=("DE", "IN", "IN", "NG"))
    answer = api("explain", "surge", window="10m", to=END_MS)
    [found] = answer["findings"]
    assert (found["type"], found["where"], answer["names"]) == ("mix", {"country": "IN"}, [])
    assert (found["share"]["base"], found["share"]["head"]) == pytest.approx((1 / 31, 0.5), abs=0.05)
    assert found["text"].startswith(
        f"India went from {found['share']['base']:.0%} to {found['share']['head']:.0%} of"
    )


@on_one_engine
def test_a_release_that_few_have_is_named(api, store):
    put_visits(store, "canary", (END_MS - 2 * HOUR_MS, END_MS), 600)
    put_visits(store, "canary", (END_MS - HOUR_MS, END_MS), 30, Trouble(render_ms=800), release="2")
    assert gist(api("explain", "canary", to=END_MS)["findings"]) == [
        ("time", {"release": "2"}, "render", None)
    ]


def test_the_command_explains(command):
    since, until = hour_of("audience")
    code, output = command(
        "explain", "--app", "shop", "--from", since, "--to", until, "--filter", "device=mobile"
    )
    assert code == 0
    assert "On iOS in Brazil, pages are" in output
    code, output = command("explain", "--app", "nobody", "--json")
    assert (code, json.loads(output)["notes"]) == (4, ["The range has no events."])


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"base_from": END_MS}, "base_from must be before from"),
        ({"base_to": END_MS}, "the base must not overlap the range"),
        ({"base_to": "noon"}, "base_to must be a time"),
    ],
)
def test_a_base_that_cannot_be_is_refused(api, given, said):
    assert said in api("explain", to=END_MS, **given)["error"]


def test_a_name_that_is_new_is_shown_with_its_own_figures(api, command, store):
    put(
        store,
        record([event(100)] * 50, app="grown", release="1"),
        record([event(100)] * 2000 + [event(5000, "/new")] * 600, app="grown", release="2"),
    )
    new = next(
        entry for entry in api("compare", "grown", base="1", head="2")["names"] if entry["name"] == "/new"
    )
    assert new["own"] == {"base": None, "head": {"typical_ms": 5000, "p95_ms": 5000, "apdex": 0, "errors": 0}}
    output = command("compare", "--app", "grown", "--base", "1", "--head", "2")[1]
    assert ["/new", "600", "5,000", "ms"] in [line.split()[:4] for line in output.splitlines()]


@on_one_engine
def test_a_stray_release_is_no_default_and_the_oldest_has_a_message(store):
    for age, (release, events) in enumerate([("dev", 1), ("3", 40), ("test", 2), ("2", 40), ("1", 40)]):
        put(store, record([event(100)] * events, END_MS - age * MINUTE_MS, app="stray", release=release))

    def pair(**given):
        found = default_releases(Context(Settings(), store).engine(), "stray", **given)
        return found.base, found.head, found.problem

    assert pair() == ("2", "3", None)
    assert pair(head="dev") == ("3", "dev", None)
    assert pair(base="1") == ("1", "3", None)
    assert pair(head="1") == (
        "",
        "1",
        "'1' is the oldest release, so there is none before it to compare against.",
    )


def test_the_most_names_and_stages_with_the_longest_labels(api, store):
    stages = {f"{number:s>64}": 10 for number in range(16)}
    target = [Target("request", "t" * 200, 10)]
    events = [event(160, f"{number:n>200}", attribution=target, **stages) for number in range(200)]
    put(store, *(record(events, app="wide", release=release) for release in "12"))
    answer = api("compare", "wide", base="1", head="2")
    assert (len(answer["names"]), len(answer["names"][0]["stages"])) == (200, 17)


def test_a_filter_on_loads_keeps_the_vitals_of_their_page(api):
    answer = api("compare", base="1", head="vitals", name="/", kind="load")
    assert (answer["verdict"], answer["names"][0]["failed"]) == ("fail", ["LCP", "CLS"])
    notes = api("compare", base="1", head="vitals", name="/cart", kind="transition")["notes"]
    assert notes == ["Web vitals go with loads, so the filter on the kind leaves them out."]


@on_one_engine
def test_a_new_page_among_many_rare_ones_is_listed_with_its_vitals(api, store):
    rare = [event(100, f"/rare-{number}") for number in range(210)]
    reports = [VitalReport(f"new{n}", "LCP", "/new", 0, 5_200_000) for n in range(40)]
    put(
        store,
        record(rare + [event(100)] * 500, END_MS, app="crowded", release="1"),
        record(
            rare + [event(100)] * 500 + [event(5000, "/new", kind="load")] * 200,
            END_MS,
            app="crowded",
            release="2",
        ),
        vitals_record(envelope("crowded", "2"), END_MS * 1_000_000, reports),
    )
    names = api("compare", "crowded", base="1", head="2")["names"]
    assert [(name["name"], name["own"]["head"]["vitals"]) for name in names if not name["own"]["base"]] == [
        ("/new", {"LCP": 5200})
    ]


def test_a_renamed_stage_is_not_blamed_for_another(api, store):
    put(
        store,
        record([event(500, template=400, request=100)] * 50, app="renamed", release="1"),
        record([event(700, render=400, request=300)] * 50, app="renamed", release="2"),
    )
    answer = api("compare", "renamed", base="1", head="2")
    assert [(culprit["stage"], culprit["change_ms"]) for culprit in answer["culprits"]] == [("request", 200)]
    assert answer["overall"]["stages"][0]["stage"] == answer["segments"][0]["stage"] == "request"


def test_a_release_that_people_give_up_on_fails(api, store):
    waits = [event(100)] * 200
    given_up = [event(1500, outcome="aborted")] * 100
    put(store, record(waits, app="blank", release="1"), record(waits + given_up, app="blank", release="2"))
    assert api("compare", "blank", base="1", head="2")["overall"]["failed"] == ["abandoned"]


def test_previews_and_a_stray_vital_do_not_push_the_real_releases_aside(store):
    sizes = {"1": 40, "2": 40, **{f"preview-{number}": 3 for number in range(25)}}
    records = []
    for place, (release, size) in enumerate(sizes.items()):
        time_ms = END_MS - HOUR_MS + place * MINUTE_MS
        reports = [VitalReport(f"{release} {n}", "LCP", "/", 0, 1_000_000) for n in range(size)]
        records.append(record([event(100)] * size, time_ms, app="previews", release=release))
        records.append(vitals_record(envelope("only-vitals", release), time_ms * 1_000_000, reports))
    put(store, *records)
    for app in ("previews", "only-vitals"):
        pair = default_releases(Context(Settings(), store).engine(), app)
        assert (pair.base, pair.head) == ("1", "2")


def test_a_filter_narrows_a_comparison_and_every_report_states_it(command, tmp_path):
    asked = "compare", "--app", "shop", "--base", "1", "--head", "audience", "--checks", "typical", "--filter"
    files = tmp_path / "report.md", tmp_path / "report.html"
    code, output = command(*asked, "os=ios", "--markdown", files[0], "--html", files[1])
    assert (code, output.count("In Brazil, pages are")) == (1, 1)
    for report in (output, *(file.read_text() for file in files)):
        assert "shop, where os=ios" in report
        assert "app as a whole" not in report
    assert command(*asked, "os=windows", "--tolerance", "30%")[0] == 0
