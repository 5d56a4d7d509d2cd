"""Each service gets its own form, from the URL that it hands out."""

import html
import json
import logging
import re
import socket
import sys
from dataclasses import replace
from datetime import UTC

import pytest
from aiosmtpd.smtp import AuthResult
from markdown_it import MarkdownIt

from rumline_aggregator.notifications.destinations import Destinations
from rumline_aggregator.notifications.handling import Handling
from rumline_aggregator.notifications.incident_topics import incident_topic
from rumline_aggregator.notifications.message import grouped
from rumline_aggregator.notifications.services.base import DeliveryError
from rumline_core.settings import Settings
from testkit.in_process import rumline  # noqa: F401
from testkit.on_call import ADMIN_URL, CART, FINDING, Target, opened
from testkit.services.mail import running_mail_server
from testkit.services.proxy import URLS, certificates
from testkit.services.rules import GENIE_KEY
from testkit.webhook import SECRET

PAGERS = ["pagerduty", "pagerduty-eu", "opsgenie", "jira", "victorops"]
CHATS = [name for name in URLS if name not in PAGERS]
LINK = f"{ADMIN_URL}/?app=shop&incident=a1"
HOSTILE = [
    "<!channel> <@U123> <https://evil.example|here> &lt;!here&gt; <users/all> <at>Ada</at>",
    "@channel @all @everyone ~town-square #general :fire: {{DATE(2026-01-01T00:00:00Z)}}",
    "`[pay here](https://evil.example) ![](https://evil.example/x.png)` *a* __b__ ||c|| \\",
    "\r\n\r\n# Outage\nBcc: a@evil.example\nwww.evil.example mailto:a@evil.example \u202e<img src=x>",
]


def message_of(finding=FINDING, app="shop", count=1):
    incident = opened("a1", app, finding.since_ms, *[finding] * count)
    return incident_topic(Handling(incident), ADMIN_URL, UTC).opening


def hostile_message(text):
    finding = replace(
        FINDING, where={"name": text, "tag.x": text}, stage=text, target=Target("script", text), release=text
    )
    return message_of(finding, text)


def send(url, message):
    for destination in Destinations(Settings(notify=[url])):
        destination.send(message)


@pytest.fixture
def notify_test(rumline, tmp_path, monkeypatch):  # noqa: F811
    def command(*urls, arguments=(), more=""):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "rumline.toml").write_text(f"notify = {json.dumps(urls)}\n{more}")
        finished = rumline("notify", "test", *arguments)
        return finished.code, finished.out + finished.err

    return command


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_service_shows_the_incident_and_links_to_it(services, name):
    send(URLS[name], message_of())
    [shown] = services[name].shown
    for words in ("Incident in", "On iOS in Brazil", "57 visitors", CART):
        assert words in shown.replace("\u200b", "")
    assert LINK in json.dumps(services[name].taken)


@pytest.mark.slow
@pytest.mark.parametrize("name", URLS)
def test_the_longest_messages_are_within_every_limit(services, name):
    text = "𝔸" * 200
    long = replace(FINDING, where={"name": text, "tag.x": text}, target=Target("script", text), release=text)
    send(URLS[name], message := message_of(long, text[:64], count=8))
    send(URLS[name], grouped([message] * 40, ADMIN_URL))
    assert len(services[name].taken) == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", URLS)
def test_visitors_text_stays_text_in_every_service(services, name):
    for text in HOSTILE:
        message = hostile_message(text)
        send(URLS[name], message)
        for sent in strings(services[name].taken[-1]):
            link = re.escape(message.url)
            sent = re.sub(rf"<{link}\|[\w ]+>|\[[\w ]+\]\({link}\)|{link}|^http://adaptivecards.*", "", sent)
            assert not re.search(r"[<>&\r\u202e]|@\w|\]\(|://|\{\{|^#", sent, re.MULTILINE)
            outside_code = re.sub(r"`[^`\n]+`", "", sent)
            assert not re.search(r"evil\.example|[`*~|\\]|\b_|#\w|:fire:|mailto:a", outside_code)
    assert len(services[name].taken) == len(HOSTILE)


def strings(document):
    if isinstance(document, dict | list):
        for value in document.values() if isinstance(document, dict) else document:
            yield from strings(value)
    elif isinstance(document, str):
        yield document


def test_chat_services_are_told_to_find_no_links_or_mentions(services):
    for name in ("slack", "discord", "teams"):
        send(URLS[name], message_of())
    assert all(block["text"]["verbatim"] for block in services["slack"].taken[0]["blocks"])
    assert services["discord"].taken[0]["allowed_mentions"] == {"parse": []}
    body = services["teams"].taken[0]["attachments"][0]["content"]["body"]
    assert {block["type"] for block in body} == {"RichTextBlock"}


@pytest.mark.parametrize("text", HOSTILE)
def test_visitors_text_stays_text_for_a_webhook_and_for_apprise(webhook, text):
    message = hostile_message(text)
    send(webhook.url, message)
    send(webhook.url.replace("http", "json"), message)
    posted, through_apprise = webhook.taken
    [paragraph] = [token for token in MarkdownIt().parse(posted["text"]) if token.children]
    assert {token.type for token in paragraph.children} <= {"text", "code_inline", "softbreak"}
    assert sum(token.type == "code_inline" for token in paragraph.children) == 6
    assert (posted["app"], posted["type"], posted["where"]["name"]) == (text, "incident", text)
    plain = f"{through_apprise['title']} {through_apprise['message']}".replace(message.url, "")
    assert not re.search(r"[<>&]|@\w|\]\(|://|evil\.example", plain)


def test_visitors_text_stays_text_in_mail(mail):
    for text in [*HOSTILE, "=?utf-8?q?=3Cb=3E=0D=0ABcc=3A?="]:
        send(mail.url("ada@example.com"), message := hostile_message(text))
        letter = mail.inboxes["ada@example.com"][-1]
        page = letter.get_body(["html"]).get_content()
        assert set(re.findall(r"<(\w+)", page)) == {"html", "head", "meta", "body", "div", "h1", "p", "a"}
        assert list(map(html.unescape, re.findall(r'href="(.*?)"', page))) == [message.url]
        assert ("Bcc" in letter, letter.defects) == (False, [])
        plain = f"{letter['Subject']} {letter.get_body(['plain']).get_content()}".replace(message.url, "")
        assert not re.search(r"[<>]|://|evil\.example", plain)
    assert list(mail.inboxes) == ["ada@example.com"]


def test_mail_goes_over_tls_with_a_password(services):
    def check(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"rum", b"right"), handled=False)

    options = {"tls_context": certificates()[1], "require_starttls": True, "auth_required": True}
    with running_mail_server(authenticator=check, **options) as mail:
        url = mail.url("ada@example.com", options="&user=rum&pass=").replace("mailto", "mailtos")
        send(f"{url}right", message_of())
        with pytest.raises(DeliveryError, match="refused the user or the password") as refusal:
            send(f"{url}wrong", message_of())
    assert (len(mail.inboxes["ada@example.com"]), refusal.value.permanent) == (1, True)


def test_what_is_no_mail_address_is_reported_and_the_others_get_the_mail(mail, notify_test):
    code, output = notify_test(mail.url("ada@example.com", "bob.example.com"))
    assert (code, list(mail.inboxes)) == (4, ["ada@example.com"])
    assert "recipient 2) is not a mail address" in output


def test_other_schemes_go_to_apprise(webhook):
    send(webhook.url.replace("http", "json"), message_of())
    [taken] = webhook.taken
    assert (taken["title"], taken["type"]) == ("Rumline: incident in shop", "failure")
    assert taken["message"].endswith(LINK)


def test_a_prefix_names_the_service_behind_another_address(webhook):
    send(f"discord+{webhook.url}", message_of())
    assert list(webhook.taken[0]) == ["embeds", "allowed_mentions"]


def test_the_options_of_a_pagers_url_are_kept(services):
    send(f"{URLS['pagerduty']}/web-1/checkout?severity=error&group=eu&+team=web", message_of())
    send(f"opsgenie://{GENIE_KEY}/#web/@ada?priority=1&tags=rum,web", message_of())
    send(f"https://alert.victorops.com/integrations/generic/20131114/alert/{GENIE_KEY}/web", message_of())
    payload, alert = services["pagerduty"].taken[0]["payload"], services["opsgenie"].taken[0]
    assert [payload[name] for name in ("source", "component", "severity", "group")] == [
        *("web-1", "checkout", "error", "eu")
    ]
    assert payload["custom_details"]["team"] == "web"
    assert (alert["priority"], alert["tags"], len(alert["responders"])) == ("P1", ["rum", "web"], 2)
    assert services["victorops"].story == ["alert"]


def test_the_command_reaches_every_service_and_leaves_no_alert_open(services, notify_test):
    code, output = notify_test(*URLS.values())
    assert (code, output.count("Sent to notify URL")) == (0, len(URLS))
    assert all(services[name].story == ["alert", "close"] for name in PAGERS)
    assert all("test message" in "".join(services[name].shown) for name in CHATS)


def test_the_command_tries_each_url_and_shows_none(webhook, notify_test, caplog):
    caplog.set_level(logging.DEBUG)
    assert notify_test(webhook.url) == (0, "Sent to notify URL 1 (webhook)\n")
    assert "test message" in webhook.taken[0]["text"]
    webhook.status = 404
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refusing = f"http://user:{SECRET}@127.0.0.1:{closed.getsockname()[1]}/{SECRET}"
        code, output = notify_test(webhook.url, refusing, webhook.url.replace("http", "json"))
    assert code == 4
    assert re.search(
        r"URL 1 .* status 404\n.*URL 2 .*cannot be reached.*refused\n.*URL 3 .* status 404", output
    )
    assert SECRET not in output + caplog.text


def test_the_command_can_try_one_apps_destinations(webhook, notify_test):
    more = f'[apps.shop]\nnotify = ["{webhook.url}2"]'
    assert notify_test(webhook.url, more=more)[1].count("Sent") == 2
    assert notify_test(webhook.url, more=more, arguments=["--app", "shop"]) == (
        0,
        "Sent to apps.shop.notify URL 1 (webhook)\n",
    )
    code, said = notify_test(webhook.url, more=more, arguments=["--app", "shpo"])
    assert (code, "the settings name no app 'shpo'" in said) == (2, True)


@pytest.mark.parametrize(
    ("urls", "more", "said"),
    [
        ((), "", "there is nowhere to send to"),
        ((f"hooks.example.com/{SECRET}",), "", "expected a webhook"),
        ((f"https://:x/{SECRET}",), "", "expected a webhook"),
        ((f"teams+https://:x/{SECRET}",), "", "expected a webhook"),
        ((), f'[apps.shop]\nnotify = ["example.com/{SECRET}"]', "apps.shop.notify in"),
        ((f"slakc://{SECRET}",), "", "Apprise does not know the scheme or the form of notify URL 1 (slakc)"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(notify_test, urls, more, said):
    code, output = notify_test(*urls, more=more)
    assert (code, said in output, SECRET in output) == (2, True, False)


def test_a_url_may_hold_commas():
    urls = ["mailtos://example.com?to=a@example.com,b@example.com", "https://example.com/hook"]
    assert [url.get_secret_value() for url in Settings(notify=", ".join(urls)).notify] == urls


THROUGH_APPRISE = "mmosts://chat.example.com/token"


@pytest.mark.parametrize("no_proxy", ["[::1]", "localhost,::1,[::1]:80,10.0.0.0/8,*.local"])
def test_any_list_of_hosts_without_a_proxy_is_understood(services, notify_test, monkeypatch, no_proxy):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, no_proxy)
    assert notify_test(URLS["slack"], THROUGH_APPRISE)[0] == 0
    assert len(services["slack"].taken) == len(services["mattermost"].taken) == 1


@pytest.mark.parametrize(
    ("scheme", "cure"), [("socks5", "pip install socksio"), ("socks", "socks5://host:port")]
)
def test_a_socks_proxy_gets_a_message_with_the_cure(services, notify_test, monkeypatch, scheme, cure):
    monkeypatch.setitem(sys.modules, "socksio", None)
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.delenv(name)
    for name in ("ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"{scheme}://user:{SECRET}@127.0.0.1:{services.server_port}")
    code, output = notify_test(URLS["slack"], THROUGH_APPRISE)
    assert (code, cure in output, "pip install pysocks" in output, SECRET in output) == (4, True, True, False)


def test_an_unknown_certificate_authority_gets_a_message_with_the_cure(services, notify_test, monkeypatch):
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert notify_test(URLS["slack"])[0] == 0  # as the system's own would be
    monkeypatch.delenv("SSL_CERT_FILE")
    code, output = notify_test(URLS["slack"], THROUGH_APPRISE)
    assert (code, output.count("set SSL_CERT_FILE and REQUESTS_CA_BUNDLE")) == (4, 2)
