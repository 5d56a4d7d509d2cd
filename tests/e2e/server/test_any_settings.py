"""Under any valid settings, every route answers for every app. RUMLINE_TEST_SEEDS=50 tries more."""

import os
import random

import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.query.query import Query
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import KINDS
from rumline_core.settings import Settings
from testkit.every_route import APPS, NAMES, failing_routes, put_traffic
from testkit.store import open_store

NOW_MS = now_ms()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        put_traffic(store, NOW_MS)
        yield store


def drawn_settings(chance):
    def some(**choices):
        return {name: chance.choice(values) for name, values in choices.items() if chance.random() < 0.6}

    def t_ms():
        return [300, 0.5, 1234.5, dict.fromkeys(chance.sample(KINDS, 2), 700), {}]

    def app():
        names = {name: some(t_ms=t_ms()) for name in chance.sample([*NAMES, "it's absent"], 2)}
        budget = {"filter": {"name": NAMES[0], "device": "mobile"}, "metric": "LCP", "max": 2500}
        return some(
            t_ms=t_ms(),
            names=[names],
            target=[0.01, 0.99],
            routes=[["/users/:name"]],
            tags=[[], ["plan"]],
            budgets=[[budget], [{"metric": "apdex", "min": 0.9}]],
        )

    counts = ("names_per_app", "stages_per_name", "releases_per_app", "countries_per_app", "series")
    general = some(
        t_ms=t_ms(),
        bands_ms=[[1], [101, 1234, 99_999]],
        slow_ms=[1, 1234],
        windows=[["90s"], ["7m", "3d"]],
        export_tags=[["plan"], ["absent", "plan"]],
        trace_url=["https://example.com/{trace}"],
        timezone=["Asia/Kolkata"],
        raw_days=[1, 400],
    )
    limits = some(**{name: [1, 2] for name in counts}, exact_events=[0, 100], sample_above_millions=[0.0001])
    return Settings(**general, limits=limits, apps={name: app() for name in (*APPS, "silent")})


@pytest.mark.parametrize("seed", range(int(os.environ.get("RUMLINE_TEST_SEEDS", "2"))))
def test_every_route_answers(store, seed):
    settings = drawn_settings(random.Random(seed))
    assert failing_routes(Context(settings, store, lambda: NOW_MS), APPS[seed % 2]) == {}, settings


@pytest.mark.parametrize("exact_events", [0, 10_000])
def test_a_t_for_one_page_of_one_app_leaves_the_others_as_they_are(store, exact_events):
    apps = {"shop": {"names": {"/checkout": {"t_ms": 300}}}, "mail": {}}
    engine = Context(Settings(apps=apps, limits={"exact_events": exact_events}), store).engine()
    for app, t_ms in (("shop", 300), ("mail", 500)):
        query = Query(TIMINGS, (app,), NOW_MS - DAY_MS, NOW_MS)
        assert engine.timings(query, max_stages=0).groups[0].events == 240
        [checkout] = engine.timings(query.where(name=("/checkout",), kind=("transition",))).groups
        assert checkout.apdex.t_ms == t_ms
