"""What a public endpoint must withstand, on a service with two workers."""

import gzip
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from testkit.service import run_rumline, running_service

TOKEN = "a token"
EVENT = {"name": "open", "total": 100}
CONFIG = """
trusted_proxies = ["127.0.0.1"]
country_header = "X-Country"
limits = {body_seconds = 0.5, requests_per_second = 3}
[apps.mail]
origins = ["https://mail.example", "https://*.preview.example"]
[apps.open]
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guarded")
    with running_service(
        directory, "--workers", 2, config=CONFIG, env={"RUMLINE_ADMIN_TOKEN": TOKEN}
    ) as service:
        service.http.headers["authorization"] = f"Bearer {TOKEN}"
        yield service


def connect(service):
    address = urlsplit(service.url)
    return socket.create_connection((address.hostname, address.port), timeout=30)


def raw_exchange(service, request):
    """The start of the answer, or nothing if the connection was closed without one."""
    with connect(service) as connection:
        try:
            connection.sendall(request)
            return connection.recv(4096)
        except ConnectionError:
            return b""


@pytest.mark.parametrize(
    ("app", "headers", "status"),
    [
        ("mail", {"origin": "https://mail.example"}, 204),
        ("mail", {"origin": "https://pr-7.preview.example"}, 204),
        ("mail", {"referer": "https://mail.example/inbox?x=1"}, 204),
        ("mail", {"origin": "https://mail.example.evil.example"}, 403),
        ("mail", {"origin": "https://evilpreview.example"}, 403),
        ("mail", {"origin": "null", "referer": "https://mail.example/"}, 403),
        ("mail", {}, 403),
        ("open", {"origin": "https://anywhere.example"}, 204),
        ("unlisted", {"origin": "https://mail.example"}, 403),
    ],
)
def test_only_configured_apps_and_their_origins_are_accepted(service, app, headers, status):
    assert service.send(EVENT, app=app, headers=headers).status_code == status


def test_a_public_address_behind_a_trusted_proxy_is_limited_and_a_private_one_is_not(service):
    def statuses(chain):
        return [service.send(EVENT, app="open", headers={"x-forwarded-for": chain(n)}) for n in range(40)]

    limited = [
        answer for answer in statuses(lambda n: f"10.0.0.{n}, 203.0.113.9") if answer.status_code != 204
    ]
    assert {(answer.status_code, answer.headers["retry-after"]) for answer in limited} == {(429, "1")}
    assert service.dropped("rate_limited") == len(limited)
    assert {answer.status_code for answer in statuses(lambda _: "192.168.1.1")} == {204}


def test_counters_and_repeats_hold_across_workers(service):
    before = service.metric("rumline_beacons_received_total")
    body = json.dumps({"app": "open", "events": [EVENT | {"id": "same", "name": "repeated"}]}).encode()
    request = b"POST /beacon HTTP/1.1\r\nhost: x\r\ncontent-length: %d\r\n\r\n%b" % (len(body), body)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: raw_exchange(service, request)[:12], range(200)))
    assert answers == [b"HTTP/1.1 204"] * 200
    assert service.metric("rumline_beacons_received_total") == before + 200
    assert service.metric("rumline_workers") == 2
    service.wait_for(1, "open", name="repeated")
    service.send(EVENT | {"id": "same", "name": "repeated"}, EVENT | {"name": "marker"}, app="open")
    service.wait_for(1, "open", name="marker")
    assert service.events("open", name="repeated") == 1


def test_an_oversized_body_is_refused_before_it_has_come(service):
    before = service.dropped("too_large")
    head = b"POST /beacon HTTP/1.1\r\nhost: x\r\n"
    endless_chunk = b"transfer-encoding: chunked\r\n\r\nffffff\r\n" + b"x" * 70_000
    assert raw_exchange(service, head + b"content-length: 9999999999\r\n\r\n").startswith(b"HTTP/1.1 413")
    assert raw_exchange(service, head + endless_chunk).startswith(b"HTTP/1.1 413")
    assert raw_exchange(service, head + b"x-long: " + b"x" * 90_000)[:12] in (b"HTTP/1.1 431", b"")
    packed = gzip.compress(b" " * 20_000_000)
    answer = service.http.post(f"{service.url}/beacon", content=packed, headers={"content-encoding": "gzip"})
    assert (answer.status_code, answer.text) == (413, "the body is over 65536 bytes when decompressed\n")
    assert service.http.post(f"{service.url}/beacon", content=b"x" * 3_000_000).status_code == 413
    assert service.dropped("too_large") == before + 5


def test_a_slow_body_or_head_is_cut_off(service):
    before = service.dropped("slow_body")
    assert raw_exchange(service, b"POST /beacon HTTP/1.1\r\ncontent-length: 99\r\n\r\n{").startswith(
        b"HTTP/1.1 408"
    )
    assert raw_exchange(service, b"POST /beacon HTTP/1.1\r\nhost") == b""
    assert service.dropped("slow_body") == before + 1


def until_closed(service, requests):
    """The statuses of all answers on one connection, which the service must close by itself."""
    with connect(service) as connection:
        connection.sendall(requests)
        return re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())


def test_an_idle_connection_is_closed_and_so_is_a_slow_body_behind_a_whole_request(service):
    whole = b"GET /beacon?app=open&name=open&total=1 HTTP/1.1\r\nhost: x\r\n\r\n"
    slow = b"POST /beacon HTTP/1.1\r\ncontent-length: 99\r\n\r\n{"
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda sent: until_closed(service, sent), (whole, 3 * whole, whole + slow)))
    assert answers == [[b"204"], [b"204"] * 3, [b"204", b"408"]]


def test_a_beacon_is_answered_alike_however_it_arrives(service):
    def request(name, version=b"1.1", chunked=False):
        body = json.dumps(
            {"app": "open", "release": "pieces", "events": [{"name": name, "total": 5}, {}]}
        ).encode()
        framing = b"content-length: %d" % len(body)
        if chunked:
            framing, body = b"transfer-encoding: chunked", b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        return b"POST /beacon HTTP/%b\r\nhost: a\r\norigin: null\r\n%b\r\n\r\n%b" % (version, framing, body)

    split, ready = request("split"), b"GET /readyz HTTP/1.1\r\nhost: a\r\n\r\n"
    with connect(service) as connection:
        connection.sendall(request("whole") + request("chunked", chunked=True) + split[:-9])
        received = connection.recv(4096)
        connection.sendall(split[-9:] + ready + request("queued") + request("last", b"1.0"))
        while more := connection.recv(4096):
            received += more
    answers = re.sub(rb"date: .*\r\n", b"", received).split(b"HTTP/1.1 ")[1:]
    whole, chunked, in_pieces, of_readyz, queued, last = answers
    assert whole == chunked == in_pieces == queued == last.replace(b"connection: close\r\n", b"") != last
    assert (whole[:3], b"rumline-dropped: bad_name=1" in whole, of_readyz[:3]) == (b"204", True, b"200")
    assert raw_exchange(service, request("closed", b"1.0")).endswith(b"connection: close\r\n\r\n")
    assert len(service.wait_for(6, "open", release="pieces", by="name")) == 6


def test_the_admin_port_needs_its_token(service):
    with httpx.Client(base_url=service.admin_url, trust_env=False, timeout=60) as http:
        for path in ("/metrics", "/api/status", "/"):
            assert http.get(path).status_code == 401
            assert http.get(path, headers={"authorization": "Bearer other"}).status_code == 401
        refused_login = http.get("/", auth=("anyone", "wrong"), headers={"accept": "text/html,*/*"})
        assert refused_login.headers["content-type"].startswith("text/html")
        assert (refused_login.status_code, "token as the password" in refused_login.text) == (401, True)
        assert http.get("/healthz").status_code == 200
        assert http.get("/metrics", auth=("anyone", TOKEN)).status_code == 200
    report = ("report", "--url", service.admin_url, "--app", "open")
    refused = run_rumline(*report)
    assert (refused.returncode, "RUMLINE_ADMIN_TOKEN" in refused.stderr) == (2, True)
    assert run_rumline(*report, env={"RUMLINE_ADMIN_TOKEN": TOKEN}).returncode == 0
    assert TOKEN not in service.log.read_text()
