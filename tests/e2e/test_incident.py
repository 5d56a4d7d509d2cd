"""Chromium, /rumline-auto.js, `rumline serve` and a webhook: one request is slowed for one tag."""

import json
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import numpy as np

from rumline_core.clock import MINUTE_MS, SECOND_MS
from testkit.command import eventually
from testkit.service import running_service
from testkit.snippet.site import Reply, Server
from testkit.webhook import SECRET, running_webhook

AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
USUAL_MS = 800  # so generous that a busy machine is no incident
SLOW_S = 5
VISITS = 9

PAGE = """<!doctype html>
<script src="{collector}/rumline-auto.js" data-app="shop"
    data-tags="plan={plan}" data-endpoint="/beacon"></script>
<h1>Cart</h1>
<script>
async function openCart() {{
    const t = rumline.start("cart");
    const urls = ["/api/user", "/api/cart/4711?plan={plan}"];
    await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
    t.stage("request");
    document.querySelector("h1").textContent = "3 items";
    t.stage("dom");
    t.end();
}}
</script>"""


class Shop:
    """It passes beacons on, and can date them back: an incident takes minutes, which a test need not wait."""

    def __init__(self):
        self.service, self.slow, self.age_ms, self.carts = None, False, 0, 0

    def respond(self, request, body):
        url = urlsplit(request.path)
        if url.path == "/beacon":
            beacon = json.loads(body)
            events = [
                event | {"age": event.get("age", 0) + self.age_ms} for event in beacon.get("events", [])
            ]
            sent = self.service.http.post(
                f"{self.service.url}/beacon", json=beacon | {"events": events}, headers={"user-agent": AGENT}
            )
            self.carts += sum(event["name"] == "cart" for event in events)
            return Reply(status=sent.status_code)
        if url.path.startswith("/api/"):
            return Reply("{}", delay_s=SLOW_S * (self.slow and url.query == "plan=pro"))
        return Reply(PAGE.format(collector=self.service.url, plan=url.query))


def send_history(service):
    rng = np.random.default_rng(0)
    for number, age_ms in enumerate(np.linspace(45 * MINUTE_MS, 6 * MINUTE_MS, 120)):
        request_ms = round(USUAL_MS * rng.lognormal(0, 0.1))
        event = {
            "name": "cart",
            "total": request_ms + 20,
            "stages": {"request": request_ms},
            "age": round(age_ms),
        }
        labels = {"visit": f"v{number}", "tags": {"plan": ("free", "pro")[number % 2]}}
        assert service.send(event, app="shop", headers={"user-agent": AGENT}, **labels).is_success


def test_one_message_names_tag_stage_and_request_and_one_says_that_it_is_over(chromium, tmp_path):
    shop = Shop()
    with running_webhook() as webhook, closing(Server(shop.respond)) as site:
        config = f'refresh = 1\nnotify = ["{webhook.url}"]\n'

        def visit(plan):
            """Each in a context of its own, so that slow requests do not queue for connections."""
            expected = shop.carts + VISITS
            with ExitStack() as stack:
                for _ in range(VISITS):
                    page = stack.enter_context(chromium.new_context()).new_page()
                    page.goto(f"{site.url}/?{plan}")
                    page.evaluate("void openCart()")
                eventually(lambda: shop.carts >= expected, "the beacons", timeout_s=90)

        def has_searched_since(service, time_s):
            return (service.metric("rumline_watch_last_run_timestamp_seconds") or 0) > time_s

        with running_service(tmp_path, config=config) as shop.service:
            send_history(shop.service)
            shop.slow, shop.age_ms = True, 150 * SECOND_MS
            visit("free")
            visit("pro")
            [opened] = eventually(lambda: webhook.taken, "the first message", timeout_s=120)
            target = f"{site.url.removeprefix('http://')}/api/cart/:id"
            assert (opened["status"], opened["where"], opened["stage"]) == (
                "open",
                {"tag.plan": "pro"},
                "request",
            )
            assert opened["target"] == {"type": "request", "target": target}
            assert all(f"`{text}`" in opened["text"] for text in ("plan=pro", "request", target))
            assert opened["url"] == f"{shop.service.admin_url}/?app=shop&incident={opened['id']}"

        with running_service(tmp_path, config=config) as shop.service:
            started_s = time.time()
            eventually(lambda: has_searched_since(shop.service, started_s), "a search after the restart")
            assert shop.service.metric("rumline_open_incidents", app="shop") == 1
            assert len(webhook.taken) == 1
            shop.slow, shop.age_ms = False, 0
            visit("pro")
            eventually(lambda: len(webhook.taken) > 1, "the second message")
            [incident] = shop.service.api("incidents", app="shop")["incidents"]
            assert (incident["status"], incident["resolution"]) == ("resolved", "recovered")
            assert SECRET not in shop.service.log.read_text() + json.dumps(shop.service.api("status"))
    assert [(message["id"], message["status"]) for message in webhook.taken] == [
        (incident["id"], "open"),
        (incident["id"], "resolved"),
    ]
