import json

import pytest

from rumline_core.model.drops import DROP_EXPLANATIONS, Drop
from rumline_core.model.events import Event
from testkit.intake import open_intake
from testkit.shared import ROOT

GOOD = {"name": "open", "total": 100}


def test_defaults_are_filled_in_fractions_rounded_and_unknown_fields_ignored(intake):
    stages = {"a": 0.5, "b": None, "unaccounted": 7}
    intake.send({"name": "open", "total": 2.5, "stages": stages, "kind": None, "later": [1]})
    [(source, event)] = intake.take()
    assert (source.app, source.release) == ("mail", "(none)")
    assert (source.browser, source.device, source.country) == ("other", "other", "unknown")
    assert event == Event("", "transition", "open", 0, 3, "ok", {"a": 1}, {})


def test_in_the_flat_form_other_keys_are_stages_and_repeats_add_up(intake):
    query = b"app=mail&release=1.10&name=a+b&kind=load&total=230&age=5&id=7&x=50&x=1.5&network.dns=4&empty="
    assert intake.request(query=query, method="GET").status == 204
    [(source, event)] = intake.take()
    assert (source.release, event) == ("1.10", Event("7", "load", "a b", 5, 230, "ok", {"x": 52}, {"dns": 4}))


@pytest.mark.parametrize(
    ("fields", "reason", "cause"),
    [
        ({"name": None}, "bad_name", "name is missing"),
        ({"name": " "}, "bad_name", "name is empty"),
        ({"name": 5}, "bad_name", "name must be text"),
        ({"name": "я" * 201}, "bad_name", "longer than 200"),
        ({"name": "\ud800"}, "bad_name", "not valid UTF-8"),
        ({"total": None}, "bad_duration", "total is missing"),
        ({"total": True}, "bad_duration", "must be a number"),
        ({"total": -0.1}, "bad_duration", "from 0 to 600000"),
        ({"total": 600_001}, "bad_duration", "from 0 to 600000"),
        ({"total": float("nan")}, "bad_duration", "from 0 to 600000"),
        ({"total": 10**400}, "bad_duration", "from 0 to 600000"),
        ({"age": 3_600_001}, "bad_age", "from 0 to 3600000"),
        ({"id": "x" * 65}, "bad_id", "up to 64"),
        ({"id": "\udfff"}, "bad_id", "must be text"),
        ({"kind": "click"}, "bad_kind", "transition, load, restore"),
        ({"outcome": ["ok"]}, "bad_outcome", "ok, error, timeout, aborted"),
        ({"stages": [1]}, "bad_stage", "must be an object"),
        ({"stages": {"a": -1}}, "bad_stage", "stage 'a'"),
        ({"stages": {"x" * 65: 1}}, "bad_stage", "longer than 64"),
        ({"stages": dict.fromkeys(map(str, range(33)), 1)}, "bad_stage", "32 stages"),
    ],
)
def test_a_bad_event_is_named_and_counted_and_costs_no_good_one(intake, fields, reason, cause):
    alone = intake.request(json.dumps({"app": "mail", "events": [GOOD | fields]}).encode())
    assert alone.status == 400
    assert cause in alone.text
    beside = intake.request(json.dumps({"app": "mail", "events": [GOOD, GOOD | fields, GOOD]}).encode())
    assert beside.status == 204
    assert (len(intake.take()), intake.dropped()) == (2, {reason: 2})


def test_values_at_the_limits_are_kept(intake):
    stages = {f"{number:я>64}": 600_000 for number in range(32)}
    event = {"id": "я" * 64, "name": "я" * 200, "total": 600_000, "age": 3_600_000, "stages": stages}
    assert intake.send(event, *[GOOD | {"total": 0}] * 204, app="я" * 64).status == 204
    assert (len(intake.take()), intake.dropped()) == (200, {"too_many_events": 5})


@pytest.mark.parametrize(
    ("body", "reason", "cause"),
    [
        (b"", "malformed", "the request is empty"),
        (b"hello", "malformed", "neither a JSON object nor a form"),
        (b'{"app": "a", ', "malformed", "not valid JSON"),
        (b"[" * 60_000, "malformed", "not valid JSON"),
        (b"[]", "malformed", "must be a JSON object"),
        (b'{"app": "a", "events": []}', "malformed", "at least one event"),
        (b'{"app": "a", "events": [3]}', "malformed", "must be an object"),
        (b'{"v": 2, "app": "a"}', "unsupported_version", "v must be 1"),
        (b'{"events": []}', "bad_app", "app is missing"),
        (b'{"app": "\xff"}', "bad_app", "not valid UTF-8"),
        (b'{"app": "a", "release": 1.10}', "bad_release", "release must be text"),
        (b"app=a&name=n&total=1&total=2", "malformed", "'total' is given twice"),
        (b"app=a&name=n&total=inf", "bad_duration", "must be a number"),
        (b"app=a&name=n&total=9&x=-5&x=9", "bad_stage", "stage 'x'"),
        (b"app=a&name=%ff&total=1", "bad_name", "not valid UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_unusable_beacon_is_named_and_counted(intake, body, reason, cause):
    answer = intake.request(body)
    assert (answer.status, intake.dropped(), intake.take()) == (400, {reason: 1}, [])
    assert cause in answer.text


def test_a_bad_network_phase_costs_only_itself(intake):
    intake.send(GOOD | {"network": {"dns": -4, "server": 80, "tls": 3}})
    assert (intake.take()[0][1].network, intake.dropped()) == ({"server": 80}, {"bad_network_phase": 1})


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("/cart?token=secret", "/cart"),
        ("/cart?secret", "/cart"),
        ("/cart#secret", "/cart"),
        ("/cart;jsessionid=secret", "/cart"),
        ("cart?token=secret", "cart"),
        ("GET https://ann:secret@shop.example/a?b", "GET https://shop.example/a"),
        ("/cart?" + "secret" * 100, "/cart"),
        ("C# editor: why?", "C# editor: why?"),
    ],
    ids=lambda value: value[:24],
)
def test_secrets_in_addresses_are_left_out(intake, name, stored):
    for _ in range(2):  # the second is answered from what the checks remember
        intake.send(GOOD | {"name": name})
    assert [event.name for _, event in intake.take()] == [stored] * 2


def test_with_no_apps_configured_the_first_ones_keep_their_places_through_a_restart(tmp_path):
    with open_intake(tmp_path, limits={"apps": 2}) as intake:
        assert intake.send({}, app="only-bad-events").status == 400
        assert [intake.send(GOOD, app=app).status for app in "abca"] == [204, 204, 403, 204]
    with open_intake(tmp_path, limits={"apps": 2}) as intake:
        assert [intake.send(GOOD, app=app).status for app in "cb"] == [403, 204]
        assert intake.dropped() == {"too_many_apps": 1}


def test_every_reason_is_explained_and_documented():
    manual = (ROOT / "docs/beacons.md").read_text()
    assert [reason for reason in Drop if reason not in DROP_EXPLANATIONS or f"`{reason}`" not in manual] == []


def test_a_release_loses_the_white_space_around_it(intake):
    for release in ("1.4.0", "1.4.0\n", " 1.4.0\r\n", "1.4.0\n", "\ufeff1.4.0\r\n", "\n"):
        intake.request({"app": "mail", "release": release, "events": [{"name": "a", "total": 5}]})
    assert [source.release for source, _ in intake.take()] == ["1.4.0"] * 5 + ["(none)"]


@pytest.mark.parametrize(
    ("origins", "headers", "status"),
    [
        ([], {"origin": "null", "referer": "https://mail.example.com/inbox"}, 403),
        ([], {"origin": "null"}, 403),
        (["null"], {"origin": "null"}, 204),
    ],
)
def test_a_hidden_origin_must_be_listed(tmp_path, origins, headers, status):
    with open_intake(tmp_path, apps={"mail": {"origins": ["https://mail.example.com", *origins]}}) as intake:
        assert intake.send({"name": "a", "total": 5}, headers=headers).status == status
