"""Junk cannot lock a site out of the places for apps and tag keys, and a refusal says what was refused."""

import orjson

from rumline_collector.places import HALF_LIFE_MS, Places
from rumline_core.clock import now_ms
from testkit.intake import open_intake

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


def test_visitors_behind_a_public_proxy_that_is_not_trusted_get_that_setting_named(tmp_path):
    def flood(intake, forwarded):
        headers = [{"x-forwarded-for": person} if forwarded else {} for person in people(30)]
        answers = [intake.send(EVENT, peer=STRANGER, headers=sent) for sent in headers]
        return {answer.text for answer in answers if answer.status == 429}, intake.notices("proxy")

    limits = {"requests_per_second": 1}
    with open_intake(tmp_path, limits=limits) as intake:
        assert flood(intake, forwarded=False) == ({"too many requests from this address\n"}, [])
        [cause], [notice] = flood(intake, forwarded=True)
        assert "trusted_proxies" in cause
        assert "trusted_proxies" in notice
    with open_intake(tmp_path, limits=limits, trusted_proxies=[STRANGER]) as intake:
        assert flood(intake, forwarded=True) == (set(), [])
