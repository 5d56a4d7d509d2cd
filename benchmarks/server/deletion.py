"""Whether deleted text leaves every file of the data directory, after a kill in the middle of the deletion.

python -m benchmarks.server.deletion [--two-shards]

It takes a few minutes, most of them waiting for the engine to remove the parts that it has replaced.
"""

import argparse
import os
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pyarrow as pa

from rumline_core.clock import DAY_MS
from testkit.clickhouse import running_front
from testkit.command import eventually
from testkit.service import running_service

TEXTS = {
    "name": "/files/Ada Example salary",
    "tag": "lovelace",
    "target": "api.example.com/ada-only",
    "renamed": "/users/grace-hopper",
}
CONFIG = f"limits = {{age_ms = {3 * DAY_MS}}}"

# A block of a part's file has a checksum, then its codec and its sizes with that header and unpacked.
_CHECKSUM_BYTES, _HEADER = 16, struct.Struct("<BII")
_CODECS = {0x82: "lz4_raw", 0x90: "zstd"}


def contents(data: bytes) -> Iterator[bytes]:
    """A file as it is, and each of its compressed blocks unpacked."""
    yield data
    at = _CHECKSUM_BYTES
    while at + _HEADER.size < len(data):
        method, size, unpacked_size = _HEADER.unpack_from(data, at)
        if size < _HEADER.size or at + size > len(data):
            return
        if method in _CODECS:
            with suppress(OSError, ValueError):
                packed = data[at + _HEADER.size : at + size]
                yield pa.decompress(packed, unpacked_size, _CODECS[method], asbytes=True)
        at += size + _CHECKSUM_BYTES


def files_with_texts(directory: Path) -> list[Path]:
    found = []
    for path in (Path(folder, name) for folder, _, names in os.walk(directory) for name in names):
        with suppress(FileNotFoundError):  # its part has just gone
            blocks = list(contents(path.read_bytes()))
            if any(text.encode() in block for block in blocks for text in TEXTS.values()):
                found.append(path)
    return found


def check(directory: Path, *flags: str) -> bool:
    """`directory` is searched, and holds the store. One private name is renamed, and another deleted."""
    private = {
        "name": TEXTS["name"],
        "attribution": [{"type": "request", "target": TEXTS["target"], "ms": 5}],
    }
    options = {"config": CONFIG, "embedded": True}
    with running_service(directory, *flags, **options) as service:
        for age_ms in (0, 2 * DAY_MS):
            service.send(private | {"total": 900, "age": age_ms}, tags={"user": TEXTS["tag"]})
            service.send({"name": TEXTS["renamed"], "total": 900, "age": age_ms})
            service.send(*({"name": "/home", "total": total, "age": age_ms} for total in range(50)))
        service.wait_for(104, window="3d")
        others = service.summary(window="3d", name=["/home", TEXTS["renamed"]])
        eventually(lambda: any(directory.glob("*/clickhouse/store/*/*/86400-*")), "rollups", 300)
        print(f"Before: the texts are in {len(files_with_texts(directory))} files", flush=True)

        def change(method: str, path: str, **parameters: str) -> None:
            auth = ("", (service.data_dir / "owner-secret").read_text().strip())
            url, parameters = service.admin_url + path, {"app": "mail", **parameters}
            with suppress(httpx.TransportError):
                service.http.request(method, url, params=parameters, auth=auth).raise_for_status()

        def mutations() -> set[Path]:
            table = "events_local" if flags else "events"
            return {*directory.glob(f"*/clickhouse/data/*/{table}/mutation_*")}

        change("POST", "/api/rename", pattern="/users/:name")
        earlier = mutations()
        threading.Thread(
            target=lambda: change("DELETE", "/api/events", name=TEXTS["name"]), daemon=True
        ).start()
        while mutations() <= earlier:
            time.sleep(0.005)
        service.kill()

    with running_service(directory, *flags, **options) as service:
        began_s = time.monotonic()
        while (left := files_with_texts(directory)) and time.monotonic() - began_s < 600:
            time.sleep(5)
        print(f"{time.monotonic() - began_s:.0f} s after the restart they are in {len(left)}: {left}")
        unchanged = service.summary(window="3d") == others
        problems = service.api("status")["problems"]
        print(f"The other figures are unchanged: {unchanged}. Problems: {problems}")
    return unchanged and not (left or problems)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--two-shards", action="store_true")
    with TemporaryDirectory() as name, ExitStack() as stack:
        directory, flags = Path(name), []
        if parser.parse_args().two_shards:
            url = stack.enter_context(running_front(directory / "server/clickhouse"))
            flags = ["--clickhouse", url, "--cluster", "two_shards"]
        raise SystemExit(not check(directory, *flags))


if __name__ == "__main__":
    main()
