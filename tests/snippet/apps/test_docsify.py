"""An app that we did not write, from browser to APDEX. `benchmarks/routes/real_apps.py` has six more."""

from dataclasses import replace

import pytest

from testkit.apps.docsify import docsify
from testkit.apps.visit import CONFIG, apdex_in_metrics, tag_of, true_apdex, visit
from testkit.service import running_service

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("rumline"), config=CONFIG) as running:
        yield running


def test_the_one_tag_gives_each_wait_its_time_and_its_request_and_the_app_its_apdex(
    service, chromium, tmp_path
):
    with docsify(tmp_path, ["tides"]) as app:
        load, route_change, broken_route_change, *_ = app.waits
        results = visit(
            chromium, service, replace(app, waits=[load, route_change, broken_route_change]), "docs"
        )
    assert [result for result in results if not result.right] == []
    assert all(result.truth_ms > 1500 and result.names_culprit for result in results[:2]), results
    assert results[1].events[0]["attribution"][0]["type"] == "request"
    assert results[1].events[0]["attribution"][0]["ms"] >= 1497
    # A time that is right within 10% may still lie on the other side of a threshold.
    assert apdex_in_metrics(service, "docs") == pytest.approx(true_apdex(results), abs=0.17)


def test_the_core_with_the_add_on_times_a_route_change(service, chromium, tmp_path):
    tags = tag_of(service, "pair", ["rumline.js", "rumline-spa.js"], flags="")
    with docsify(tmp_path, ["tides"]) as app:
        _, route_change = visit(chromium, service, replace(app, waits=app.waits[:2]), "pair", tags)
    assert route_change.right, route_change
