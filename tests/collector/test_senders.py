"""Browser, device, country and rate."""

import random
from contextlib import closing

import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from rumline_collector.agents import Agents
from rumline_collector.counters import SharedCounters
from rumline_collector.senders import Senders, open_geoip
from rumline_core.errors import InputError
from rumline_core.settings import Settings

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
WINDOWS = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/130.0.0.0 Safari/537.36"
ANDROID = f"Mozilla/5.0 (Linux; Android 10; K) {WEBKIT} Chrome/130.0.0.0 Mobile Safari/537.36"
IPAD = "Mozilla/5.0 (iPad; CPU OS 17_4 like Mac OS X) AppleWebKit/605.1 Version/17.4 Mobile/15 Safari/604.1"


@pytest.mark.parametrize(
    ("agent", "described"),
    [
        (WINDOWS, ("chrome", "desktop")),
        (WINDOWS + " Edg/130.0.0.0", ("edge", "desktop")),
        (WINDOWS + " OPR/115.0.0.0", ("opera", "desktop")),
        (ANDROID, ("chrome", "mobile")),
        (ANDROID.replace("Mobile ", ""), ("chrome", "tablet")),
        (ANDROID.replace("Chrome/", "SamsungBrowser/26.0 Chrome/"), ("samsung", "mobile")),
        (ANDROID.replace("; K)", "; CUBOT X30)"), ("chrome", "mobile")),
        (IPAD, ("safari", "tablet")),
        ("Mozilla/5.0 (X11; Linux x86_64; rv:132.0) Gecko/20100101 Firefox/132.0", ("firefox", "desktop")),
        *(
            (client, ("other", "other"))
            for client in ("curl/8.5.0", "Python-urllib/3.11", "Java/17", "", "\xff")
        ),
        (WINDOWS.replace("Chrome", "HeadlessChrome"), None),
        (ANDROID + " Chrome-Lighthouse", None),
        (ANDROID + " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", None),
        ("facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)", None),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_agents(agent, described):
    assert Agents(keep_bots=False).describe(agent.encode("latin-1")) == described
    assert Agents(keep_bots=True).describe(agent.encode("latin-1")) is not None


def test_a_flood_of_agents_is_not_all_parsed_and_displaces_no_busy_one(monkeypatch):
    monkeypatch.setattr("rumline_collector.agents._PARSING_BURST_S", 0.05)
    agents, chance = Agents(keep_bots=False), random.Random(1)
    assert agents.describe(ANDROID.encode()) == ("chrome", "mobile")
    flood = [agents.describe(f"{WINDOWS} {chance.random()}".encode()) for _ in range(4000)]
    assert flood.count(("other", "other")) > 3000
    assert agents.describe(ANDROID.encode()) == ("chrome", "mobile")
    assert agents.describe(b"examplebot/1") is None


@pytest.fixture
def senders():
    with closing(SharedCounters.create(1)) as shared:
        yield lambda **settings: Senders(Settings(**settings), shared, b"key")


def test_the_rate_is_for_each_public_address_and_second_across_workers(senders):
    workers = [senders(limits={"requests_per_second": 3}) for _ in range(2)]

    def admitted(peer, second=100):
        return sum(workers[turn % 2].admit(peer, [], second) is not None for turn in range(10))

    assert [admitted(peer) for peer in ("203.0.113.1", "::ffff:203.0.113.1", "203.0.113.2")] == [3, 0, 3]
    assert [admitted(peer) for peer in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")] == [3, 0, 3]
    assert [admitted("203.0.113.1", second) for second in (101, 50)] == [3, 3]
    assert [admitted(peer) for peer in ("127.0.0.1", "10.1.2.3", "fd00::1", "::1")] == [10] * 4


def test_only_a_trusted_proxy_is_believed(senders):
    guarded = senders(
        trusted_proxies=["198.51.100.0/24"], country_header="X-C", limits={"requests_per_second": 1}
    )
    headers = [(b"x-forwarded-for", b"10.0.0.1, 203.0.113.5:443, 198.51.100.7"), (b"x-c", b"se")]
    assert [guarded.admit("198.51.100.1", headers, 1) for _ in range(2)] == ["SE", None]
    assert guarded.admit("203.0.113.5", [], 1) is None
    assert [guarded.admit("203.0.113.6", headers, 1) for _ in range(2)] == ["unknown", None]


def test_the_country_comes_from_the_header_and_else_from_the_file(senders, tmp_path):
    writer = MMDBWriter()
    writer.insert_network(IPSet(["203.0.113.0/24"]), {"country": {"iso_code": "NZ"}})
    writer.to_db_file(str(path := tmp_path / "countries.mmdb"))
    located = senders(geoip_file=path, country_header="X-C")
    given = [b"FR", b"XX", b"T1", b"<b"]
    assert [located.admit("203.0.113.5", [(b"x-c", code)], 1) for code in given] == ["FR", "NZ", "NZ", "NZ"]
    assert [located.admit(peer, [], 1) for peer in ("198.51.100.1", "2001:db8::1")] == ["unknown"] * 2

    (other := tmp_path / "other.mmdb").write_text("not a database")
    with pytest.raises(InputError, match="MaxMind database"):
        open_geoip(other)
