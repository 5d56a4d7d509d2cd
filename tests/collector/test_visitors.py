"""Who counts as one visitor, and what becomes of the key."""

import orjson
import pytest

from rumline_collector import visitor_keys
from rumline_collector.counters import SharedCounters
from rumline_collector.records import read_records
from rumline_collector.visitor_keys import VisitorKeys, key_file
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.model.events import Envelope
from rumline_core.store.visitor_keys import read_keys
from testkit import sdk_payloads
from testkit.intake import open_intake
from testkit.topologies import store  # noqa: F401

EVENT = {"name": "open", "total": 5}
ADA, BOB, PROXY = "203.0.113.7", "203.0.113.8", "198.51.100.1"


def visitors(intake):
    """Of each record that was spooled since the last call."""
    records = read_records(intake.take_records()).rows.values()
    return [Envelope(*orjson.loads(row)[:-3]).visitor for rows in records for row in rows]


def visitor(intake, peer=ADA, agent="curl/8", app="mail", headers=None, **fields):
    headers = {"user-agent": agent} | (headers or {})
    intake.request({"app": app, "events": [EVENT], **fields}, peer=peer, headers=headers)
    [found] = visitors(intake)
    return found


def test_a_visitor_is_an_app_an_address_and_a_user_agent(intake):
    ada = visitor(intake, visit="1")
    assert ada == visitor(intake, visit="2") == visitor(intake, f"::ffff:{ADA}")
    others = [visitor(intake, BOB), visitor(intake, agent="curl/9"), visitor(intake, app="shop")]
    assert len({0, ada, *others, visitor(intake, "10.0.0.1"), visitor(intake, "10.0.0.2")}) == 7


@pytest.mark.parametrize("peer", [PROXY, "10.0.0.1", "127.0.0.1"])
@pytest.mark.parametrize(
    "headers",
    [
        {"x-forwarded-for": f"{ADA}, 198.51.100.9"},
        {"x-forwarded-for": f"unknown, {ADA}:51234"},
        {"forwarded": f'proto=https;for="{ADA}:4711", for=10.0.0.2'},
        {"x-real-ip": ADA},
        {"cf-connecting-ip": ADA, "x-forwarded-for": "198.51.100.9"},
    ],
)
def test_a_forwarding_header_is_used_from_any_proxy(intake, peer, headers):
    assert visitor(intake, peer, headers=headers) == visitor(intake, ADA)


def test_the_configured_header_comes_first_and_one_with_no_address_is_ignored(tmp_path):
    with open_intake(tmp_path, address_header="X-Client") as intake:
        assert visitor(intake, PROXY, headers={"x-client": ADA, "x-forwarded-for": BOB}) == visitor(
            intake, ADA
        )
        assert visitor(intake, BOB, headers={"x-forwarded-for": "\xff,,"}) == visitor(intake, BOB)


def test_from_loopback_with_no_header_the_visit_stands_in(intake):
    assert [visitor(intake, peer) for peer in ("127.0.0.1", "127.8.0.1", "::1")] == [0, 0, 0]
    assert visitor(intake, "127.0.0.1", headers={"x-forwarded-for": "127.0.0.1"})


def test_a_beacon_may_name_its_visitor(intake):
    named = visitor(intake, visitor="user-7")
    assert named == visitor(intake, "127.0.0.1", "curl/9", visitor="user-7")
    others = [
        visitor(intake, visitor="user-8"),
        visitor(intake, app="shop", visitor="user-7"),
        visitor(intake),
    ]
    assert len({0, named, *others}) == 5
    assert visitor(intake, visitor="x" * 65) == visitor(intake)
    assert intake.dropped() == {"bad_visit": 1}


@pytest.mark.parametrize("named", ["", "&visitor=user-7"])
def test_every_sender_gives_the_same_visitor_and_the_spool_holds_no_part_of_it(intake, named):
    sent = [
        ("/beacon", b"name=open&total=5"),
        ("/beacon/web-vitals", {"name": "LCP", "value": 5}),
        ("/beacon/boomerang", b"t_done=5&u=https://a.example/"),
        *sdk_payloads.PAGE_VIEW,
    ]
    spooled = b""
    for route, body in sent:
        intake.request(
            body, path=route, query=f"app=a{named}".encode(), peer=ADA, headers={"user-agent": "curl/8"}
        )
        spooled += intake.take_records()
    rows = [row for rows in read_records(spooled).rows.values() for row in rows]
    expected = visitor(intake, app="a", visitor="user-7" if named else None)
    assert [Envelope(*orjson.loads(row)[:-3]).visitor for row in rows] == [expected] * len(sent)
    assert [text for text in (ADA.encode(), b"curl", b"user-7") if text in spooled] == []


def test_status_is_told_when_a_few_addresses_send_most_beacons(tmp_path):
    with open_intake(tmp_path, limits={"requests_per_second": 0}) as intake:
        for number in range(120):
            person = f"203.0.113.{number}"
            intake.send(EVENT, app="public", peer=person)
            intake.send(EVENT, app="forwarded", peer=PROXY, headers={"x-forwarded-for": person})
            intake.request({"app": "named", "visitor": number, "events": [EVENT]}, peer=PROXY)
            intake.send(EVENT, app="office", peer=PROXY if number % 4 else person)
            intake.send(EVENT, app="local")
        local, office = intake.notices("addresses")
    assert local.startswith("100% of the recent beacons of 'local' came from this machine with no forwarding")
    assert office.startswith("75% of the recent beacons of 'office' came from one address")
    assert PROXY not in office


@pytest.fixture
def collectors():
    """Makes a collector's shared memory, with the keeper of its keys."""
    made = []

    def collector(clock, file=None):
        made.append(shared := SharedCounters.create(1))
        return shared, VisitorKeys(shared, clock, file)

    yield collector
    for shared in made:
        shared.close()


def key_of(shared, time_ms):
    return shared.visitor_keys[time_ms // DAY_MS % 2].hex()


def test_the_key_outlasts_a_restart_but_not_its_day(collectors, tmp_path, monkeypatch):
    monkeypatch.setattr(visitor_keys, "MEMORY_DIRECTORY", tmp_path)
    file, today_ms = key_file(tmp_path), now_ms()
    time_ms = today_ms
    first, _ = collectors(lambda: time_ms, file)
    restarted, keys = collectors(lambda: time_ms, file)
    today, tomorrow = key_of(first, today_ms), key_of(first, today_ms + DAY_MS)
    assert key_of(restarted, today_ms) == today != tomorrow
    assert file.parent.stat().st_mode & 0o077 == 0

    time_ms += DAY_MS
    keys.rotate()
    assert key_of(restarted, time_ms) == tomorrow
    assert today not in file.read_text() + "".join(key.hex() for key in restarted.visitor_keys)


def test_a_folder_that_others_can_read_gets_no_key(tmp_path, monkeypatch):
    monkeypatch.setattr(visitor_keys, "MEMORY_DIRECTORY", tmp_path)
    key_file(tmp_path).parent.chmod(0o755)
    assert key_file(tmp_path) is None


def test_collectors_agree_on_the_first_key_and_destroy_it_after_its_day(collectors, store):  # noqa: F811
    time_ms = now_ms() // DAY_MS * DAY_MS
    first, first_keys = collectors(lambda: time_ms)
    time_ms += 1
    second, second_keys = collectors(lambda: time_ms)
    today = key_of(first, time_ms)
    for keys in (second_keys, first_keys, second_keys):
        keys.agree(store)
    assert key_of(second, time_ms) == today
    assert key_of(second, time_ms + DAY_MS) == key_of(first, time_ms + DAY_MS) != today

    # A server forgets the table's rows when it restarts.
    store.execute(f"TRUNCATE TABLE {store.local_table('visitor_keys')}")
    second_keys.agree(store)
    assert today in {key.secret for key in read_keys(store)}

    time_ms += DAY_MS
    second_keys.agree(store)
    assert {key.day - time_ms // DAY_MS for key in read_keys(store)} == {0, 1}
