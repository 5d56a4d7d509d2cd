"""Who is told what, and how often, with a real store and a clock that the tests move."""

import hashlib

import httpx
import pytest

from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.on_call import add_notifications
from rumline_aggregator.notifications.deliveries import read_deliveries
from rumline_aggregator.notifications.notifier import Notifier
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.admin import serving_admin
from testkit.command import eventually
from testkit.services.proxy import URLS
from testkit.webhook import SECRET, running_webhook

pytestmark = pytest.mark.slow


def events(webhook):
    return [message["event"] for message in webhook.taken]


@pytest.mark.parametrize("name", ["pagerduty", "opsgenie", "jira", "victorops"])
def test_each_incident_is_one_alert_which_closes_across_restarts(team, services, name):
    team, pager = team(URLS[name]), services[name]
    first, second = team.opens(), team.opens()
    team.waits()
    for change in (team.spreads, team.acknowledges, team.ends):
        change(first)
        team.waits()
        team.restarts()
        team.waits()
    assert [what for what, key in pager.events if first in key] == ["alert", "update", "acknowledge", "close"]
    assert [what for what, key in pager.events if second in key] == ["alert"]
    assert (len(pager.taken), sorted(alert.state for alert in pager.alerts)) == (5, ["closed", "open"])


def test_a_webhook_is_told_when_it_opens_spreads_worsens_and_ends(team, webhook):
    team = team(webhook.url, timezone="Asia/Kolkata")
    incident = team.opens()
    for change in (team.acknowledges, team.spreads, team.worsens, team.ends):
        team.waits()
        change(incident)
    team.waits()
    assert events(webhook) == ["opened", "spread", "worsened", "ended"]
    assert [message["status"] for message in webhook.taken] == ["open", "open", "open", "resolved"]
    assert {(message["app"], message["type"], message["id"]) for message in webhook.taken} == {
        (team.app, "incident", incident)
    }
    assert "It now hits everyone." in webhook.taken[1]["text"]
    assert "since 19:30 IST" in webhook.taken[0]["text"]
    for message, people in zip(webhook.taken, ("57", "900", "900", "900"), strict=True):
        assert f"{people} visitors" in message["text"]


@pytest.mark.parametrize(
    ("how", "kind"), [("recovered", "success"), ("lasting", "warning"), ("no-traffic", "warning")]
)
def test_only_a_recovery_is_called_resolved(team, webhook, services, how, kind):
    team = team(webhook.url.replace("http", "json"), URLS["slack"], URLS["pagerduty"])
    incident = team.opens()
    team.waits()
    team.ends(incident, how)
    team.waits()
    assert webhook.taken[-1]["type"] == kind
    pager = services["pagerduty"]
    for text in (
        webhook.taken[-1]["title"],
        services["slack"].shown[-1],
        pager.taken[-1]["payload"]["summary"],
    ):
        assert ("resolved" in text.lower()) == (how == "recovered")
    assert pager.story == ["alert", "close"]


def test_a_refused_address_is_tried_once_and_the_others_get_one_mail(team, mail):
    mail.refusals = {"typo@example.com": "550 no such user", "full@example.com": "452 try again later"}
    addresses = "ada@example.com", "full@example.com", "typo@example.com"
    team = team(mail.url(*addresses, options="&cc=lead@example.com"))
    team.opens()
    for _ in range(3):
        team.waits(2 * MINUTE_MS)
        team.restarts()
    del mail.refusals["full@example.com"]
    team.waits()
    assert {address: len(letters) for address, letters in mail.inboxes.items()} == dict.fromkeys(
        ["ada@example.com", "lead@example.com", "full@example.com"], 1
    )
    assert (mail.attempts["typo@example.com"], mail.attempts["full@example.com"]) == (1, 4)


@pytest.mark.parametrize(("status", "attempts"), [(404, 2), (503, 4)])
def test_each_recipient_of_an_apprise_url_gets_one_message(team, webhook, status, attempts):
    webhook.status = lambda body: 200 if body["channel"] == "good" else status
    team = team(f"mmost://127.0.0.1:{webhook.server_port}/token?channels=good,typo")
    team.opens()
    for _ in range(3):
        team.waits(2 * MINUTE_MS)
    assert (len(webhook.taken), webhook.attempts) == (1, attempts)


def test_a_burst_is_a_few_messages_but_an_alert_each(team, webhook, services):
    team = team(webhook.url, URLS["pagerduty"])
    incidents = []
    for _ in range(27):
        incidents.append(team.opens())
        team.waits(95_000 // 27)
    team.waits()
    told = [each["id"] for message in webhook.taken for each in message.get("grouped", [message])]
    assert (len(webhook.taken), sorted(told)) == (5, sorted(incidents))
    assert f"new incidents in `{team.app}`" in webhook.taken[3]["text"]
    for incident in incidents:
        team.ends(incident, "recovered" if incident != incidents[5] else "lasting")
    team.waits()
    assert [len(message["grouped"]) for message in webhook.taken[5:]] == [27]
    assert services["pagerduty"].story == ["alert"] * 27 + ["close"] * 27


def test_an_app_can_have_its_own_destinations(team, webhook, app):
    with running_webhook() as own_webhook:
        team = team(webhook.url, apps={app: {"notify": [own_webhook.url]}, "silent": {"notify": []}})
        for name in (app, "silent", "other"):
            team.opens(app=name)
        team.waits()
    assert [[message["app"] for message in hook.taken] for hook in (own_webhook, webhook)] == [
        [app],
        ["other"],
    ]


def test_messages_wait_for_a_webhook_that_is_down_and_keep_their_order(team, webhook):
    webhook.status, team = 503, team(webhook.url)
    incident = team.opens()
    team.waits()
    team.ends(incident)
    team.waits()
    assert team.notifier.outboxes[0].pending == 2
    webhook.status = 200
    team.restarts()
    team.waits()
    assert [message["status"] for message in webhook.taken] == ["open", "resolved"]


def test_a_message_is_given_up_a_day_after_the_end(team, webhook):
    webhook.status, team = 503, team(webhook.url)
    incident = team.opens()
    team.waits()
    team.ends(incident)
    team.waits()
    webhook.status = 200
    team.waits(DAY_MS)
    assert webhook.taken == []
    assert [delivery.outcome for delivery in read_deliveries(team.store, [incident])] == ["dropped"] * 2


def test_a_service_that_asks_for_a_pause_gets_it(team, webhook):
    webhook.status, webhook.headers, team = 429, {"retry-after": "300"}, team(webhook.url)
    team.opens()
    team.waits()
    webhook.status = 200
    team.waits(299_000)
    assert webhook.attempts == 1
    team.waits(2000)
    assert len(webhook.taken) == 1


def test_a_message_that_always_fails_holds_up_no_other(team, webhook):
    team = team(webhook.url)
    stuck = team.opens()
    webhook.status = lambda body: 500 if body["id"] == stuck else 200
    team.waits()
    other = team.opens()
    team.waits()
    assert [message["id"] for message in webhook.taken] == [other]


@pytest.mark.parametrize("status", [503, 404])
def test_a_failing_webhook_shows_in_the_status_on_the_page_and_in_the_metrics(team, webhook, status):
    webhook.status, team = status, team(webhook.url)
    incident = team.opens()
    team.waits()

    def seen():
        team.notifier.step()
        add_notifications(gauges := Gauges(), team.notifier)
        return (
            client.get("/api/status").json()["problems"],
            client.get("/").text,
            gauges.exposition().decode(),
        )

    gauge = 'rumline_notifications_failing{destination="notify URL 1 (webhook)"}'
    with (
        serving_admin(team.context) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        [problem], page, metrics = seen()
        assert problem["kind"] == "notifications"
        for text in (problem["message"], page):
            assert (f"notify URL 1 (webhook) answered with status {status}" in text, SECRET in text) == (
                True,
                False,
            )
        assert f"{gauge} 1.0" in metrics
        webhook.status = 200
        team.ends(incident)
        team.waits()
        problems, page, metrics = seen()
        assert (problems, "notify URL 1" in page, f"{gauge} 0.0" in metrics) == ([], False, True)


def test_a_new_destination_is_told_what_is_open_and_no_history(team, webhook):
    team = team(webhook.url)
    team.ends(team.opens())
    team.spreads(incident := team.opens())
    team.waits()
    [message] = webhook.taken
    assert (message["id"], message["event"], message["where"]) == (incident, "opened", {})


def test_what_the_last_release_sent_is_not_sent_again(team, webhook, mail):
    urls = webhook.url, mail.url("ada@example.com", "bob@example.com")
    team = team(*urls)
    still_open, over, unclosed = team.opens(), team.opens(), team.opens()
    team.ends(over)
    team.ends(unclosed)
    sent = [(still_open, "open"), (over, "open"), (over, "resolved"), (unclosed, "open")]
    team.store.insert(
        "notifications",
        {"incident": "String", "status": "LowCardinality(String)", "destination": "String"},
        [(*row, hashlib.sha256(url.encode()).hexdigest()[:16]) for row in sent for url in urls],
    )
    team.waits()
    assert [(message["id"], message["status"]) for message in webhook.taken] == [(unclosed, "resolved")]
    assert [len(letters) for letters in mail.inboxes.values()] == [1, 1]


def test_a_muted_incident_that_ends_is_never_told(team, services):
    team = team(URLS["pagerduty"])
    team.mutes(HOUR_MS)
    incident = team.opens()
    team.restarts()
    team.waits()
    team.ends(incident)
    team.waits()
    team.waits(HOUR_MS)
    assert services["pagerduty"].taken == []


def test_what_is_still_open_is_told_when_its_mute_expires(team, webhook):
    team = team(webhook.url)
    team.mutes(HOUR_MS)
    team.spreads(team.opens())
    team.waits(HOUR_MS - 1)
    assert webhook.taken == []
    team.waits(1)
    assert events(webhook) == ["opened"]


def test_an_alert_that_is_muted_gets_no_update_but_its_close(team, services):
    team = team(URLS["pagerduty"])
    incident = team.opens()
    team.waits()
    team.mutes(HOUR_MS, incident=incident)
    for change in (team.spreads, team.ends):
        change(incident)
        team.waits()
    team.opens()
    team.waits()
    assert services["pagerduty"].story == ["alert", "close", "alert"]


def test_an_incident_that_spreads_beyond_a_muted_audience_is_told(team, webhook):
    team = team(webhook.url)
    team.mutes(HOUR_MS, filters={"country": ["BR", "AR"]})
    incident, elsewhere = team.opens(), team.opens(app="other")
    team.waits()
    team.spreads(incident)
    team.waits()
    assert [message["id"] for message in webhook.taken] == [elsewhere, incident]


def test_of_two_aggregators_one_sends_and_the_other_takes_over(team, webhook):
    team, on_duty = team(webhook.url), [0]
    notifiers = [Notifier(team.context, lambda place=place: on_duty == [place]) for place in (0, 1)]
    incident = team.opens()
    for place, change in ((1, team.spreads), (0, team.ends), (1, lambda _: None)):
        for team.notifier in notifiers * 2:
            team.waits()
        on_duty[0] = place
        change(incident)
    assert events(webhook) == ["opened", "spread", "ended"]


def test_a_webhook_that_hangs_or_fails_holds_up_nothing(team, webhook):
    with running_webhook() as hanging:
        hanging.answering.clear()
        webhook.status, team = 500, team(hanging.url, webhook.url)
        incident = team.opens()
        with Notifier(team.context, lambda: True).running(0.1):
            eventually(lambda: hanging.attempts and webhook.attempts, "the first attempts")
            webhook.status = 200
            eventually(lambda: webhook.taken, "a retry")
            assert hanging.taken == []
            hanging.answering.set()
    assert [message["id"] for message in webhook.taken] == [incident]
