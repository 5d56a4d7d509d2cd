"""Patterns that are learnt for paths that multiply."""

import random
from collections import Counter
from contextlib import ExitStack

import pytest

from rumline_collector.path_families import find_families
from rumline_collector.shipper import Shipper
from rumline_core.clock_watch import ClockWatch
from rumline_core.store.learnt_routes import read_learnt_routes
from testkit.intake import open_intake

pytestmark = pytest.mark.slow

FIXED_PAGES = ["/", "/about", "/tarifs", "/explore/repos", "/user/settings/keys", "/hilfe/konto/issues"]


def words(count, seed=1):
    dice = random.Random(seed)
    return [
        "".join(dice.choices("bcdfglmnprst", k=2)) + "".join(dice.choices("aeiou", k=6)) for _ in range(count)
    ]


def people(count, ending="issues"):
    return [f"/{name}/{repo}/{ending}" for name, repo in zip(words(count), words(count, 2), strict=True)]


@pytest.fixture
def app(request):
    return request.node.name[-60:]


@pytest.fixture
def collector(tmp_path, store, app):
    """Starts a collector, and gives the function that has it store a batch of events."""
    with ExitStack() as stack:

        def start(directory="one", **settings):
            intake = stack.enter_context(open_intake(tmp_path / directory, **settings))
            shipper = Shipper(intake.settings, store, intake.shared, ClockWatch())

            def ship(names, **beacon):
                for name in names:
                    event = {"total": 5} | (name if isinstance(name, dict) else {"name": name})
                    assert intake.request({"app": app, "events": [event], **beacon}).status == 204
                intake.writer.close()
                shipper.ship()

            return ship

        yield start


def stored(store, app, column="name", table="events"):
    return Counter(
        name for (name,) in store.query(f"SELECT {column} FROM {table} WHERE app = {{a:String}}", {"a": app})
    )


def test_of_2000_peoples_paths_few_are_stored_and_fixed_pages_keep_their_names(collector, store, app):
    collectors, paths = [collector("one"), collector("two")], people(2000)
    batches = [paths[:90], paths[90:180], paths[180:270], paths[270:360], paths[360:]]
    for turn, batch in enumerate(batches):
        collectors[turn % 2]([*batch, *FIXED_PAGES * 5])
    names = stored(store, app)
    assert {page: names[page] for page in FIXED_PAGES} == dict.fromkeys(FIXED_PAGES, 25)
    assert (len(names.keys() & paths), names["/:name/:name/issues"]) == (180, 1820)
    assert [route for route, _ in read_learnt_routes(store, app)] == [
        "/hilfe/konto/issues",
        "/:name/:name/issues",
    ]


def test_a_docs_site_of_150_pages_is_unchanged(collector, store, app):
    pages = [f"/{prefix}{word}" for prefix in ("", "handbook/") for word in words(150)]
    collector()(pages * 3)
    assert stored(store, app) == dict.fromkeys(pages, 3)


def test_people_at_the_root_leave_usual_and_busy_pages_alone_also_after_a_restart(collector, store, app):
    collector()(
        [f"/{name}" for name in words(300)] + [f"/files/{name} salary review.pdf" for name in words(300)]
    )
    restarted = collector()
    restarted(["/pricing", "/docs/intro", "/ada", *["/tarifs"] * 8])
    restarted(["/bob"] * 30, visit="one person who reloads")
    assert stored(store, app) == {
        "/:name": 331,
        "/files/:name": 300,
        "/pricing": 1,
        "/docs/intro": 1,
        "/tarifs": 8,
    }


def test_a_learnt_pattern_replaces_the_path_in_interactions_targets_and_vitals(collector, store, app):
    ship, path = collector(), "/ada/notes/issues"
    ship(people(200))
    targets = [
        {"type": kind, "target": f"hub.example{url}", "ms": 1}
        for kind, url in (("document", path), ("request", f"/api{path}/7"))
    ]
    events = [
        {"name": path, "kind": "load", "attribution": targets},
        {"name": f"{path} > POST {path}/new", "kind": "interaction"},
    ]
    ship(events, vitals=[{"id": "1", "metric": "LCP", "value": 5, "name": path}])
    family = "/:name/:name/issues"
    assert stored(store, app) == {family: 201, f"{family} > POST {family}/new": 1}
    assert (
        stored(store, app, "concat(document, ' ', targets[1])")[
            f"hub.example{family} hub.example/api{family}/:id"
        ]
        == 1
    )
    assert set(stored(store, app, table="vital_reports")) == {family}


def test_the_sites_patterns_win_and_a_setting_turns_learning_off(collector, store, app):
    collector()(people(200))
    collector("site", apps={app: {"routes": ["/acme/site/issues", "/:org/main/issues"]}})(
        ["/acme/site/issues", "/ada/main/issues"]
    )
    collector("named", apps={app: {"names": {"/acme/cart/issues": {"t_ms": 300}}}})(["/acme/cart/issues"])
    collector("off", learn_routes=False)(["/ada/one/issues"])
    collector("app", apps={app: {"learn_routes": False}})(["/ada/two/issues"])
    kept = [
        "/acme/site/issues",
        "/acme/cart/issues",
        "/:org/main/issues",
        "/ada/one/issues",
        "/ada/two/issues",
    ]
    assert stored(store, app) == {"/:name/:name/issues": 200} | dict.fromkeys(kept, 1)


def families(paths):
    found = find_families({tuple(path.split("/")[1:]) for path in paths}, {"docs"})
    return {"".join(f"/{segment or '*'}" for segment in family) for family in found}


def test_each_ending_of_a_family_is_a_pattern_and_a_fixed_section_is_none():
    paths = [
        *people(150),
        *people(45, "pulls"),
        *people(5, "wiki"),
        *(f"/docs/a/{word}" for word in words(150)),
    ]
    assert families(paths) == {"/*/*/issues", "/*/*/pulls", "/*/*/wiki"}


def test_a_few_sections_of_many_pages_are_no_family_and_a_few_people_with_many_are():
    assert families(f"/{section}/{page}" for section in words(20) for page in words(50, 2)) == set()
    assert families(f"/u/{name}/{repo}" for name in words(50) for repo in words(4, name)) == {"/u/*/*"}
