import http.client
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rumline_aggregator.exporter import ci_results as exporter
from rumline_aggregator.exporter.snapshot import SOURCES, Snapshot
from rumline_core.ci_results import MAX_BYTES, PATH, parse_result
from rumline_core.clock import DAY_MS
from rumline_core.settings.model import AppSettings
from rumline_core.store.ci_results import write_result
from tests.e2e.ci_results.results import RESULTS

GATE = RESULTS["gate"]
AWKWARD = '<img src=x onerror="alert(1)"> \' \\ {x:String} %s 名'


def exposition(server):
    assert exporter.add_ci_results in SOURCES
    snapshot = Snapshot(server.context, [exporter.add_ci_results])
    snapshot.refresh()
    return snapshot.exposition().decode()


def published(server, app):
    """Values by the name without its prefix, and the labels but for the app."""
    samples = [s for family in text_string_to_metric_families(exposition(server)) for s in family.samples]
    keyed = [
        (
            (s.name.removeprefix("rumline_ci_"), *(v for k, v in sorted(s.labels.items()) if k != "app")),
            s.value,
        )
        for s in samples
        if s.labels.get("app") == app
    ]
    assert len(dict(keyed)) == len(keyed)
    return dict(keyed)


def test_results_of_format_1_come_back_whole_and_keep_their_ids(server):
    for tool, result in RESULTS.items():
        assert server.push(result, app="format-1", added_by_a_later_version=1).status_code == 201
        (stored,) = server.listed(app="format-1", tool=tool)
        for field, value in result.items():
            if field == "figures":
                value = [{"low": None, "high": None} | figure for figure in value]
            assert stored[field] == value
    assert server.listed(app="format-1", tool="gate")[0]["id"] == "38fbc102e9dd58f5048d4216077985e0"


def test_pushing_again_changes_nothing_and_does_not_bring_an_old_verdict_back(server, app):
    first = server.push(GATE, app=app).json()
    server.push(GATE, app=app, verdict="pass")
    before = server.listed(app=app)
    again = server.push(dict(reversed(GATE.items())), app=app)
    assert (again.status_code, again.json()) == (200, {"id": first["id"], "new": False})
    assert server.listed(app=app) == before
    assert [result["verdict"] for result in before] == ["pass", "fail"]


def test_pushes_that_race_count_once_at_the_first_time_before_and_after_a_merge(server, app, monkeypatch):
    store, now_ms = server.context.store, server.context.clock() // 1000 * 1000
    result = parse_result(server.http.build_request("POST", PATH, json=GATE | {"app": app}).content)
    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(store, "query", lambda *_: [])
        assert all(pool.map(lambda age_ms: write_result(store, result, now_ms - age_ms), (1001, 5002, 3003)))
    (stored,) = server.listed(app=app)
    assert stored["time"].endswith(".998Z")
    store.execute("OPTIMIZE TABLE ci_results FINAL")
    assert server.listed(app=app) == [stored]


def test_the_latest_result_of_each_suite_is_published_and_pull_requests_are_not(server, app):
    server.push(
        GATE, app=app, verdict="pass", figures=[{"kind": "gate_change", "subject": "old", "value": 0}]
    )
    for result in RESULTS.values():
        server.push(result, app=app)
    server.push(GATE, app=app, verdict="inconclusive", pull_request=True)
    found = published(server, app)
    verdicts = {key[1:] for key, value in found.items() if key[0] == "verdict" and value}
    assert verdicts == {
        ("default", "gate", "fail"),
        ("default", "lighthouse", "pass"),
        ("nightly", "changes", "pass"),
    }
    assert {key: value for key, value in found.items() if key[0].endswith(("ratio", "regressions"))} == {
        ("gate_change_ratio", "inbox/lcp", "default", "gate"): 0.21,
        ("gate_change_low_ratio", "inbox/lcp", "default", "gate"): 0.15,
        ("gate_change_high_ratio", "inbox/lcp", "default", "gate"): 0.27,
        ("build_score_ratio", "linux", "default", "score"): 0.6505,
        ("open_regressions", "nightly", "changes"): 1,
    }
    assert found["lighthouse_score_points", "/", "default", "lighthouse"] == 91
    assert (len(server.listed(app=app)), len(server.listed(app=app, latest=1))) == (6, 4)
    lint = subprocess.run(["promtool", "check", "metrics"], input=exposition(server), text=True, check=False)
    assert lint.returncode == 0


def test_series_are_bounded_distinct_and_retired(server, app, monkeypatch):
    figures = [{"kind": "gate_change", "subject": f"{AWKWARD}{n // 2}", "value": n} for n in range(50)]
    for suite in ("first", "second", AWKWARD):
        server.push(GATE, app=app, suite=suite, figures=figures).raise_for_status()
    monkeypatch.setattr(exporter, "MAX_SUITES", 2)
    changes = [key for key in published(server, app) if key[0] == "gate_change_ratio"]
    assert {key[2] for key in changes} == {"second", AWKWARD}
    assert len(changes) == 2 * exporter.MAX_FIGURES
    assert len(server.listed(suite=AWKWARD)) == 1
    monkeypatch.setattr(server, "ahead_ms", 31 * DAY_MS)
    assert published(server, app) == {}
    assert len(server.listed(app=app, window="40d")) == 3


def test_a_listing_says_when_there_is_more_and_refuses_an_unknown_filter(server, app):
    for commit in "ab":
        server.push(GATE, app=app, commit=commit)
    answer = server.http.get(PATH, params={"app": app, "limit": 1}).json()
    assert ([result["commit"] for result in answer["results"]], answer["more"]) == (["b"], True)
    for query in ({"tool": "lint"}, {"branch": "main"}, {"limit": 501}):
        assert server.http.get(PATH, params=query).status_code == 400


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format": 2}, "format must be 1"),
        ({"tool": "lint"}, "'tool'"),
        ({"verdict": "ok"}, "'verdict'"),
        ({"suite": ""}, "'suite'"),
        ({"suite": "s" * 65}, "'suite'"),
        ({"headline": "a\x1b[2J"}, "control character"),
        ({"link": "javascript:alert(1)"}, "'link'"),
        ({"open_regressions": -1}, "'open_regressions'"),
        ({"figures": GATE["figures"] * 51}, "'figures'"),
        ({"figures": [{"kind": "gate_change", "subject": "a", "value": "1"}]}, "'figures.0.value'"),
    ],
)
def test_an_invalid_result_is_refused_by_field(server, app, change, named):
    answer = server.push(GATE | change, app=app)
    assert (answer.status_code, named in answer.json()["error"]) == (400, True), answer.text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[" * 5000, 400),
        (b'{"format":1,"tool":"gate","headline":"\\ud800"}', 400),
        (
            b'{"format":1,"tool":"score","headline":"","figures":[{"kind":"build_score","subject":"","value":NaN}]}',
            400,
        ),
        ((b" " * (MAX_BYTES // 2),) * 3, 413),
    ],
    ids=["empty", "nested", "surrogate", "nan", "large-and-chunked"],
)
def test_a_body_that_is_no_result_is_refused(server, body, status):
    assert (
        server.http.post(PATH, content=body, headers={"content-type": "application/json"}).status_code
        == status
    )


def test_a_body_that_stalls_is_given_up(server):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    headers = {"authorization": "Bearer secret", "content-type": "application/json", "content-length": "9"}
    connection.request("POST", PATH, b"{", headers)
    assert connection.getresponse().status == 408
    connection.close()


def test_only_a_tool_with_the_token_can_push(server, app):
    def status(**options):
        return server.http.post(PATH, json=GATE | {"app": app}, **options).status_code

    assert status(auth=None) == 401
    assert status(headers={"origin": "null"}) == 403
    # What a form or a fetch without a preflight can send.
    for content_type in ("text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"):
        assert status(headers={"content-type": content_type}) == 415
    preflight = server.http.options(PATH, headers={"origin": "null", "access-control-request-method": "POST"})
    assert (preflight.status_code, "access-control-allow-origin" in preflight.headers) == (405, False)
    assert server.listed(app=app) == []


def test_with_apps_configured_a_misspelt_one_is_refused(server, app, monkeypatch):
    monkeypatch.setitem(server.context.settings.apps, app, AppSettings())
    refused = server.push(GATE, app="misspelt")
    assert (refused.status_code, f"there are {app}" in refused.text) == (400, True)
    assert server.push(GATE, app=app).status_code == 201


def test_the_page_shows_the_worst_first_with_trends_and_keeps_text_as_text(server, app, chromium):
    assert "No CI result arrived" in server.http.get("/ci", params={"app": app}).text
    server.push(GATE, app=app, verdict="pass", commit="earlier")
    server.push(GATE, app=app, headline=AWKWARD, branch=AWKWARD)
    for tool in ("lighthouse", "score", "changes"):
        server.push(RESULTS[tool], app=app)
    server.push(GATE, app=app, verdict="pass", pull_request=True)
    with chromium.new_context(extra_http_headers={"authorization": "Bearer secret"}) as context:
        context.set_default_timeout(120_000)
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(f"{server.url}/ci?app={app}")
        page.wait_for_function("() => document.querySelectorAll('#latest .scatterlayer .point').length === 2")
        cards = page.locator("#latest .card").all_inner_texts()
        assert len(cards) == 4
        assert all(text in cards[0] for text in ("fail", AWKWARD, "+21.0%", "+15.0% to +27.0%", "7199ca292b"))
        assert all(text in "".join(cards) for text in ("startup", "4f52e48", "+12.0%", "91.0", "0.6505"))
        assert "pull request" in page.locator("#history tbody tr").first.inner_text()
        assert (page.locator("main img").count(), errors) == (0, [])
        assert "Change points open regressions" in "".join(cards)
        page.click("#history tbody tr >> nth=0 >> a >> nth=0")
        assert all(text in page.inner_text("#chosen") for text in ("pull request", "+21.0%"))


def test_a_result_that_names_no_app_is_listed_with_every_app(server, app):
    server.push(GATE).raise_for_status()
    try:
        assert [result["app"] for result in server.listed(app=app)] == ["(none)"]
        assert published(server, "(none)")["verdict", "default", "gate", "fail"] == 1
    finally:
        server.context.store.execute("TRUNCATE TABLE ci_results")
