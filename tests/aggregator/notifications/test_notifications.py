"""Messages, destinations and the setting that names them."""

import json
import logging
import re
import socket
import sys
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from rumline.main import main
from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Target
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import write_incident
from rumline_aggregator.incidents.watcher import Watcher
from rumline_aggregator.notifications.destinations import Destination
from rumline_aggregator.notifications.messages import incident_message
from rumline_core.clock import now_ms, parse_time_ms
from rumline_core.settings import Settings
from testkit.command import eventually
from testkit.store import open_store
from testkit.webhook import SECRET, running_webhook

ADMIN_URL = "https://rum.example.com"
SINCE_MS = parse_time_ms("2026-03-01T14:05:20Z", "since")
CART = Target("request", "api.example.com/cart/:id")
FINDING = Finding(
    "time", {"country": "BR", "os": "ios"}, "request", CART, 2, 1.6, 2.5, 412, 57, 300, 900, None, SINCE_MS
)
INCIDENT = Incident("a1", "shop", (FINDING,), 0, SINCE_MS, SINCE_MS, SINCE_MS)


@pytest.fixture
def webhook():
    with running_webhook() as webhook:
        yield webhook


@pytest.fixture
def notify_test(tmp_path, monkeypatch, capsys):
    def command(*urls, arguments=()):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "rumline.toml").write_text(f"notify = {json.dumps(urls)}")
        monkeypatch.setattr(sys, "argv", ["rumline", "notify", "test", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return command


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        (
            {},
            "On iOS in Brazil, pages are 3.0 times as slow since 14:05 UTC. "
            "The time is in request, mostly api.example.com/cart/:id.",
        ),
        (
            {"where": {}, "change": 0.4, "stage": None, "target": None, "since_ms": None, "release": "2.1"},
            "Pages are 40% slower. Release 2.1 came with it.",
        ),
        (
            {"measure": "errors", "where": {"tag.plan": "pro", "country": "US", "name": "/pay"}}
            | {"base": 0.01, "head": 0.2, "stage": None, "target": None},
            "At /pay in the United States with plan=pro, errors and timeouts are up from 1.0% to 20.0% "
            "since 14:05 UTC.",
        ),
        (
            {"measure": "CLS", "where": {"device": "mobile", "browser": "safari"}, "base": 0.02, "head": 0.57}
            | {"stage": None, "target": Target("element", "#ad"), "since_ms": None},
            "In Safari on phones, CLS is up from 0.02 to 0.57. Most of it is #ad.",
        ),
    ],
)
def test_sentences(changes, text):
    assert replace(FINDING, **changes).text == text


@pytest.mark.parametrize(
    "text",
    [
        "<!channel> <@U123> <https://evil.example|here> &lt;!here&gt;",
        "@channel @all @everyone",
        "`[pay here](https://evil.example) ![](https://evil.example/x.png)`",
        "\n\n# Outage\nwww.evil.example mailto:a@evil.example",
    ],
)
def test_users_text_neither_pings_nor_links(text):
    finding = replace(
        FINDING, where={"name": text, "tag.x": text}, stage=text, target=Target("script", text), release=text
    )
    message = incident_message(replace(INCIDENT, app=text, findings=(finding,)), ADMIN_URL)
    link = message.document["url"]
    slack = message.document["blocks"][0]["text"]
    assert slack["verbatim"]
    for sent in (
        message.document["text"],
        slack["text"].replace(f"<{link}|Open>", ""),
        message.plain,
        message.title,
    ):
        assert not re.search(r"[<>&]|@\w|\]\(|://", sent.replace(link, ""))
    assert "evil.example" not in message.plain.replace(link, "")
    [paragraph] = [token for token in MarkdownIt().parse(message.document["text"]) if token.children]
    assert {token.type for token in paragraph.children} == {"text", "code_inline"}
    assert sum(token.type == "code_inline" for token in paragraph.children) == 6
    assert message.document["where"]["name"] == text


def test_other_schemes_go_to_apprise(webhook):
    Destination(webhook.url.replace("http", "json"), 1).send(incident_message(INCIDENT, ADMIN_URL))
    [taken] = webhook.taken
    assert (taken["title"], taken["type"]) == ("Rumline: incident in shop", "failure")
    assert taken["message"].endswith(f"{ADMIN_URL}/?app=shop&incident=a1")


def test_the_command_tries_each_url_and_shows_none(webhook, notify_test, caplog):
    caplog.set_level(logging.DEBUG)
    assert notify_test(webhook.url) == (0, "Sent to notify URL 1 (http)\n")
    assert "test message" in webhook.taken[0]["text"]
    webhook.status = 404
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refusing = f"http://user:{SECRET}@127.0.0.1:{closed.getsockname()[1]}/{SECRET}"
        code, output = notify_test(webhook.url, refusing, webhook.url.replace("http", "json"))
    assert code == 4
    assert re.search(
        r"URL 1 .* status 404\n.*cannot reach .*URL 2.*refused\n.*could not deliver to .*URL 3", output
    )
    assert SECRET not in output + caplog.text


@pytest.mark.parametrize(
    ("urls", "said"),
    [
        ((), "there is nowhere to send to"),
        ((f"hooks.example.com/{SECRET}",), "expected a webhook"),
        ((f"https://:x/{SECRET}",), "expected a webhook"),
        ((f"slakc://{SECRET}",), "Apprise does not know the scheme or the form of notify URL 1 (slakc)"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(notify_test, urls, said):
    code, output = notify_test(*urls)
    assert (code, said in output, SECRET in output) == (2, True, False)


def test_a_url_may_hold_commas():
    urls = ["mailtos://example.com?to=a@example.com,b@example.com", "https://example.com/hook"]
    assert [url.get_secret_value() for url in Settings(notify=", ".join(urls)).notify] == urls


def test_a_webhook_that_hangs_or_fails_holds_up_nothing(tmp_path, webhook):
    with open_store(tmp_path) as store, running_webhook() as hanging:
        hanging.answering.clear()
        webhook.status = 500
        watcher = Watcher(Context(Settings(notify=[hanging.url, webhook.url], refresh=0.1), store))
        keys = tuple(outbox.destination.key for outbox in watcher.outboxes)
        write_incident(store, replace(INCIDENT, started_ms=now_ms(), destinations=keys))
        with watcher.running():
            eventually(lambda: hanging.attempts and webhook.attempts, "the first attempts")
            webhook.status, searched_ms = 200, watcher.searched_ms
            eventually(lambda: webhook.taken and watcher.searched_ms != searched_ms, "a retry, and a search")
            assert hanging.taken == []
            hanging.answering.set()
        assert [own["id"] for own in webhook.taken] == ["a1"]
