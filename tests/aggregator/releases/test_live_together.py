"""Releases that share their time, a canary among them, and what must not be charged to a release."""

import json
import sys

import numpy as np
import pytest

from rumline.commands.canary import poll
from rumline.main import main
from rumline_aggregator.api.canary import CanaryParameters, canary
from rumline_aggregator.api.compare import CompareParameters, compare
from rumline_aggregator.context import Context
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.settings import Settings
from testkit.admin import serving_admin
from testkit.samples import put_views
from testkit.store import event, open_store, put, record
from testkit.visitors import Population

pytestmark = pytest.mark.slow

END_MS = now_ms() // HOUR_MS * HOUR_MS
DEPLOYED_MS = END_MS - 2 * HOUR_MS
# The same page views, whatever the time of day.
VIEWS = Population(1, 0.5, seasonal=False).draw(24 * HOUR_MS, 28 * HOUR_MS)
VIEWS["time_ms"] += END_MS - 28 * HOUR_MS
AFTER = VIEWS["time_ms"] >= DEPLOYED_MS


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture(scope="module")
def url(store):
    with serving_admin(Context(Settings(), store)) as url:
        yield url


@pytest.fixture
def command(url, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rumline", *map(str, arguments), "--url", url])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr()

    return command


def deploy(store, app, chosen, back_end=1, head=1):
    """`chosen` are the page views of the head. The factors are of all page views, and of those."""
    factors = back_end * np.where(chosen, head, 1)
    for release, its_views in (("1", ~chosen), ("2", chosen)):
        put_views(store, app, VIEWS[its_views], release, factors[its_views])


def compared(store, app, **more):
    return compare(
        Context(Settings(), store),
        CompareParameters.parse({"app": app, "base": "1", "head": "2", **more}.items()),
    )


def test_a_back_end_that_slows_for_both_fails_neither(store, app):
    deploy(store, app, AFTER & (VIEWS["visitor_luck"] < 0.5), back_end=np.where(AFTER, 2.5, 1))
    answer = compared(store, app)
    assert answer.verdict != "fail"
    assert answer.shared_time
    assert answer.base.start_ms == answer.head.start_ms == pytest.approx(DEPLOYED_MS, abs=MINUTE_MS)
    assert answer.overall.typical.low < 0 < answer.overall.typical.high
    # A range that is given is obeyed, although here it holds the time before the back end slowed.
    assert compared(store, app, window="6h").verdict == "fail"


def test_nor_does_one_that_slows_while_the_canary_grows(store, app):
    late = VIEWS["time_ms"] >= DEPLOYED_MS
    deploy(store, app, VIEWS["visitor_luck"] < np.where(late, 0.8, 0.2), back_end=np.where(late, 3, 1))
    answer = compared(store, app)
    assert answer.verdict != "fail"
    assert answer.overall.typical.low < 0 < answer.overall.typical.high
    assert answer.notes == [
        "The head's share of the traffic changed, so some visitors are left out to hold it equal."
    ]
    assert sum(name.events.head for name in answer.names) == answer.head.events


def test_a_release_that_lingers_in_a_few_caches_is_compared_over_its_life(store, app):
    deploy(store, app, AFTER & (VIEWS["view_luck"] > 0.015), head=1.6)
    answer = compared(store, app)
    assert (answer.verdict, answer.shared_time) == ("fail", False)
    assert answer.base.visitors < answer.base.events / 3


def test_a_new_script_that_ends_loads_later_is_no_slowdown(store, app):
    for release, end, load_ms in (("1", "paint", 400), ("2", "content", 1900)):
        loads = [event(load_ms + ms, "/", kind="load", end=end) for ms in range(100)]
        put(store, record(loads + [event(200 + ms % 50) for ms in range(300)], app=app, release=release))
    answer = compared(store, app)
    assert (answer.verdict, answer.comparable_share, answer.segments) == ("pass", 0.75, [])


def test_one_person_who_reloads_a_slow_page_fails_no_release(store, app):
    deploy(store, app, VIEWS["visitor_luck"] < 0.5)
    reloads = ([event(9000, "/page-3", kind="load", age_ms=HOUR_MS + n)] for n in range(300))
    put(
        store,
        *(
            record(load, END_MS, app=app, release="2", visitor="ada", visit=str(n))
            for n, load in enumerate(reloads)
        ),
    )
    assert compared(store, app).verdict != "fail"


@pytest.mark.parametrize(("factor", "fails"), [(1, False), (2.5, True)])
def test_behind_a_proxy_that_forwards_nothing_it_is_neither_blind_nor_overconfident(
    store, app, factor, fails
):
    for release, views in (
        ("1", VIEWS[VIEWS["visitor_luck"] < 0.5]),
        ("2", VIEWS[VIEWS["visitor_luck"] >= 0.5]),
    ):
        totals_ms = np.exp(views["log_ms"]) * (factor if release == "2" else 1)
        put(
            store,
            record([event(int(ms)) for ms in totals_ms], END_MS, app=app, release=release, visitor="proxy"),
        )
    answer = compared(store, app)
    assert (answer.verdict == "fail") == fails
    assert answer.overall.typical.low < factor - 1 < answer.overall.typical.high
    assert answer.notes[0].startswith("Nearly all visits come from a few addresses")


def test_the_canary_fails_a_slow_release_with_wider_intervals_than_one_comparison(store, app, command):
    deploy(store, app, AFTER & (VIEWS["visitor_luck"] < 0.3), head=2)
    code, output = command("canary", "--app", app, "--base", 1, "--head", 2, "--json")
    answer, once = json.loads(output.out), compared(store, app).overall.typical
    assert (code, answer["verdict"], answer["culprits"][0]["stage"]) == (1, "fail", "request")
    assert answer["overall"]["typical"]["low"] < once.low < once.high < answer["overall"]["typical"]["high"]
    code, output = command("canary", "--app", app, "--base", 1, "--head", 2, "--tolerance", "300%")
    assert (code, output.out.split()[0]) == (0, "PASS")


def test_a_canary_leaves_out_what_came_before_from(store, app):
    retried_ms = END_MS - HOUR_MS
    deploy(
        store, app, AFTER & (VIEWS["visitor_luck"] < 0.5), head=np.where(VIEWS["time_ms"] < retried_ms, 4, 1)
    )
    question = {"app": app, "base": "1", "head": "2"}
    first, second = (
        canary(Context(Settings(), store), CanaryParameters.parse(asked.items()))
        for asked in (question, question | {"from": str(retried_ms)})
    )
    assert (first.verdict, second.verdict, second.base.start_ms) == ("fail", "inconclusive", retried_ms)
    with pytest.raises(InputError, match="unknown parameter 'window'"):
        CanaryParameters.parse((question | {"window": "5m"}).items())


def test_the_command_gives_up_on_a_canary_that_sends_nothing(store, app, command):
    put(store, record([event(100)], app=app))
    code, output = command("canary", "--app", app, "--base", 1, "--head", 2, "--max-wait", "1s")
    assert code == 4
    assert "Waiting. Release '2'" in output.err


def polled(verdicts, wait_s):
    """The last verdict, and the times at which it was asked."""
    now_s, asked_s = [0], []

    def ask():
        asked_s.append(now_s[0])
        if (verdict := verdicts[min(len(asked_s), len(verdicts)) - 1]) == "away":
            raise NotMeasuredError("cannot reach the server")
        return {"verdict": verdict, "reason": verdict}

    document = poll(ask, wait_s, 10, lambda: now_s[0], lambda seconds: now_s.insert(0, now_s[0] + seconds))
    return document["verdict"], asked_s


def test_polling_ends_with_a_verdict_or_at_the_deadline_and_outlasts_a_restart():
    assert polled(["not-measured", "inconclusive", "away", "pass"], 3600) == ("pass", [0, 2, 6, 14])
    assert polled(["inconclusive"], 30) == ("inconclusive", [0, 2, 6, 14, 24, 30])
    for verdicts in (["away"], ["inconclusive", "away"]):
        with pytest.raises(NotMeasuredError):
            polled(verdicts, 30)
