"""The replies and guards of the routes for Faro and OTLP."""

import gzip
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceResponse,
)

from rumline_collector.counters import ACCEPTED
from testkit.intake import open_intake
from testkit.sdk_payloads import (
    FARO,
    PAGE_VIEW,
    SITE,
    TRACES,
    action,
    faro,
    logged,
    navigation,
    otlp,
    protobuf,
    span,
    traced,
)
from testkit.shared import ROOT
from testkit.store import open_store, put

PROTOBUF = {"content-type": "application/x-protobuf"}
SPAN = span("open", 1, 0, 50)
REQUESTS = [faro("shop", action()), otlp("shop", SPAN), otlp("shop", logged("cls", 0.1, 0))]
each_route = pytest.mark.parametrize(("route", "body"), REQUESTS, ids=["faro", "traces", "logs"])


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture
def intake(tmp_path):
    config = {"apps": {"shop": {"origins": [SITE]}}, "limits": {"sdk_body_bytes": 100_000}}
    with open_intake(tmp_path, **config) as intake:
        yield intake


def post(intake, route, body, **headers):
    return intake.request(body, path=route, headers={"origin": SITE} | headers)


@each_route
def test_the_guards_of_the_other_routes(intake, route, body):
    text = json.dumps(body)
    assert post(intake, route, body, origin="https://other.example").status == 403
    assert post(intake, route, text.replace('"shop"', '"other"').encode()).status == 403
    assert post(intake, route, body, **{"user-agent": "Googlebot/2.1"}).status < 300
    assert post(intake, route, text.encode().ljust(100_001)).status == 413
    assert (
        post(
            intake, route, gzip.compress(text.encode().ljust(100_001)), **{"content-encoding": "gzip"}
        ).status
        == 413
    )
    assert intake.request(path=route, method="GET").status == 405
    assert intake.take_records() == b""
    assert intake.dropped() == {"origin_not_allowed": 1, "app_not_allowed": 1, "bot": 1, "too_large": 2}
    assert post(intake, route, text.encode().ljust(100_000)).status == (202 if route == FARO else 200)


@each_route
@pytest.mark.parametrize(
    ("limit", "status"), [({"requests_per_second": 1}, 429), ({"spool_bytes": 1024}, 503)]
)
def test_a_sender_is_told_to_try_again(tmp_path, route, body, limit, status):
    with open_intake(tmp_path, limits=limit) as intake:
        answers = [intake.request(body, path=route, peer="203.0.113.1") for _ in range(10)]
    refused = [answer for answer in answers if answer.status >= 300]
    assert {(answer.status, b"retry-after" in answer.headers) for answer in refused} == {(status, True)}


@each_route
def test_preflights(intake, route, body):
    asked = "content-encoding,content-type,idempotency-key,x-api-key,x-faro-session-id"
    headers = {"origin": SITE, "access-control-request-headers": asked}
    answer = intake.request(path=route, method="OPTIONS", headers=headers)
    allowed = [
        answer.headers[b"access-control-allow-" + name].decode()
        for name in (b"origin", b"headers", b"methods")
    ]
    assert (answer.status, allowed) == (204, [SITE, asked, "POST, OPTIONS"])


def test_otlp_is_answered_in_its_own_encoding(intake):
    def reply(body, **headers):
        answer = post(intake, TRACES, body, **headers)
        return answer.status, answer.headers[b"content-type"].decode(), answer.body

    _, body = otlp("shop", SPAN)
    packed = gzip.compress(protobuf(TRACES, body))
    assert reply(body) == reply({}) == (200, "application/json", b"{}")
    assert (
        reply(packed, **PROTOBUF, **{"content-encoding": "gzip"})
        == reply(b"", **PROTOBUF)
        == (200, PROTOBUF["content-type"], b"")
    )
    status, _, content = reply({"resourceSpans": 5})
    assert (status, "resourceSpans" in json.loads(content)["message"]) == (400, True)
    status, _, content = reply(b"\xff\xff", **PROTOBUF)
    assert (status, content[:1]) == (400, b"\x12")  # field 2, the message of a google.rpc.Status
    assert "not a valid" in ExportTracePartialSuccess.FromString(content).error_message


def test_partial_success(intake):
    requests = [
        otlp(
            "shop",
            SPAN,
            span("backwards", 2, 50, 0),
            span("GET /", 3, 0, 5, kind=2),
            span("a", 4, 0, 5, spanId=""),
        ),
        otlp("api", SPAN, SPAN, **{"telemetry.sdk.language": "go"}),
        otlp("other", SPAN),
        otlp("unknown_service", SPAN),
    ]
    body = {"resourceSpans": [request["resourceSpans"][0] for _, request in requests]}
    partial = json.loads(post(intake, TRACES, body).text)["partialSuccess"]
    assert partial == {"rejectedSpans": "7", "errorMessage": "a span must not end before it starts"}
    assert intake.dropped() == {
        "bad_duration": 1,
        "malformed": 1,
        "ignored": 3,
        "app_not_allowed": 1,
        "bad_app": 1,
    }
    assert intake.take_records().count(b"AppSpan") == 1
    answer = post(intake, TRACES, protobuf(TRACES, body), **PROTOBUF)
    assert ExportTraceServiceResponse.FromString(answer.body).partial_success.rejected_spans == 7
    answer = post(intake, *otlp("shop", ("console", {"body": {"stringValue": "secret"}})))
    assert (answer.status, json.loads(answer.text)["partialSuccess"]["rejectedLogRecords"]) == (200, "1")


def test_the_query_string_names_an_app_that_the_payload_does_not(tmp_path):
    with open_intake(tmp_path) as intake:
        assert "app is missing" in intake.request(faro(None, action())[1], path=FARO).text
        for route, body in (faro(None, action()), otlp("unknown_service", SPAN)):
            intake.request(body, path=route, query=b"app=named")
        assert intake.take_records().count(b'["named","2.1"') == 2


ODD = [
    None,
    True,
    -1,
    0,
    1e308,
    2**64,
    float("nan"),
    "",
    "nan",
    "1e999",
    "\ud800",
    "/\ud800?",
    "x" * 3000,
    [],
    [[]],
    {},
    {"a": 1},
]


def with_odd_values(value, dice):
    if dice.random() < 0.015:
        return dice.choice(ODD)
    if type(value) is dict:
        return {key: with_odd_values(content, dice) for key, content in value.items() if dice.random() > 0.01}
    return [with_odd_values(content, dice) for content in value] if type(value) is list else value


@pytest.mark.slow
def test_no_bytes_fail_and_all_that_is_joined_is_stored(collector, store):
    intake = collector.intake

    @settings(max_examples=300)
    @given(st.sampled_from(PAGE_VIEW), st.integers(), st.binary(max_size=12))
    def send(request, seed, noise):
        (route, body), dice = request, random.Random(seed)
        text = json.dumps(with_odd_values(body, dice)).encode()
        binary = text if route == FARO else protobuf(route, body)
        place = dice.randrange(len(binary))
        answers = [
            post(intake, route, text),
            post(intake, route, binary[:place] + noise + binary[place + len(noise) :], **PROTOBUF),
            post(intake, route, noise, **dice.choice([{}, PROTOBUF, {"content-encoding": "gzip"}])),
        ]
        assert {answer.status for answer in answers} <= {200, 202, 400, 403}

    send()
    collector.wait()
    assert put(store, collector.joined).events == intake.shared.total(ACCEPTED) > 300


HUGE_BODIES = """
import sys, zlib
from resource import RLIMIT_DATA, setrlimit
from testkit.intake import open_intake

def field(number, content):
    size, length = len(content), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content

packer = zlib.compressobj(wbits=31)
block = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
bomb = block + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * 900
nested = b""
for _ in range(2000):
    nested = field(5, field(1, nested))
protobuf = {"content-type": "application/x-protobuf"}
with open_intake(sys.argv[1]) as intake:
    setrlimit(RLIMIT_DATA, (400 << 20, 400 << 20))
    for path in ("/beacon/faro", "/v1/traces", "/v1/logs"):
        for body, headers in (
            (bomb, {"content-encoding": "gzip"}),
            (b"[" * 1_000_000, {}),
            (b'{"meta":' * 100_000, {}),
            (field(1, field(1, field(1, field(2, nested)))), protobuf),
            (field(1, b"") * 500_000, protobuf),
        ):
            print(intake.request(body, path=path, headers=headers).status, end=" ")
"""


@pytest.mark.slow
def test_a_gzip_bomb_and_deep_nesting_are_refused_under_a_memory_cap(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", HUGE_BODIES, tmp_path], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert run.stdout == "413 400 400 400 400 " * 3, run.stderr


def test_values_that_cannot_be_printed_or_written_again(tmp_path):
    _, nested = faro("shop", navigation(responseStatus="NESTED"), traced(SITE, 0, 5, "NESTED"))
    _, huge = otlp("shop", SPAN, plan=7)
    with open_intake(tmp_path, apps={"shop": {"tags": ["plan"]}}) as intake:
        body = json.dumps(nested).replace('"NESTED"', "[" * 1000 + "]" * 1000)
        assert post(intake, FARO, body.encode()).status == 202
        body = json.dumps(huge).replace('"intValue": 7', '"intValue": "1e300"')
        assert post(intake, TRACES, body.encode()).headers[b"rumline-dropped"] == b"bad_tag=1"
