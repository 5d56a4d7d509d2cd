"""Junk cannot lock a site out of the places for apps and tag keys, and a refusal says what was refused."""

import httpx
import orjson
import pytest

from rumline_collector.erasing import erase_registers
from rumline_collector.places import HALF_LIFE_MS, Places
from rumline_core.clock import now_ms
from rumline_core.server import ThreadedServer
from rumline_core.settings import Settings
from testkit.admin import loopback_listener
from testkit.intake import open_intake
from testkit.nginx import running_nginx

EVENT = {"name": "open", "total": 5}
STRANGER = "198.51.100.66"


def people(count):
    return [f"203.0.113.{number}" for number in range(count)]


def test_a_real_app_wins_a_place_from_junk_and_keeps_it(tmp_path):
    def send_junk(intake, prefix):
        return {intake.send(EVENT, app=f"{prefix}{n % 20}", peer=STRANGER).status for n in range(200)}

    settings = {"limits": {"requests_per_second": 0}}
    with open_intake(tmp_path, **settings) as one, open_intake(tmp_path, **settings) as other:
        assert send_junk(one, "junk") == {204}
        assert [one.send(EVENT, app="shop", peer=peer).status for peer in people(4)] == [403, 403, 204, 204]
        assert other.send(EVENT, app="shop", peer=STRANGER).status == 204
        assert send_junk(other, "more") == {403}
        assert one.send(EVENT, app="shop").status == 204
        [contest], [refusal] = one.notices("places"), one.notices("refused")
    assert contest.startswith("The app 'shop' has more senders than 'junk")
    assert "app 'shop' is over the limit of 20 apps" in refusal


def test_a_real_tag_wins_a_place_from_junk(intake):
    def stored(tags, peer):
        intake.request({"app": "shop", "tags": tags, "events": [EVENT]}, peer=peer)
        return intake.take()[0][0].tags

    junk = {f"junk{number}": "x" for number in range(8)}
    assert [stored(junk, STRANGER) for _ in range(20)] == [junk] * 20
    assert [bool(stored({"plan": "pro"}, peer)) for peer in people(4)] == [False, False, True, True]
    assert len(stored(junk, STRANGER)) == 7
    assert any(
        message.startswith("The tag 'plan' of 'shop' has more") for message in intake.notices("places")
    )


def test_a_holder_that_had_many_senders_gives_way_as_time_passes(tmp_path):
    displaced, start_ms = [], now_ms()
    places = Places(tmp_path / "apps.json", 1, lambda *values: displaced.append(values[:2]))
    assert all(places.admit("old", sender, start_ms) for sender in range(64))
    assert not any(places.admit("new", sender, start_ms + 2000) for sender in range(100))
    assert any(places.admit("new", sender, start_ms + 6 * HALF_LIFE_MS) for sender in range(100, 103))
    assert displaced == [("new", "old")]


def test_a_worker_does_not_write_a_deleted_app_back(tmp_path):
    settings = Settings(data_dir=tmp_path)
    places = Places(path := settings.spool_dir / "apps.json", 20, print)
    assert all(places.admit(app, None, now_ms()) for app in ("shop", "preview", "preview"))
    erase_registers(settings, "preview", with_app=True)
    places.save(now_ms() + HALF_LIFE_MS)
    assert ("shop" in path.read_text(), "preview" in path.read_text()) == (True, False)


def test_places_that_an_older_release_gave_are_kept(tmp_path):
    (path := tmp_path / "apps.json").write_bytes(orjson.dumps({"mail": now_ms()}))
    places = Places(path, 1, print)
    assert [places.admit(app, None, now_ms()) for app in ("shop", "mail")] == [False, True]


def test_a_refusal_names_the_app_or_origin_however_much_junk_follows(tmp_path):
    with open_intake(tmp_path, apps={"shop": {"origins": ["https://shop.example"]}}) as intake:
        for _ in range(2):
            intake.send(EVENT, app="my-app")
            intake.send(EVENT, app="shop", headers={"origin": "https://www.shop.example"})
        for number in range(100):
            intake.send(EVENT, app=f"junk{number}")
        notices = intake.notices("refused")
    assert notices[:2] == [
        "Beacons were refused: app 'my-app' is not among the configured apps.",
        "Beacons were refused: origin 'https://www.shop.example' is not allowed for app 'shop'.",
    ]
    assert len(notices) == 8


@pytest.mark.slow
def test_visitors_behind_a_public_proxy_that_is_not_trusted_get_that_setting_named(tmp_path):
    def flood(path, **settings):
        async def app(scope, receive, send):
            # nginx is on loopback, which has no rate limit, so it is given a public address here.
            await intake.app(scope | {"client": (STRANGER, 1)}, receive, send)

        beacon = {"app": "shop", "events": [EVENT]}
        with open_intake(tmp_path, limits={"requests_per_second": 1}, **settings) as intake:
            with ThreadedServer(app, listener.dup()), httpx.Client(trust_env=False, timeout=60) as http:
                answers = [
                    http.post(f"{nginx}/{path}/beacon", json=beacon, headers={"x-person": person})
                    for person in people(30)
                ]
            assert {answer.status_code for answer in answers} <= {204, 429}
            return {answer.text for answer in answers if answer.status_code == 429}, intake.notices("proxy")

    with loopback_listener() as (listener, url):
        forwarding = "set_real_ip_from 127.0.0.1; real_ip_header X-Person;"
        forwarding += "proxy_set_header X-Forwarded-For $remote_addr;"
        block = f"location /stock/ {{ proxy_pass {url}/; }} "
        block += f"location /forwarding/ {{ {forwarding} proxy_pass {url}/; }}"
        with running_nginx(tmp_path, block) as nginx:
            assert flood("stock") == ({"too many requests from this address\n"}, [])
            [cause], [notice] = flood("forwarding")
            assert "trusted_proxies" in cause
            assert "trusted_proxies" in notice
            assert flood("forwarding", trusted_proxies=[STRANGER]) == (set(), [])
