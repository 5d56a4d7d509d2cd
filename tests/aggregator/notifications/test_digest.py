"""The digest of a week in which summer time begins."""

import re

import pytest

from rumline_aggregator.budgets.judging import BudgetWatch
from rumline_aggregator.notifications.digest.gathering import gather_digest
from rumline_aggregator.notifications.digest.report import digest_report
from rumline_aggregator.notifications.notifier import Notifier
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, parse_time_ms
from rumline_core.model.apdex import format_score
from rumline_core.model.events import Target
from testkit.in_process import rumline  # noqa: F401
from testkit.on_call import Team
from testkit.services.proxy import URLS
from testkit.store import event, put, record, roll_all
from testkit.visits import Trouble, put_visits

pytestmark = pytest.mark.slow

# Mondays at 09:00 in Berlin, where the clocks went forward on 29 March.
EDGES = "2026-03-16T08:00:00.000Z", "2026-03-23T08:00:00.000Z", "2026-03-30T07:00:00.000Z"
BEFORE_MS, START_MS, END_MS = (parse_time_ms(edge, "edge") for edge in EDGES)
HOSTILE = "<!channel> @all [x](https://evil.example)"
SETTINGS = {
    "timezone": "Europe/Berlin",
    "digest": "mon 09:00",
    "apps": {"shop": {"budgets": [{"filter": {"name": "/cart"}, "max": 600}]}},
}


@pytest.fixture(scope="module", autouse=True)
def two_weeks(store):
    slow = Trouble({"name": "/cart"}, request_ms=600)
    # In few hours, since each takes a while to roll up.
    put_visits(store, "shop", (START_MS - HOUR_MS, START_MS + 10 * MINUTE_MS), 100)
    put_visits(store, "shop", (END_MS - HOUR_MS, END_MS + 10 * MINUTE_MS), 140, slow, release=HOSTILE)
    # An edge that is an hour off would move these.
    edges_ms = [edge + offset for edge in (BEFORE_MS, START_MS, END_MS) for offset in (-1, 0)]
    waiting = event(1900, HOSTILE, attribution=[Target("script", HOSTILE, 1900)])
    put(store, *(record([waiting] * (1 + place), ms, app="shop") for place, ms in enumerate(edges_ms)))
    roll_all(store, END_MS + 9 * DAY_MS)
    team = Team(store, "shop", END_MS - 30 * MINUTE_MS, **SETTINGS)
    BudgetWatch(team.context, lambda: True).step()
    for team.now_ms, how in ((BEFORE_MS + DAY_MS, "recovered"), (END_MS - 2 * DAY_MS, "lasting")):
        incident = team.opens()
        team.now_ms += 20 * MINUTE_MS
        team.ends(incident, how)


@pytest.mark.parametrize("exact_events", [250_000, 10], ids=["raw", "rollups"])
def test_every_figure_is_the_apis(store, exact_events):
    team = Team(store, "shop", END_MS, limits={"exact_events": exact_events}, **SETTINGS)
    with team.api() as api:
        [digest] = api.get("/api/digest", window="7d", to=END_MS)["digests"]
        for period, start, end in ((digest["previous"], *EDGES[:2]), (digest["current"], *EDGES[1:])):
            asked = {"app": "shop", "from": start, "to": end}
            [summary] = api.get("/api/summary", **asked)["groups"]
            vitals = api.get("/api/vitals", **asked)["vitals"]
            incidents = api.get("/api/incidents", **asked)["incidents"]
            assert period == {
                "from": start,
                "to": end,
                "count": summary["count"],
                "apdex": summary["apdex"]["score"],
                "percentiles_ms": {rank: summary["percentiles_ms"][rank] for rank in ("50", "75", "95")},
                "failed": summary["outcomes"]["error"] + summary["outcomes"]["timeout"],
                "vitals": {metric: vitals[metric]["p75"] for metric in ("LCP", "INP", "CLS")},
                "incidents": 1,
                "small_samples": [
                    name
                    for name, figures in {"timings": summary["apdex"], **vitals}.items()
                    if figures["small_sample"] and name not in ("FCP", "TTFB")
                ],
            }
        releases = api.get("/api/summary", **asked, release=HOSTILE)["groups"]
        fixes = api.get("/api/opportunities", group="mixed", **asked)["opportunities"][:3]
        [budget] = api.get("/api/budgets", app="shop")["budgets"]

    def fields(documents, *names):
        return [[document[name] for name in names] for document in documents]

    names = "id", "started", "resolved", "resolution"
    assert fields(digest["incidents"], *names) == fields(incidents, *names)
    assert digest["incidents"][0]["visitors"] == incidents[0]["visitors"]
    assert fields(digest["releases"], "release", "count", "apdex") == [
        [HOSTILE, group["count"], group["apdex"]["score"]] for group in releases
    ]
    names = "type", "target", "apdex_gain", "small_sample", "text"
    assert (fields(digest["fixes"], *names), len(fixes)) == (fields(fixes, *names), 3)
    assert digest["budgets"] == [budget | {"broken_ms": 30 * MINUTE_MS}]


def test_the_command_writes_text_markdown_and_html_and_sends(store, rumline, webhook, tmp_path):  # noqa: F811
    team = Team(store, "shop", END_MS - 1, notify=[webhook.url], **SETTINGS)
    files = tmp_path / "digest.md", tmp_path / "digest.html"
    with team.api() as api:
        finished = rumline("digest", "--url", api.url, "--markdown", files[0], "--html", files[1])
        assert (finished.code, webhook.taken) == (0, [])
        assert rumline("digest", "--url", api.url, "--send").code == 0
        webhook.status = 500
        assert rumline("digest", "--url", api.url, "--send").code == 4
        assert rumline("digest", "--url", api.url, "--app", "typo").code == 2
    [sent] = webhook.taken
    now, before = (format_score(sent[period]["apdex"]) for period in ("current", "previous"))
    for text in (finished.out, sent["text"], *(file.read_text() for file in files)):
        assert f"APDEX was {now}, against {before} before. 1 incident, 1 new release, 1 of 1 budget" in text
        assert "Mon 23 Mar 09:00 to Mon 30 Mar 09:00" in text
        assert "Sat 28 Mar 08:00, closed after 20 min without recovering" in text
    assert "<!channel>" not in files[1].read_text()


def test_figures_that_rest_on_few_events_are_marked(store, rumline):  # noqa: F811
    with Team(store, "shop", END_MS).api() as api:
        said = rumline("digest", "--url", api.url, "--window", "10m", "--to", END_MS).out
    assert re.search(r"APDEX was [.\d]+†, against [.\d]+† before", said)
    assert re.search(r"p75 LCP .*†", said)
    assert "† This rests on fewer than 100 events." in said
    assert "That rests on fewer than 100 events." in said


def test_on_its_schedule_it_is_sent_once_also_by_two_aggregators(store, webhook, services, mail):
    urls = [
        webhook.url,
        mail.url("lead@example.com"),
        *map(URLS.get, ("pagerduty", "slack", "teams", "discord")),
    ]
    team, on_duty = Team(store, "shop", END_MS - MINUTE_MS, notify=urls, **SETTINGS), [0]
    team.mutes(DAY_MS)
    notifiers = [Notifier(team.context, lambda place=place: on_duty == [place]) for place in (0, 1)]
    for wait_ms, place, expected in ((0, 0, 0), (MINUTE_MS, 0, 1), (HOUR_MS, 1, 1)):
        on_duty[0] = place
        team.now_ms += wait_ms
        for team.notifier in notifiers:
            team.waits(0)
        assert len(webhook.taken) == expected
    team.restarts()
    team.waits(0)
    [sent], [letter] = webhook.taken, mail.inboxes["lead@example.com"]
    assert (sent["type"], sent["app"], sent["current"]["from"], sent["current"]["to"]) == (
        "digest",
        "shop",
        *EDGES[1:],
    )
    assert services["pagerduty"].taken == []
    shown = [text for name in ("slack", "teams", "discord") for text in services[name].shown]
    for text in (*shown, letter.get_body(["plain"]).get_content()):
        assert (f"{sent['current']['count']:,}" in text, "The fixes that would gain most" in text) == (
            True,
            True,
        )
        assert not re.search(r"<!|@all|\[x\]|://evil", text)
    assert "<table" in letter.get_body(["html"]).get_content()


def test_a_digest_that_is_over_a_day_late_is_left_out(store, webhook):
    Team(store, "shop", END_MS + DAY_MS + 1, notify=[webhook.url], **SETTINGS).waits(0)
    assert [message["type"] for message in webhook.taken] == ["budget"]


def test_the_headline_counts_the_budgets_that_are_unknown(store):
    budgets = [{"max": 500_000}, {"filter": {"name": "/nowhere"}, "max": 600}]
    team = Team(store, "shop", END_MS, apps={"shop": {"budgets": budgets}})
    report = digest_report(gather_digest(team.context, "shop", START_MS, END_MS)(str))
    assert report.headline.text.endswith("0 of 2 budgets broken, 1 unknown.")


def test_an_app_gets_no_digest_of_a_week_before_its_first_event(store, webhook):
    team = Team(store, "shop", BEFORE_MS - 7 * DAY_MS, notify=[webhook.url], **SETTINGS)
    team.waits(HOUR_MS)
    assert [sent["text"] for sent in webhook.taken if sent["type"] == "digest"] == []
