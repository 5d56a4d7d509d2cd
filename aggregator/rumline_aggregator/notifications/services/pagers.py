"""Pagers. Each keeps one alert under a key, which later messages update, acknowledge and close.

Apprise reads their URLs. It cannot send to them, since it has no key that lasts from one message to the next.
"""

from collections.abc import Mapping
from typing import Any

from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.quoting import as_plain, joined, shortened
from rumline_aggregator.notifications.services.transport import post_json

UrlFields = Mapping[str, Any]  # as Apprise's parse_url gives them

_SOURCE = "Rumline"
_PAGERDUTY_ACTIONS = {"acknowledge": "acknowledge", "close": "resolve"}
_SPLUNK_TYPES = {"acknowledge": "ACKNOWLEDGEMENT", "close": "RECOVERY"}
_OPSGENIE_ACTIONS = {"update": "notes", "acknowledge": "acknowledge", "close": "close"}


def _alert_key(message: Message) -> str:
    return f"rumline-{message.topic}"


def _description(message: Message, max_bytes: int) -> str:
    return f"{joined([message.summary(as_plain), *message.lines(as_plain)], max_bytes)}\n{message.url}"


def send_to_pagerduty(plugin: Any, given: UrlFields, message: Message) -> None:
    """Events API v2. A trigger with the key of an open alert is added to that alert, and pages nobody."""
    payload = {
        "summary": shortened(message.summary(as_plain), 1024),
        "severity": plugin.severity or ("critical" if message.type == "incident" else "warning"),
        "source": given["source"] or _SOURCE,
        "component": given["component"] or (message.app and as_plain(message.app)),
        "group": plugin.group,
        "class": plugin.class_id or message.type,
        "custom_details": {**plugin.details, "details": _description(message, 10_000)},
    }
    links = [
        {"href": message.url, "text": "Open in Rumline"},
        *([{"href": plugin.click}] if plugin.click else []),
    ]
    event = {
        "routing_key": plugin.integration_key,
        "dedup_key": _alert_key(message),
        "event_action": _PAGERDUTY_ACTIONS.get(message.step, "trigger"),
        "payload": {name: value for name, value in payload.items() if value},
        "client": _SOURCE,
        "client_url": message.url,
        "links": links,
    }
    host = "events.eu.pagerduty.com" if plugin.region_name == "eu" else "events.pagerduty.com"
    post_json(f"https://{host}/v2/enqueue", event, verify=plugin.verify_certificate)


def send_to_opsgenie(plugin: Any, given: UrlFields, message: Message) -> None:
    host = "api.eu.opsgenie.com" if plugin.region_name == "eu" else "api.opsgenie.com"
    _send_to_alert_api(f"https://{host}/v2/alerts", plugin, given, message)


def send_to_jira(plugin: Any, given: UrlFields, message: Message) -> None:
    """Jira Service Management has taken over Opsgenie's API."""
    _send_to_alert_api("https://api.atlassian.com/jsm/ops/integration/v2/alerts", plugin, given, message)


def _send_to_alert_api(url: str, plugin: Any, given: UrlFields, message: Message) -> None:
    request: dict[str, Any] = {"source": _SOURCE, "user": plugin.user}
    if action := _OPSGENIE_ACTIONS.get(message.step):
        url += f"/{_alert_key(message)}/{action}?identifierType=alias"
        request["note"] = _description(message, 10_000)
    else:
        request |= {
            "alias": _alert_key(message),
            "message": shortened(message.summary(as_plain), 130),
            "description": _description(message, 10_000),
            "priority": f"P{plugin.priority if message.type == 'incident' else max(4, plugin.priority)}",
            "responders": plugin.targets,
            "tags": given.get("tags"),
            "entity": plugin.entity,
            "details": {**plugin.details, "url": message.url},
        }
    document = {name: value for name, value in request.items() if value}
    post_json(url, document, {"authorization": f"GenieKey {plugin.apikey}"}, plugin.verify_certificate)


def send_to_splunk(plugin: Any, _given: UrlFields, message: Message) -> None:
    """The REST endpoint of Splunk On-Call, which was VictorOps."""
    severity = "CRITICAL" if message.type == "incident" else "WARNING"
    alert = {
        "entity_id": _alert_key(message),
        "message_type": _SPLUNK_TYPES.get(message.step, severity),
        "entity_display_name": shortened(message.summary(as_plain), 250),
        "state_message": _description(message, 10_000),
        "monitoring_tool": _SOURCE,
    }
    url = f"https://alert.victorops.com/integrations/generic/20131114/alert/{plugin.apikey}/{plugin.routing_key}"
    post_json(url, alert, verify=plugin.verify_certificate)


# By the name of Apprise's class.
PAGERS = {
    "NotifyPagerDuty": ("PagerDuty", send_to_pagerduty),
    "NotifyOpsgenie": ("Opsgenie", send_to_opsgenie),
    "NotifyJira": ("Jira", send_to_jira),
    "NotifySplunk": ("Splunk On-Call", send_to_splunk),
}
