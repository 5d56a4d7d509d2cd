"""The self-test must fail when a figure is wrong."""

import pytest

from rumline.selftest.checks import check_failures, check_first_byte, check_slowed_stage, check_target
from rumline.selftest.run import Selftest, until_settled


def timings(median_ms, spread_ms=0, count=16):
    return {"count": count, "percentiles_ms": {"50": median_ms, "75": median_ms + spread_ms}}


def transition(**changes):
    stages = {"prepare": 1, "request": 10, "template": 2, "dom": 2, "handlers": 1, "paint": 15} | changes
    stages = {name: ms for name, ms in stages.items() if ms is not None}
    return timings(sum(stages.values())) | {"stages": {name: timings(ms) for name, ms in stages.items()}}


def failures(checks):
    return [check.figure for check in checks if not check.passed]


@pytest.mark.parametrize(
    ("slowed", "failed"),
    [
        ({"paint": 315}, []),
        ({"paint": 345}, []),
        ({"paint": 346}, ["total", "stage paint"]),
        ({}, ["total", "stage paint"]),
        ({"dom": 302}, ["stage dom", "stage paint"]),
        ({"paint": 315, "handlers": None}, ["stage handlers"]),
    ],
)
def test_a_delay_must_be_whole_and_in_its_stage(slowed, failed):
    assert failures(check_slowed_stage("slow-layout", transition(), transition(**slowed))) == failed


REQUEST = {"type": "request", "target": "localhost:80/data/messages.json", "stage": "request", "count": 9}


@pytest.mark.parametrize(
    ("targets", "passed"),
    [
        ([REQUEST], True),
        ([], False),
        ([REQUEST | {"count": 7}], False),
        ([REQUEST | {"stage": "dom"}], False),
        ([REQUEST | {"target": "localhost:80/other"}, REQUEST], False),
    ],
)
def test_what_was_slowed_must_be_the_first_target(targets, passed):
    assert check_target("slow-backend", targets, 9).passed == passed


def test_a_slow_first_byte_must_stay_out_of_the_first_load():
    def load(total_ms, server_ms):
        return timings(total_ms) | {"network": {"server": timings(server_ms)}}

    assert failures(check_first_byte(load(90, 3), load(95, 303))) == []
    assert failures(check_first_byte(load(90, 3), load(390, 303))) == ["first load"]
    assert failures(check_first_byte(timings(90), timings(90))) == ["network server"]


def test_errors_must_count_as_frustrated():
    assert failures(check_failures({"outcomes": {"error": 5}, "apdex": {"frustrated": 0}})) == ["frustrated"]


@pytest.mark.parametrize(
    ("error_ms", "spread_ms", "rounds", "verdict"),
    [
        (5, 4, 1, "pass"),
        (60, 4, 1, "fail"),
        (20, 10, 2, "pass"),
        (40, 10, 2, "fail"),
        (35, 80, 5, "inconclusive"),
        (300, 80, 1, "fail"),
    ],
)
def test_noise_near_the_bound_brings_more_samples_whichever_side_it_is_on(
    error_ms, spread_ms, rounds, verdict
):
    played = []

    def play_round(number):
        played.append(number)
        baseline, slowed = (
            timings(total_ms, spread_ms, 16 * number) | {"network": {"server": timings(server_ms)}}
            for total_ms, server_ms in ((90, 3), (90 + error_ms, 303))
        )
        return check_first_byte(baseline, slowed)

    assert Selftest("Chromium", until_settled(play_round, print)).verdict == verdict
    assert played == list(range(1, rounds + 1))
