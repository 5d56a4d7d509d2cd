"""An app that we did not write, from browser to APDEX. `benchmarks/routes/real_apps.py` has three more."""

import pytest

from testkit.apps.docsify import docsify
from testkit.apps.visit import CONFIG, measure
from testkit.service import running_service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("rumline"), config=CONFIG) as running:
        yield running


def test_the_median_is_the_time_to_the_content_and_apdex_is_in_the_metrics(service, chromium, tmp_path):
    with docsify(tmp_path, ["tides", "winds", "stars"]) as app:
        files = ["rumline.js", "rumline-spa.js"]
        figures = measure(chromium, service, app, "docs", files, lambda path: 0.4 * path.endswith(".md"))
    assert min(figures.truths_ms) > 400
    assert figures.right, figures
    assert 0 < figures.apdex <= 1


def test_the_request_that_the_proxy_delays_is_the_first_target(service, chromium, tmp_path):
    with docsify(tmp_path, ["tides"]) as app:
        figures = measure(
            chromium,
            service,
            app,
            "culprit",
            ["rumline-auto.js"],
            lambda path: 0.9 if app.needed_path in path else 0.05,
        )
    first = figures.targets[0]
    assert (first["type"], first["target"].endswith(app.needed_path)) == ("request", True), figures.targets
    assert first["mean_ms"] >= 897
