"""Coverage-guided fuzzing of the beacon parsers and the spool reader. Needs atheris from PyPI.

python -m benchmarks.server.fuzz -max_total_time=120

Other arguments go to libFuzzer too. The first byte of an input chooses its target.
"""

import gzip
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
import orjson

with atheris.instrument_imports(
    include=["rumline_collector", "rumline_core.routes", "rumline_core.model.vitals"]
):
    from rumline_collector.counters import FREED_BYTES
    from rumline_collector.records import read_records
    from testkit.intake import Intake, open_intake
    from testkit.sdk_payloads import FARO, LOGS, PAGE_VIEW, TRACES, protobuf

PROTOBUF = {"content-type": "application/x-protobuf"}
# By an input's first byte. The one after these is the spool reader.
TARGETS = (
    *((route, {}) for route in ("/beacon", "/beacon/web-vitals", "/beacon/boomerang", FARO, TRACES, LOGS)),
    ("/beacon", {"content-encoding": "gzip"}),
    (TRACES, PROTOBUF),
    (LOGS, PROTOBUF),
)
SEEDS = [
    b'\0{"v":1,"app":"a","release":"1","dropped":{"hidden":1},"events":[{"id":"i","name":"/a/12?x=1","kind":"load",'
    b'"age":1,"total":3.5,"outcome":"ok","stages":{"s":1},"network":{"dns":2}}],'
    b'"vitals":[{"id":"v","metric":"CLS","value":0.1,"name":"/","age":2}]}',
    b'\0{"app":"a","events":[{"name":"\\ud800","total":NaN},{"name":"\xff","total":1e999},[[[[[[]]]]]]]}',
    b"\0app=a&name=n&total=230&x=50&x=1e2&network.dns=3",
    b'\1[{"name":"LCP","value":1200.5,"id":"v5-1","navigationURL":"https://a.example/b?c","navigationType":"x"}]',
    b"\2t_done=900&u=https%3A%2F%2Fa.example%2Fb&t_other=mine%7C12&nt_domloading=1700000000100&pid=p&n=1"
    b"&rt.tstart=1700000000000&rt.end=1700000000900&http.initiator=spa&vis.st=visible&h.pg=group",
    b'\ta3a6bf43 e {}\n00000000 v ["torn"',
    b"\6" + gzip.compress(b"app=a&name=n&total=1"),
    b'\0{"app":"a","visit":"v","tags":{"a":"b"},"events":[{"name":"n","total":1,"trace":"","attribution":'
    b'[{"type":"element","target":"a#b.c[d]","ms":1},{"type":"request","target":"//a/12?b","ms":1}]}]}',
    b'\0{"app":"a","visitor":"v","unmeasured":{"load":1},"events":[{"name":"/a > POST /b:C",'
    b'"kind":"interaction","total":1},{"name":"/","kind":"load","total":1,"end":"content",'
    b'"navigation":"reload","cache":"hit",'
    b'"attribution":[{"type":"document","target":"a/b","ms":1,"saves_ms":1,"server_timing":{"db":1}}]}]}',
    *(bytes([TARGETS.index((route, {}))]) + orjson.dumps(body) for route, body in PAGE_VIEW),
    *(bytes([TARGETS.index((route, PROTOBUF))]) + protobuf(route, body) for route, body in PAGE_VIEW[1:]),
]


def try_input(intake: Intake, data: bytes) -> None:
    target, body = data[0] % (len(TARGETS) + 1) if data else 0, data[1:]
    if target == len(TARGETS):
        contents = read_records(body)
        assert contents.damaged + sum(map(len, contents.rows.values())) == body.count(b"\n")
        return
    path, headers = TARGETS[target]
    status = intake.request(body, path=path, query=b"app=a" if target else b"", headers=headers).status
    assert status in (200, 202, 204, 400, 403, 413)
    if intake.shared.spool_bytes > 1 << 20:
        contents = read_records(intake.take_records())
        assert not contents.damaged
        assert all(orjson.loads(row) for rows in contents.rows.values() for row in rows)
        intake.shared.parent[FREED_BYTES] += intake.shared.spool_bytes


def main() -> None:
    with TemporaryDirectory() as directory, open_intake(Path(directory)) as intake:
        (corpus := Path(directory, "corpus")).mkdir()
        for place, seed in enumerate(SEEDS):
            (corpus / str(place)).write_bytes(seed)
        atheris.Setup(
            [*sys.argv, "-seed=1", "-max_len=8192", str(corpus)], lambda data: try_input(intake, data)
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
