"""The comparison on a real store, and through the real command."""

import json
import sys
from collections import defaultdict

import numpy as np
import pytest

from rumline.main import main
from rumline_aggregator.api.compare import CompareParameters, compare
from rumline_aggregator.context import Context
from rumline_aggregator.query.query import Query
from rumline_aggregator.releases.answers import figures_answer
from rumline_aggregator.rollups.retention import day_partition
from rumline_core.clock import DAY_MS, HOUR_MS, now_ms
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store.periods import Period, write_periods
from testkit.admin import serving_admin
from testkit.releases import AUDIENCES, STAGES, judged, releases
from testkit.service import run_rumline
from testkit.store import event, put, record

pytestmark = pytest.mark.slow

NOW_MS = now_ms()
ODD = "[red]<b>'\\ {p0:String} \x1b[2J 名前"


def records(traffic, side, release, end_ms):
    """An hour of one side's simulated events."""
    rng, beacons = np.random.default_rng(side), defaultdict(list)
    for name, sides in traffic.items():
        simulated = sides[side]
        ages_ms = rng.integers(HOUR_MS, size=len(simulated.strata)).tolist()
        rows = zip(
            simulated.strata.tolist(),
            simulated.stages_ms.astype(int).tolist(),
            simulated.failed,
            ages_ms,
            strict=True,
        )
        for number, (stratum, stages_ms, failed, age_ms) in enumerate(rows):
            fields = {
                "outcome": "error" if failed else "ok",
                "age_ms": age_ms,
                "id": f"{release} {name} {number}",
            }
            stages = dict(zip(STAGES, stages_ms, strict=True))
            beacons[AUDIENCES[stratum]].append(event(sum(stages_ms), name, **fields, **stages))
    return [
        record(events, end_ms, release=release, browser=browser, device=device, country=country)
        for (browser, device, country), events in beacons.items()
    ]


@pytest.fixture(scope="module")
def slowed(store):
    """Stores releases of which the base ended days ago. Gives the name and stage that were slowed."""
    traffic, slowed = releases(1, one={"rise": 0.25})
    few = {"name-0": releases(1, names=1, count=20)[0]["name-0"]}
    put(
        store,
        *records(traffic, 0, "old", NOW_MS - 3 * DAY_MS),
        *records(traffic, 1, "slow", NOW_MS),
        *records(few, 1, "few", NOW_MS),
    )
    return slowed


@pytest.fixture(scope="module")
def url(store):
    with serving_admin(Context(Settings(), store)) as url:
        yield url


@pytest.fixture
def command(url, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rumline", "compare", "--url", url, *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return command


def ask(store, app, base="1", head="2", settings=None, **more):
    question = {"app": app, "base": base, "head": head, **more}
    return compare(
        Context(settings or Settings(), store), CompareParameters.parse(question.items())
    ).as_json()


def store_two(store, app, base, head, at_ms=NOW_MS):
    put(store, record(base, at_ms, app=app, release="1"), record(head, at_ms, app=app, release="2"))


def test_the_command_fails_a_slowed_release_and_names_the_stage(url, slowed):
    done = run_rumline("compare", "--url", url, "--app", "mail", "--base", "old", "--head", "slow", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"]) == (1, "fail")
    culprit, worst = answer["culprits"][0], answer["names"][0]
    assert (culprit["name"], culprit["stage"]) == slowed
    assert culprit["change_ms"] == pytest.approx(0.25 * sum(s["base_ms"] for s in worst["stages"]), rel=0.25)
    # The store's way and the benchmark's lead to the same figures.
    traffic, _ = releases(1, one={"rise": 0.25})
    assert answer["overall"] == figures_answer(judged(traffic).overall, Settings()).as_json()
    assert (answer["base"]["events"], answer["head"]["events"], answer["sampled"]) == (20_000, 20_000, False)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--head", "slow", "--tolerance", "50%"], 0, "PASS"),
        (["--head", "few"], 3, "INCONCLUSIVE"),
        (["--head", "slwo"], 4, "Release 'slwo' of 'mail' has sent no events. The latest that have: "),
        (["--head", "slow", "--window", "1h"], 4, "Release 'old' has no raw events that match"),
        (["--head", "slow", "--app", "mial"], 4, "App 'mial' has sent no events"),
        (["--head", "old"], 2, "give two releases"),
        (["--head", ""], 2, "head is missing"),
    ],
)
def test_exit_codes(command, slowed, arguments, code, said):
    exit_code, output = command("--app", "mail", "--base", "old", *arguments)
    assert exit_code == code
    assert said in output


def test_odd_names_stay_text(store, command):
    base, head = ([event(ms, ODD, **{ODD: ms})] * 50 for ms in (100, 200))
    put(store, record(base, app=ODD, release=ODD), record(head, app=ODD, release="2"))
    code, output = command("--app", ODD, "--base", ODD, "--head", "2")
    assert code == 1
    assert "\x1b" not in output
    assert output.count("[red]<b>'\\ {p0:String}") == 6
    assert "+100 ms" in output


@pytest.mark.parametrize("tolerance", ["8", "0", "-1%", "nan", "inf%", "much"])
def test_a_doubtful_tolerance_is_refused(store, tolerance):
    with pytest.raises(InputError, match="tolerance must be"):
        ask(store, "mail", tolerance=tolerance)


def test_at_one_mix_the_figures_are_those_of_the_summary(store):
    def side(extra_ms):
        ok = [event(ms + extra_ms, request=ms // 2 + extra_ms) for ms in range(0, 2500, 25)]
        others = [
            event(ms, outcome=outcome) for ms in (50, 2001) for outcome in ("error", "timeout", "aborted")
        ]
        return ok + others

    store_two(store, "exact", side(0), side(100))
    overall = ask(store, "exact")["overall"]
    everything = Query(TIMINGS, ("exact",), 0, NOW_MS + 1)
    for group in Context(Settings(), store).engine().timings(everything.by("release")).groups:
        side = {"1": "base", "2": "head"}[group.key["release"]]
        assert overall["apdex"][side] == round(group.apdex.score, 4)
        assert overall["errors"][side] == round(4 / 106, 4)
        assert {int(rank): ms[side] for rank, ms in overall["percentiles_ms"].items()} == group.percentiles_ms
        assert [band[side] for band in overall["bands"]] == [count / 100 for _, count in group.bands]
        means_ms = {stage["stage"]: stage[f"{side}_ms"] for stage in overall["stages"]}
        assert means_ms == pytest.approx({s: share.mean_ms for s, share in group.stages.items()}, abs=0.06)


def test_one_stalled_event_does_not_name_the_wrong_stage(store):
    stalled = event(600_000, request=599_900, dom=100)
    head = [event(260, request=100, dom=160)] * 999
    store_two(store, "stall", [event(200, request=100, dom=100)] * 1000, [*head, stalled])
    assert [(c["stage"], round(c["change_ms"])) for c in ask(store, "stall")["culprits"]] == [("dom", 60)]


def test_new_names_and_a_release_that_only_fails(store):
    store_two(store, "broken", [event(100)] * 50, [event(5, outcome="error")] * 50 + [event(9, "new")])
    answer = ask(store, "broken")
    assert answer["verdict"] == "fail"
    assert [(name["name"], name["failed"], name["typical"]) for name in answer["names"]] == [
        ("open", ["errors"], None),
        ("new", [], None),
    ]


def test_a_flood_of_names_and_stages_does_not_bury_the_culprit(store):
    flood = [event(50, f"junk-{number}") for number in range(500)]
    base, head = ([event(ms + 9, dom=ms, **{f"junk-{ms}-{n}": 9}) for n in range(200)] for ms in (100, 150))
    store_two(store, "flood", base, head + flood)
    answer = ask(store, "flood", settings=Settings(limits=Limits(names_per_app=5)))
    assert answer["culprits"] == [{"name": "open", "kind": "transition", "stage": "dom", "change_ms": 50}]
    assert answer["notes"] == [
        "Events with no visitor and no visit id count as a visitor each, so the intervals may be too narrow.",
        "Only the 5 busiest names are listed and judged one by one.",
    ]
    assert len(answer["overall"]["stages"]) <= 2 * Limits().stages_per_name + 2


@pytest.mark.parametrize("scanned_rows", [15_000, 100_000])
def test_a_sample_is_bounded_repeatable_and_finds_the_same_culprit(store, slowed, monkeypatch, scanned_rows):
    monkeypatch.setattr("rumline_aggregator.query.visitors.MAX_SCANNED_ROWS", scanned_rows)
    for limit in ("MAX_EVENTS", "LARGER_SAMPLE_EVENTS"):
        monkeypatch.setattr(f"rumline_aggregator.releases.comparison.{limit}", 16_000)
    answer = ask(store, "mail", "old", "slow")
    assert answer == ask(store, "mail", "old", "slow")
    assert answer["sampled"]
    assert (answer["base"]["events"], answer["head"]["events"]) == pytest.approx((20_000, 20_000), rel=0.03)
    assert answer["overall"]["compared"]["head"] == pytest.approx(min(scanned_rows, 16_000), rel=0.4)
    assert (answer["culprits"][0]["name"], answer["culprits"][0]["stage"]) == slowed


def test_a_larger_sample_is_read_where_the_first_is_too_small_for_a_verdict(store, slowed, monkeypatch):
    monkeypatch.setattr("rumline_aggregator.releases.comparison.MAX_EVENTS", 100)
    answer = ask(store, "mail", "old", "slow")
    assert (answer["verdict"], answer["sampled"]) == ("fail", False)


def test_expired_events_are_mentioned(store):
    old_ms = NOW_MS - 40 * DAY_MS
    store_two(store, "aged", [event(100)], [event(100)], old_ms)
    day = Period(DAY_MS, old_ms - old_ms % DAY_MS, closed=True, expired=True)
    write_periods(store, [day])
    store.execute(f"ALTER TABLE {store.local_table('events')} DROP PARTITION {day_partition(old_ms)}")
    answer = ask(store, "aged")
    assert answer["verdict"] == "not-measured"
    assert "have expired" in answer["notes"][0]
