"""Muting and acknowledging through the API and the commands, and how long all this is kept."""

import httpx
import pytest

from rumline_aggregator.budgets.judging import BudgetWatch
from rumline_aggregator.incidents.storage import MAX_INCIDENTS
from rumline_aggregator.incidents.stored_format import encode
from rumline_aggregator.notifications.digest.gathering import gather_digest
from rumline_aggregator.notifications.retention import delete_old_incidents
from rumline_core.clock import DAY_MS, HOUR_MS, format_time, now_ms
from rumline_core.errors import InputError
from testkit.admin import serving_admin
from testkit.command import eventually
from testkit.in_process import rumline  # noqa: F401
from testkit.on_call import FINDING, Team, opened
from testkit.store import event, put, record
from testkit.topologies import open_two_shards
from testkit.visits import put_visits

pytestmark = pytest.mark.slow


def test_a_list_of_incidents_says_when_it_is_cut(team, app):
    team = team()
    team.opens()
    team.opens()
    with team.api() as api:
        answers = [api.get("/api/incidents", app=app, limit=limit) for limit in (1, 2)]
    assert [(len(answer["incidents"]), answer["more"]) for answer in answers] == [(1, True), (2, False)]


def test_incidents_are_filtered_before_their_list_is_cut(team, app):
    team = team()
    old = team.opens(where={"os": "android"})
    team.ends(old)
    later = [opened(f"ios-{n}", app, team.now_ms + 1 + n % 3, FINDING) for n in range(MAX_INCIDENTS + 1)]
    team.store.insert(
        "incidents",
        {"app": "String", "id": "String", "started_ms": "Int64", "incident": "String"},
        [(app, incident.id, incident.started_ms, encode(incident)) for incident in later],
    )
    team.now_ms += HOUR_MS
    with team.api() as api:
        for question, ids in [
            ({"os": "android"}, [old]),
            ({"status": "resolved"}, [old]),
            ({"os": "linux"}, []),
        ]:
            answer = api.get("/api/incidents", app=app, **question)
            assert ([incident["id"] for incident in answer["incidents"]], answer["more"]) == (ids, False)
        assert api.get("/api/incidents", app=app, os="ios", limit=MAX_INCIDENTS)["more"]
    with serving_admin(team.context) as url:
        page = httpx.get(f"{url}/incidents", params={"app": app, "os": "android"}).text
    assert (f"incident-{old}" in page, "left out" in page) == (True, False)
    digest = gather_digest(team.context, app, team.now_ms - DAY_MS, team.now_ms)(str)
    assert digest.current.incidents == len({incident.id for incident in digest.incidents}) == len(later) + 1


def test_a_mute_shows_on_the_incident_until_it_expires_or_is_lifted(team, app, rumline):  # noqa: F811
    team = team()
    put(team.store, record([event(1)], team.now_ms, app=app))
    incident = team.opens()
    with team.api() as api:

        def mute(*flags):
            return rumline("mute", "--url", api.url, *flags)

        def muted():
            return api.get("/api/incidents", app=app)["incidents"][0]["muted"]

        mute("--app", app, "--filter", "country=de", "--for", "3h")
        assert not muted()
        added = mute(
            "--app", app, "--filter", "country=br", "--for", "2h", "--reason", "carrier", "--json"
        ).json
        assert (muted(), added["until"]) == (added, format_time(team.now_ms + 2 * HOUR_MS))
        assert f"{added['id']}  {app}, country=BR until" in mute("--list").out
        assert (mute("--lift", added["id"]).code, muted(), mute("--lift", added["id"]).code) == (0, None, 2)
        assert f"Muted {app}, incident {incident} until" in mute("--incident", incident, "--for", "1h").out
        assert muted()
        team.now_ms += HOUR_MS
        assert (muted(), len(api.get("/api/mutes", app=app)["mutes"])) == (None, 1)
        assert mute("--app", app).code == 2
        assert "--incident does not go with --list" in mute("--list", "--incident", incident).err


def test_the_first_acknowledgement_counts_and_the_incident_lists_its_messages(team, webhook, rumline):  # noqa: F811
    team = team(webhook.url)
    incident, time = team.opens(), format_time(team.now_ms)
    with team.api() as api:
        assert api.get("/api/incident", id=incident)["acknowledged"] is None
        for name in ("ada", "bob"):
            assert (
                "Acknowledged by ada" in rumline("acknowledge", incident, "--by", name, "--url", api.url).out
            )
            team.waits()
        answer = api.get("/api/incident", id=incident)
    assert answer["acknowledged"] == {"time": time, "by": "ada"}
    assert [(each["destination"], each["outcome"]) for each in answer["messages"]] == [
        ("notify URL 1 (webhook)", "sent")
    ]


def test_a_mute_that_could_match_nothing_is_refused(team, app):
    team = team()
    put(team.store, record([event(1)], team.now_ms, app=app, tags={"plan": "pro"}))
    refusals = [
        ({"app": app}, "for is missing"),
        ({"app": app, "for": "soon"}, "for must be a span"),
        ({"app": app, "for": "91d"}, "at most 90d"),
        ({"for": "1h"}, "give an app or an incident"),
        ({"app": "typo", "for": "1h"}, "there is no app 'typo'"),
        ({"incident": "typo", "for": "1h"}, "there is no incident 'typo'"),
        ({"incident": team.opens(), "app": "other", "for": "1h"}, "that incident is in the app"),
        ({"app": app, "for": "1h", "filter": {"contry": "BR"}}, "unknown parameter 'contry'"),
        (
            {"app": app, "for": "1h", "filter": {"tag.plna": "pro"}},
            "no tag 'plna' in the last week; it has 'plan'",
        ),
        ({"incident": team.opens(), "for": "1h", "filter": {"country": "DE"}}, "not both"),
        ({"app": app, "for": 3600}, "must be a text"),
        ({"app": app, "for": "1h", "reason": "x" * 20_000}, "the body must not be over"),
        ([], "must be a JSON object"),
    ]
    with team.api() as api:
        for document, said in refusals:
            with pytest.raises(InputError, match=said):
                api.post("/api/mutes", document)
        assert api.get("/api/mutes", app=app) == {"mutes": []}


def test_a_reader_can_change_nothing(team):
    team = team(admin_token="admin", read_token="reader")
    asked = {"incident": team.opens(), "for": "1h"}
    paths = "/api/mutes", "/api/acknowledgements", "/api/digest", "/mute", "/acknowledge", "/lift-mute"
    with (
        team.api() as api,
        httpx.Client(base_url=api.url, auth=("ada", "reader"), trust_env=False, timeout=60) as reader,
    ):
        assert [reader.post(path, params=asked).status_code for path in paths] == [403] * len(paths)
        assert reader.delete("/api/mutes?id=1").status_code == 403
        assert reader.post("/api/mutes", params=asked, auth=("ada", "admin")).json()["by"] == "ada"
        assert reader.post("/api/mutes", params=asked, auth=("admin", "admin")).json()["by"] is None


def test_what_has_ended_is_deleted_after_its_retention_and_what_is_open_is_not_told_again(team, app, webhook):
    check_retention(team(), app, webhook)


def test_messages_and_their_retention_on_two_shards(app, webhook):
    with open_two_shards() as store:
        check_retention(Team(store, app, now_ms() // DAY_MS * DAY_MS - DAY_MS // 2), app, webhook)


def check_retention(team, app, webhook):
    budgets = [{"max": 1}, {"max": 2}]
    team.restarts(notify=[webhook.url], incident_days=30)
    put_visits(team.store, app, (team.now_ms - 1000, team.now_ms), 30)
    over, still_open = team.opens(), team.opens()
    team.acknowledges(over)
    for kept in (budgets, budgets[:1]):
        team.restarts(apps={app: {"budgets": kept}})
        BudgetWatch(team.context, lambda: True).step()
        team.waits()
    team.ends(over)
    team.waits()
    team.mutes(HOUR_MS)

    def rows():
        tables = "incidents", "notifications", "acknowledgements", "mutes", "budget_changes"
        return [
            team.store.query(f"SELECT count() FROM {table} FINAL WHERE app = '{app}'")[0][0]
            for table in tables
        ]

    delete_old_incidents(team.store, team.context.settings, team.now_ms + 30 * DAY_MS)
    assert rows() == [2, 6, 1, 1, 3]
    delete_old_incidents(team.store, team.context.settings, team.now_ms + 31 * DAY_MS)
    eventually(lambda: rows() == [1, 2, 0, 0, 1], "the deletions")
    told = len(webhook.taken)
    team.restarts()
    team.waits(31 * DAY_MS)
    assert (len(webhook.taken), team.incident(still_open).status) == (told, "open")
