"""The floor under a step's tolerance, what a failure says of the requests, and stored logins."""

import json
from pathlib import Path

import pytest

from rumline_gate.pairs.browser.login import stored_login
from rumline_gate.pairs.measuring.harness import Fetched
from rumline_gate.pairs.record import Refusal
from rumline_gate.pairs.transfers import by_type, explanation, grown, summarise


@pytest.mark.parametrize(
    ("base_ms", "head_ms", "settings", "code"),
    [
        (16, 49, "", 0),
        (16, 83, "", 1),
        (0, 83, "", 1),
        (2000, 2100, "", 0),
        (2000, 2200, "", 1),
        (16, 49, "step_floor_ms = 10", 1),
        (2000, 2100, 'absolute_tolerance = {"step:*" = 60}', 1),
    ],
)
def test_a_step_fails_only_beyond_both_the_tolerance_and_the_floor(
    gate, sample, base_ms, head_ms, settings, code
):
    sample["series"] = [
        {"scenario": "", "metric": "step:open", "gated": True, "base": [base_ms] * 10, "head": [head_ms] * 10}
    ]
    sample["harness"]["name"] = "command"  # which has no scenarios to match those of the settings
    Path("record.json").write_text(json.dumps(sample))
    Path("rumline-gate.toml").write_text(settings)
    assert gate("check", "record.json").code == code


def scripts(sizes):
    return [[Fetched("script", name, size) for name, size in sizes.items()]] * 3


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("/app.js", "/app.js", "/app.js"),
        ("/static/js/main.3f9a1c2b.js", "/static/js/main.77e0d1aa.js", "/static/js/main.*.js"),
        ("/assets/index-BxK3_9aZ.js", "/assets/index-D-qpWnre.js", "/assets/index-*.js"),
        ("/_next/0a1b2c3d4e5f6a7b/page.js", "/_next/ffe1d2c3b4a59687/page.js", "/_next/*/page.js"),
    ],
)
def test_a_file_is_known_again_under_another_hash(before, after, shown):
    same = {"/checkout.js": 5000, "/settings.js": 7000}
    transfers = summarise(
        "s", {"base": scripts(same | {before: 9000}), "head": scripts(same | {after: 50_000})}
    )
    assert [(one.name, one.added_bytes) for one in grown(transfers)] == [(shown, 41_000)]
    assert [(t.type, t.base.requests, t.head.requests, t.head.bytes) for t in by_type(transfers)] == [
        ("script", 3, 3, 62_000)
    ]
    assert explanation(transfers, 100) == f"; it fetches 41.0 kB more, and {shown} grew most"


def test_what_changed_little_or_in_one_sample_explains_nothing():
    base, head = scripts({"/app.js": 900_000}), scripts({"/app.js": 903_000})
    head[0] = [Fetched("script", "/app.js", 903_000, ms=900), Fetched("fetch", "/poll", 500_000)]
    assert explanation(summarise("s", {"base": base, "head": head}), 100) == ""


def test_a_request_counts_as_slower_only_if_it_is_so_in_nearly_every_pair():
    def loads(api_ms, script_ms):
        return [[Fetched("fetch", "/api", ms=api_ms), Fetched("script", "/a.js", ms=ms)] for ms in script_ms]

    transfers = summarise("s", {"base": loads(20, [50] * 10), "head": loads(320, [500] * 7 + [40] * 3)})
    assert explanation(transfers, 300) == "; the request for /api takes 300 ms longer"


def state(domain, origin):
    cookies = [
        {"name": "session", "value": "a", "domain": domain},
        {"name": "sso", "value": "b", "domain": "sso.test"},
    ]
    Path("state.json").write_text(json.dumps({"cookies": cookies, "origins": [{"origin": origin}]}))
    return Path("state.json")


def test_only_the_apps_part_of_a_stored_state_moves():
    moved = stored_login(
        state(".shop.test", "https://www.shop.test"), "http://127.0.0.1:5/", "https://www.shop.test"
    )
    assert [cookie.domain for cookie in moved.state.cookies] == ["127.0.0.1", "sso.test"]
    assert moved.state.origins[0].origin == "http://127.0.0.1:5"
    kept = stored_login(state(".shop.test", "https://www.shop.test"), "https://pr-7.shop.test/", None)
    assert kept.state.cookies[0].domain == ".shop.test"


def test_a_stored_state_for_another_site_or_of_another_kind_is_refused():
    with pytest.raises(Refusal, match=r"nothing for preview.test, only for .*'localhost'"):
        stored_login(state("localhost", "http://localhost:3000"), "https://preview.test/", None)
    Path("state.json").write_text('{"cookies": "hunter2"}')
    with pytest.raises(Refusal, match=r"^state.json is not the JSON of Playwright's storageState$"):
        stored_login(Path("state.json"), "https://preview.test/", None)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            '[setup]\nsteps = [{fill = "#p", text_env = "NO_SUCH_SECRET"}]',
            "'NO_SUCH_SECRET', which is not set",
        ),
        ('[setup]\nsteps = [{fill = "#p", text = "a", text_env = "A"}]', "one of text and text_env"),
        ('[setup]\nscript = "gone.mjs"', "no script at 'gone.mjs'"),
        ('[setup]\nscript = "login.sh"', "must end in one of .py"),
        ('[setup]\nstorage = "a"', "did you mean setup.storage_state?"),
    ],
)
def test_a_bad_setup_is_named_before_any_build(gate, settings, words):
    Path("rumline-gate.toml").write_text(settings)
    Path("old").mkdir()
    ran = gate("run", "--base", "old", "--build", "false")
    assert (ran.code, words in ran.err) == (2, True), ran.err
