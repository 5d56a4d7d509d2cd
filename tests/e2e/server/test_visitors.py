"""Real browsers on a site of several pages, through nginx and two collectors that share a server."""

import html
import re
import tomllib
from contextlib import ExitStack, suppress

import pytest

from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.visitor_keys import read_keys
from testkit.clickhouse import running_front
from testkit.command import eventually
from testkit.nginx import running_nginx
from testkit.service import running_service
from testkit.store import new_database

PEOPLE = {"ada": "203.0.113.77", "bob": "2001:db8::7777"}
PAGES = {"home": "one", "shop": "two", "cart": "one", "help": "two"}  # with the collector that each sends to
PAGE = """<!doctype html>
<script src="/{via}/rumline-auto.js" data-app="shop" data-release="{person}"
    data-endpoint="/{via}/beacon"></script>
<h1>The page {page}</h1><p>It has all its content from the start.</p><a href="/{next}.html">Next</a>"""


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    """The directory of all files, a store, and the two services."""
    directory = tmp_path_factory.mktemp("visitors")
    with ExitStack() as stack:
        url = new_database(stack.enter_context(running_front(directory / "clickhouse")))
        options = {"config": "keep_bots = true"}
        services = {
            name: stack.enter_context(
                running_service(directory / name, "--clickhouse", url, command=command, **options)
            )
            for name, command in (("one", "serve"), ("two", "collector"))
        }
        yield directory, stack.enter_context(Store(Settings(clickhouse=url))), services


def browse(chromium, directory, person, services, store):
    """Each person has an nginx of their own, which forwards the address that they would have."""
    for page, following in zip(PAGES, [*list(PAGES)[1:], "end"], strict=True):
        text = PAGE.format(via=PAGES[page], person=person, page=page, next=following)
        (directory / f"{page}.html").write_text(text)
    (directory / "end.html").write_text("<h1>The end</h1>")
    block = f"root {directory}; proxy_set_header X-Forwarded-For {PEOPLE[person]};"
    block += "".join(
        f"location /{name}/ {{ proxy_pass {service.url}/; }}" for name, service in services.items()
    )
    with running_nginx(directory, block) as site, chromium.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{site}/home.html")
        for _ in PAGES:
            tab.wait_for_function("performance.getEntriesByType('paint').length > 1")
            tab.click("a")
            tab.wait_for_load_state()
        loads = f"SELECT count() FROM events WHERE release = '{person}' AND kind = 'load'"
        eventually(lambda: store.query(loads)[0][0] == len(PAGES), f"the loads of {person}")


def test_a_persons_page_views_are_one_visitor_and_no_address_or_key_is_kept(
    chromium, backend, tmp_path_factory
):
    directory, store, services = backend
    for person in PEOPLE:
        browse(chromium, tmp_path_factory.mktemp(person), person, services, store)
    rows = "SELECT release, visit, visitor FROM events UNION ALL SELECT release, visit, visitor FROM vitals"
    people = store.query(f"SELECT uniqExact(visit), groupUniqArray(visitor) FROM ({rows}) GROUP BY release")
    assert [(visits, len(visitors)) for visits, visitors in people] == [(len(PAGES), 1)] * 2
    assert len({0, *(visitors[0] for _, visitors in people)}) == 3

    keys = [key.secret for key in read_keys(store)]
    assert len(keys) == 2
    secrets = [*(text.encode() for text in (*PEOPLE.values(), *keys)), *map(bytes.fromhex, keys)]
    contents = []
    for path in directory.rglob("*"):
        with suppress(OSError):  # a folder, or a file that has just been merged away
            contents.append(path.read_bytes())
    # The files of tables are compressed.
    for (table,) in store.query("SHOW TABLES"):
        if table != "visitor_keys":
            contents.append(store.query_json_lines(f"SELECT * FROM {table}", {}))
    assert any(b"/cart.html" in content for content in contents)
    assert [secret for secret in secrets if any(secret in content for content in contents)] == []


def test_status_has_every_collectors_notices_and_the_learnt_routes(backend):
    _, _, services = backend
    one, two = services.values()
    names = [f"/u/x{first}{second}" for first in "abcdefghijklmno" for second in "abcdefghijklmn"]
    for name in names:
        two.send({"name": name, "total": 5}, app="hub", headers={"x-forwarded-for": PEOPLE["ada"]})
    [notice] = eventually(lambda: one.api("status")["notices"], "the other collector's report")
    assert notice["message"].startswith("100% of the recent beacons of 'hub' came from one address")

    def setting():
        return next((app["routes_setting"] for app in one.api("status")["apps"] if app["app"] == "hub"), None)

    pasted = tomllib.loads(eventually(setting, "a learnt route"))
    assert Settings(**pasted).apps["hub"].routes == ("/u/:name",)
    page = one.http.get(f"{one.admin_url}/status").text
    assert "came from one address" in page
    assert tomllib.loads(html.unescape(re.search(r"<code>(\[apps.*?)</code>", page, re.DOTALL)[1])) == pasted
    assert [health["disk_full"] for health in one.api("status")["collectors"]] == [False, False]
