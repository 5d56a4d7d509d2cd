"""Whether deleted text leaves every file of the data directory, after a kill in the middle of the deletion.

python -m benchmarks.server.deletion

It takes a few minutes, most of them waiting for the engine to remove the parts that it has replaced.
"""

import os
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pyarrow as pa

from rumline_core.clock import DAY_MS
from testkit.command import eventually
from testkit.service import running_service

TEXTS = {"name": "/files/Ada Example salary", "tag": "lovelace", "target": "api.example.com/ada-only"}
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


def main() -> None:
    private = {
        "name": TEXTS["name"],
        "attribution": [{"type": "request", "target": TEXTS["target"], "ms": 5}],
    }
    with TemporaryDirectory() as directory:
        with running_service(directory, config=CONFIG, embedded=True) as service:
            for age_ms in (0, 2 * DAY_MS):
                service.send(private | {"total": 900, "age": age_ms}, tags={"user": TEXTS["tag"]})
                service.send(*({"name": "/home", "total": total, "age": age_ms} for total in range(50)))
            service.wait_for(102, window="3d")
            others = service.summary(window="3d", name="/home")
            eventually(
                lambda: any(service.data_dir.glob("clickhouse/data/*/rollups/86400-*")), "rollups", 300
            )
            print(f"Before: the texts are in {len(files_with_texts(service.data_dir))} files", flush=True)

            def delete() -> None:
                secret = (service.data_dir / "owner-secret").read_text().strip()
                with suppress(httpx.TransportError):
                    selection = {"app": "mail", "name": TEXTS["name"]}
                    service.http.delete(
                        f"{service.admin_url}/api/events", params=selection, auth=("", secret)
                    )

            threading.Thread(target=delete, daemon=True).start()
            while not any(service.data_dir.glob("clickhouse/data/*/events/mutation_*")):
                time.sleep(0.005)
            service.kill()

        with running_service(directory, config=CONFIG, embedded=True) as service:
            began_s = time.monotonic()
            while (left := files_with_texts(service.data_dir)) and time.monotonic() - began_s < 600:
                time.sleep(5)
            print(f"{time.monotonic() - began_s:.0f} s after the restart they are in {len(left)}: {left}")
            unchanged = service.summary(window="3d") == others
            problems = service.api("status")["problems"]
            print(f"The other figures are unchanged: {unchanged}. Problems: {problems}")
    raise SystemExit(bool(left or problems or not unchanged))


if __name__ == "__main__":
    main()
