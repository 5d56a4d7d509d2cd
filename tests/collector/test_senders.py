"""A sender's address, country and rate."""

from contextlib import closing

import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from rumline_collector.counters import SharedCounters
from rumline_collector.senders import Senders, open_geoip
from rumline_core.errors import InputError
from rumline_core.settings import Settings


@pytest.fixture
def senders():
    with closing(SharedCounters.create(1)) as shared:
        yield lambda **settings: Senders(Settings(**settings), shared, b"key")


def country(sender):
    return sender and sender.country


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
    assert [country(guarded.admit("198.51.100.1", headers, 1)) for _ in range(2)] == ["SE", None]
    assert guarded.admit("203.0.113.5", [], 1) is None
    assert [country(guarded.admit("203.0.113.6", headers, 1)) for _ in range(2)] == ["unknown", None]


def test_the_country_comes_from_the_header_and_else_from_the_file(senders, tmp_path):
    writer = MMDBWriter()
    writer.insert_network(IPSet(["203.0.113.0/24"]), {"country": {"iso_code": "NZ"}})
    writer.to_db_file(str(path := tmp_path / "countries.mmdb"))
    located = senders(geoip_file=path, country_header="X-C")
    given = [b"FR", b"XX", b"T1", b"<b"]
    assert [located.admit("203.0.113.5", [(b"x-c", code)], 1).country for code in given] == [
        "FR",
        "NZ",
        "NZ",
        "NZ",
    ]
    assert [located.admit(peer, [], 1).country for peer in ("198.51.100.1", "2001:db8::1")] == ["unknown"] * 2

    (other := tmp_path / "other.mmdb").write_text("not a database")
    with pytest.raises(InputError, match="MaxMind database"):
        open_geoip(other)


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("X-Forwarded-For", "64:ff9b::cb00:71{n:02x}"),
        ("X-Forwarded-For", "64:ff9b::203.0.113.{n}:51234"),
        ("X-Forwarded-For", "64:ff9b::cb00:71{n:02x}:4431"),
        ("X-Forwarded-For", "64:ff9b:1::cb00:71{n:02x}"),
        ("X-Forwarded-For", "2001:db8:{n}::1:51234"),
        ("X-Forwarded-For", "2001:db8:{n}:4:5:6:7:8:443"),
        ("X-Forwarded-For", "[2001:db8:{n}::1]:443, 10.0.0.2"),
        ("X-Real-IP", "203.0.113.{n}"),
        ("Forwarded", "for=198.51.100.1, proto=https;For=203.0.113.{n};by=10.0.0.1, for=10.0.0.2"),
        ("Forwarded", 'host=example.com; for="[2001:db8:{n}::17]:4711"'),
    ],
)
def test_40_visitors_behind_a_proxy_have_a_rate_limit_each(senders, header, value):
    guarded = senders(
        trusted_proxies=["10.0.0.0/8"], address_header=header, limits={"requests_per_second": 1}
    )

    def admitted(n):
        headers = {b"x-forwarded-for": b"192.0.2.1", header.lower().encode(): value.format(n=n).encode()}
        return guarded.admit("10.0.0.1", list(headers.items()), 1) is not None

    assert [admitted(n) for n in [*range(1, 41)] * 2] == [True] * 40 + [False] * 40
