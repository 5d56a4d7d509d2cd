"""Stand-ins for pagers and chat services. Each refuses what its service's docs say that it refuses.

A stand-in is called with a request, and gives the status of the answer.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

ROUTING_KEY = "0123456789abcdef0123456789abcdef"
GENIE_KEY = "11111111-2222-3333-4444-555555555555"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    size: int


@dataclass
class Alert:
    summary: str
    state: str = "open"
    updates: list = field(default_factory=list)


class Pager:
    def __init__(self):
        self.alerts = []
        self.events = []  # (what happened, the alert's key), of the requests that had an effect
        self.taken = []
        self._open = {}

    @property
    def story(self):
        return [what for what, _ in self.events]

    def _trigger(self, key, summary):
        if key in self._open:
            return self._update(key, summary)
        self._open[key or object()] = alert = Alert(summary)
        self.alerts.append(alert)
        return self.events.append(("alert", key))

    def _update(self, key, text):
        if key in self._open:
            self._open[key].updates.append(text)
            self.events.append(("update", key))

    def _acknowledge(self, key):
        if key in self._open:
            self._open[key].state = "acknowledged"
            self.events.append(("acknowledge", key))

    def _close(self, key):
        """All these services answer with success for a key that they do not know."""
        if key in self._open:
            self._open.pop(key).state = "closed"
            self.events.append(("close", key))


class PagerDuty(Pager):
    def __call__(self, request):
        event = request.body
        key, action, payload = event.get("dedup_key"), event.get("event_action"), event.get("payload", {})
        if request.path != "/v2/enqueue":
            return 404
        if event.get("routing_key") != ROUTING_KEY or len(key or "") > 255 or request.size > 512_000:
            return 400
        if action == "trigger":
            severities = ("critical", "error", "warning", "info")
            if not 0 < len(payload.get("summary", "")) <= 1024:
                return 400
            if not payload.get("source") or payload.get("severity") not in severities:
                return 400
            self._trigger(key, payload["summary"])
        elif key and action in ("acknowledge", "resolve"):
            (self._close if action == "resolve" else self._acknowledge)(key)
        else:
            return 400
        self.taken.append(event)
        return 202


class Opsgenie(Pager):
    def __init__(self, path="/v2/alerts"):
        super().__init__()
        self._path = path

    def __call__(self, request):
        address, body = urlsplit(request.path), request.body
        if request.headers.get("authorization") != f"GenieKey {GENIE_KEY}":
            return 401
        if address.path == self._path:
            limits = {"message": 130, "alias": 512, "description": 15_000, "source": 100, "entity": 512}
            if not body.get("message") or any(
                len(body.get(name, "")) > most for name, most in limits.items()
            ):
                return 422
            if body.get("priority", "P3") not in ("P1", "P2", "P3", "P4", "P5"):
                return 422
            self._trigger(body.get("alias"), body["message"])
        elif match := re.fullmatch(rf"{self._path}/([^/]+)/(notes|acknowledge|close)", address.path):
            # Unless it is told otherwise, it looks for an id of its own.
            key = match[1] if parse_qs(address.query).get("identifierType") == ["alias"] else None
            if match[2] != "notes":
                (self._close if match[2] == "close" else self._acknowledge)(key)
            elif 0 < len(body.get("note", "")) <= 25_000:
                self._update(key, body["note"])
            else:
                return 422
        else:
            return 404
        self.taken.append(body)
        return 202


class SplunkOnCall(Pager):
    def __call__(self, request):
        body = request.body
        if not re.fullmatch(r"/integrations/generic/20131114/alert/[\w-]+/[\w-]+", request.path):
            return 404
        match body.get("message_type"):
            case "CRITICAL" | "WARNING":
                self._trigger(body.get("entity_id"), body.get("entity_display_name"))
            case "ACKNOWLEDGEMENT":
                self._acknowledge(body.get("entity_id"))
            case "RECOVERY":
                self._close(body.get("entity_id"))
            case _:
                return 400
        self.taken.append(body)
        return 200


class Chat:
    def __init__(self):
        self.taken = []
        self.shown = []  # the text of each message, as the service would read it for display

    def _show(self, request, texts, status=200):
        self.taken.append(request.body)
        self.shown.append("\n".join(texts))
        return status


class Slack(Chat):
    def __call__(self, request):
        blocks = request.body.get("blocks", [])
        texts = [block["text"]["text"] for block in blocks] or [request.body.get("text", "")]
        if len(blocks) > 50 or not all(texts) or (blocks and max(map(len, texts)) > 3000):
            return 400
        return self._show(request, texts)


class Mattermost(Chat):
    def __call__(self, request):
        text, post_type = request.body.get("text", ""), request.body.get("type", "custom_")
        if not 0 < len(text) <= 16_383 or not post_type.startswith("custom_"):
            return 400
        return self._show(request, [text])


class Discord(Chat):
    def __call__(self, request):
        content, embeds = request.body.get("content", ""), request.body.get("embeds", [])
        texts = [embed.get(name, "") for embed in embeds for name in ("title", "description")]
        too_long = (
            _utf16_length(content) > 2000
            or any(_utf16_length(embed.get("title", "")) > 256 for embed in embeds)
            or any(_utf16_length(embed.get("description", "")) > 4096 for embed in embeds)
            or _utf16_length("".join(texts)) > 6000
        )
        if too_long or not (content or any(texts)):
            return 400
        return self._show(request, filter(None, [content, *texts]), 204)


class GoogleChat(Chat):
    def __call__(self, request):
        known = request.body.keys() <= {"text", "cardsV2", "thread"}
        if not known or not request.body.get("text") or request.size > 32_000:
            return 400
        return self._show(request, [request.body["text"]])


class Teams(Chat):
    """It accepts any JSON, and afterwards drops what is not an Adaptive Card."""

    def __call__(self, request):
        attachments = request.body.get("attachments", []) if request.body.get("type") == "message" else []
        cards = [
            attachment["content"]
            for attachment in attachments
            if attachment.get("contentType") == "application/vnd.microsoft.card.adaptive"
            and attachment["content"].get("type") == "AdaptiveCard"
            and attachment["content"].get("version", "9") <= "1.5"
        ]
        if not cards or request.size > 28_000:
            return 202
        runs = [run for card in cards for block in card["body"] for run in block.get("inlines", [block])]
        return self._show(request, [run["text"] for run in runs], 202)


def _utf16_length(text):
    return len(text.encode("utf-16-le")) // 2
