"""What a fix would gain, against the definition in plain Python."""

import random

import httpx
import numpy as np
import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.opportunities import VisitorSums, gain_interval, read_opportunities
from rumline_aggregator.query.query import Query
from rumline_core.clock import now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.events import Document, Target
from rumline_core.settings import Limits, Settings
from testkit import reference
from testkit.admin import serving_admin
from testkit.in_process import rumline  # noqa: F401
from testkit.store import event, put, record

pytestmark = pytest.mark.slow

NOW_MS = now_ms() - 1000
CART = "api.example.com/cart"


@pytest.fixture(scope="module")
def url(store):
    """/home waits longest, but beside another request. /checkout waits less, and for nothing else."""
    beside = event(1700, "/home", attribution=[Target("request", "api.example.com/feed", 1600, saves_ms=200)])
    alone = event(800, "/checkout", attribution=[Target("request", CART, 700, saves_ms=700)])
    pixels = [Target("resource", f"ads.example.net/{n}.gif", 60, "", True) for n in range(4)]
    document = Document("shop.example/", 3000, {"db": 2500})
    load = event(1000, "/", kind="load", network={"dns": 200, "server": 2800}, document=document)
    put(
        store,
        *(record([beside, alone, alone], NOW_MS, app="shop", visitor=f"v{n}") for n in range(60)),
        record([event(600, "/news", attribution=pixels)] * 10 + [load] * 10, NOW_MS, app="shop", os="ios"),
    )
    with serving_admin(Context(Settings(), store)) as url:
        yield url


@pytest.fixture(scope="module")
def get(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:

        def get(route="opportunities", status=200, **parameters):
            answer = client.get(f"/api/{route}", params={"app": "shop"} | parameters)
            assert answer.status_code == status, answer.text
            return answer.json()

        yield get


def test_a_request_that_ran_beside_another_gains_less_than_its_time_suggests(get):
    answer = get()
    cart, feed = answer["opportunities"][:2]
    assert (answer["apdex"], cart["apdex_gain"], cart["saved_ms"]) == (0.525, 0.3, 350)
    assert (cart["events"], cart["visitors"], cart["names"]) == (120, 60, ["/checkout"])
    assert 0.25 < cart["low"] < 0.3 < cart["high"] < 0.35
    assert cart["text"] == f"Halving {CART} would lift APDEX from 0.53 to 0.83, mostly on /checkout."
    assert (feed["apdex_gain"], feed["saved_ms"], feed["upper_bound"]) == (0, 200, False)
    assert get("attribution")["targets"][0]["target"] == feed["target"]


def test_a_summary_counts_visitors(get):
    groups = get("summary", by="name")["groups"]
    assert [(group["count"], group["visitors"]) for group in groups[:3]] == [(120, 60), (60, 60), (10, 10)]


def test_a_host_gains_what_none_of_its_targets_does_and_without_saves_ms_that_is_an_upper_bound(get):
    assert {found["apdex_gain"] for found in get(party="third")["opportunities"]} == {0}
    [host] = get(party="third", group="host")["opportunities"]
    assert (host["target"], host["events"], host["saved_ms"]) == ("ads.example.net", 10, 120)
    assert (host["apdex_gain"], host["upper_bound"], host["small_sample"]) == (0.025, True, True)
    assert "to at most 0.55" in host["text"]
    mixed = get(group="mixed", limit=2)
    assert ([found["type"] for found in mixed["opportunities"]], mixed["more"]) == (["request", "host"], 1)


def test_a_host_says_when_the_waits_beside_it_may_be_its_own(store, get, app):
    def waiting_for(host, saves_ms):
        return event(1700, attribution=[Target("request", f"{host}/feed", 1600, saves_ms=saves_ms)])

    put(
        store, record([waiting_for("alone.example", 1600), waiting_for("busy.example", 200)], NOW_MS, app=app)
    )
    alone, busy = get(app=app, group="host")["opportunities"]
    assert (alone["overlapped"], busy["overlapped"], busy["saved_ms"]) == (False, True, 200)
    assert "It would gain more" not in alone["text"]
    assert busy["text"].endswith("It would gain more if the waits beside it go to that host too.")
    assert not any(found["overlapped"] for found in get(app=app)["opportunities"])


def test_with_the_network_the_document_is_a_target(get):
    assert "document" not in {target["type"] for target in get("attribution")["targets"]}
    document = get("attribution", network="include", os="ios")["targets"][0]
    assert (document["type"], document["target"], document["mean_ms"]) == ("document", "shop.example/", 3000)
    assert document["server_timing_ms"] == {"db": 2500}
    assert document["phases_ms"] == {"dns": 200, "server": 2800}
    answer = get(network="include", kind="load", speedup=1)
    assert (answer["apdex"], answer["opportunities"][0]["apdex_gain"]) == (0.5, 0.5)
    assert answer["filters"] == {"kind": ["load"]}


@pytest.mark.parametrize("mistake", [{"speedup": "0"}, {"speedup": "2"}, {"speedup": "nan"}, {"group": "x"}])
def test_a_bad_parameter_is_named(get, mistake):
    assert get(status=400, **mistake)["error"].startswith(f"{next(iter(mistake))} must be")


def test_an_empty_selection_has_no_score_and_a_targets_text_stays_text(get):
    assert (get(country="FR")["apdex"], get(country="FR")["opportunities"]) == (None, [])
    assert get(target="') OR 1 -- {x:String}")["opportunities"] == []


def random_event(dice):
    total_ms = int(dice.lognormvariate(6.8, 0.8))
    targets = [
        Target(dice.choice(["request", "script"]), f"h{host}/{dice.randrange(2)}", ms, "", host > 0, saves_ms)
        for _ in range(dice.randrange(5))
        for host, ms in [(dice.randrange(3), dice.randint(0, total_ms // 3))]
        for saves_ms in [dice.choice([None, ms, dice.randint(0, ms)])]
    ]
    outcome = dice.choice(["ok"] * 6 + ["error", "timeout", "aborted"])
    return event(total_ms, f"/{dice.randrange(3)}", outcome=outcome, attribution=targets)


@pytest.mark.parametrize(("group", "speedup"), [("target", 0.5), ("host", 0.3), ("target", 1)])
def test_every_gain_is_that_of_scoring_each_event_again(store, get, app, group, speedup):
    dice = random.Random(speedup)
    visitors = [[random_event(dice) for _ in range(dice.randint(1, 9))] for _ in range(60)]
    put(store, *(record(events, NOW_MS, app=app, visitor=str(n)) for n, events in enumerate(visitors)))
    found = get(app=app, group=group, speedup=speedup)["opportunities"]
    assert len(found) == {"target": 12, "host": 3}[group]
    assert [one["apdex_gain"] for one in found] == sorted((one["apdex_gain"] for one in found), reverse=True)
    for one in found:

        def is_it(target, one=one):
            return one["target"] == target.target[:2] or (one["type"], one["target"]) == target[:2]

        gains, counts = np.transpose([reference.gain(events, is_it, speedup, 500) for events in visitors])
        naming = [[sent for sent in events if any(map(is_it, sent.attribution))] for events in visitors]
        sums = [VisitorSums(x.sum(), x @ x, x @ counts) for x in (gains, counts)]
        expected = gains.sum() / counts.sum(), *gain_interval(*sums)
        assert (one["apdex_gain"], one["low"], one["high"]) == pytest.approx(expected, abs=1e-4)
        assert (one["events"], one["visitors"]) == (sum(map(len, naming)), sum(map(bool, naming)))


@pytest.mark.parametrize("visitors", [20, 300])
def test_the_interval_covers_the_gain_when_a_visitors_events_are_alike(visitors):
    dice, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        counts = np.minimum(100, np.ceil(dice.lognormal(0.67, 1.77, visitors)))
        gains = counts * 0.5 * (dice.random(visitors) < 0.2)
        low, high = gain_interval(*(VisitorSums(x.sum(), x @ x, x @ counts) for x in (gains, counts)))
        covered += low <= 0.1 <= high
    assert covered >= 900


def test_the_command_states_its_filter_and_prints_the_apis_answer(url, get, rumline):  # noqa: F811
    command = ("opportunities", "--url", url, "--app", "shop", "--filter", "browser=chrome")
    printed = rumline(*command).out
    for words in (
        "shop, where browser=chrome",
        f"Halving {CART}",
        "ads.example.net (host, third party)",
        "≤0.025*",
    ):
        assert words in printed
    assert rumline(*command, "--json").json["opportunities"] == get()["opportunities"]
    assert rumline(*command, "--speedup", "7").code == 2


def test_a_sample_gives_the_gain_within_its_interval_and_counts_visitors_not_events(store):
    slow = event(800, attribution=[Target("request", CART, 700, saves_ms=700)])
    visits = [
        [(slow if n % 4 == 0 else event(100))._replace(id=f"{n} {k}") for k in range(8)] for n in range(1000)
    ]
    put(store, *(record(events, NOW_MS, app="sampled", visitor=str(n)) for n, events in enumerate(visits)))
    engine = Engine(store, Settings(limits=Limits(sample_above_millions=0.001)))
    answer = read_opportunities(engine, Query(TIMINGS, ("sampled",), NOW_MS - 1000, NOW_MS + 1))
    [found], [shown] = answer.summary.groups, engine.timings(answer.summary.query).groups
    assert (answer.summary.sampled, answer.apdex, found.small_sample) == (True, shown.apdex.score, True)
    assert found.low < 0.125 < found.high
    assert found.visitors == found.events / 8 == pytest.approx(250, rel=0.3)
