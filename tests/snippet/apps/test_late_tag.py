"""The tag arrives after docsify has painted its error."""

import json
import threading
from contextlib import closing

import pytest

from testkit.apps.docsify import docsify
from testkit.apps.proxy import Fault, faulty_proxy
from testkit.command import eventually
from testkit.snippet.site import STATIC, Reply, Server

pytestmark = pytest.mark.slow

IS_PAINTED = """() => new Promise((resolve) => new PerformanceObserver((list) => {
  if (list.getEntries().some((paint) => paint.element?.textContent.includes("500"))) resolve();
}).observe({ type: "largest-contentful-paint", buffered: true }))"""


def test_a_load_whose_first_paint_was_its_error_is_an_error(chromium, tmp_path):
    events, painted = [], threading.Event()

    def respond(request, body):
        if request.command == "GET":
            painted.wait(120)
            return Reply((STATIC / "rumline-auto.js").read_text())
        events.extend(json.loads(body).get("events", []))
        return Reply(status=204)

    def fault(request):
        return Fault(status=500 if request.path == "/README.md" else None)

    with docsify(tmp_path, ["tides"]) as app, closing(Server(respond)) as collector:
        tag = f'<script async src="{collector.url}/rumline-auto.js" data-app="docs"></script>'
        with faulty_proxy(app.url, tag, fault) as url, chromium.new_context() as context:
            page = context.new_page()
            page.goto(url, wait_until="commit")
            page.wait_for_function(IS_PAINTED, timeout=60_000)
            painted.set()
            eventually(lambda: events, "the load's beacon")
    assert [event["outcome"] for event in events] == ["error"]
