"""How long ten people wait who open the Overview and Releases at once, and the status meanwhile.

python -m benchmarks.server.readers DIRECTORY [--events N] [--readers N]

DIRECTORY keeps the events for the next run. A reader who is told "busy" tries again as the page does.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.server.scale import fill
from benchmarks.server.traffic import APP
from rumline_aggregator.context import Context
from rumline_core.clock import now_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.admin import serving_admin

DAYS = 3
GIVING_UP_S = 60


def read(http: httpx.Client, path: str) -> tuple[list[float], float | None]:
    """The time of each attempt, and the time until the page was there."""
    began_s, attempts_s = time.monotonic(), []
    while time.monotonic() - began_s < GIVING_UP_S:
        answer = http.get(path)
        attempts_s.append(answer.elapsed.total_seconds())
        if answer.status_code == 200:
            return attempts_s, time.monotonic() - began_s
        if answer.status_code == 422:  # a statement met limits.query_seconds
            break
        assert "Rumline is busy" in answer.text, answer.text
        time.sleep(int(answer.headers["refresh"]))
    return attempts_s, None


def open_at_once(http: httpx.Client, paths: list[str]) -> str:
    with ThreadPoolExecutor(len(paths)) as pool:
        readers, status_s = [pool.submit(read, http, path) for path in paths], []
        while not all(reader.done() for reader in readers):
            status_s.append(http.get("/api/status").raise_for_status().elapsed.total_seconds())
            time.sleep(0.2)
    attempts_s = [seconds for reader in readers for seconds in reader.result()[0]]
    served_s = [seconds for reader in readers if (seconds := reader.result()[1]) is not None]
    return (
        f"each request ended within {max(attempts_s):.1f} s, "
        f"{len(attempts_s) - len(served_s)} of them refused; "
        f"{len(served_s)} of {len(paths)} pages were there within {max(served_s, default=0):.1f} s; "
        f"the status took at most {max(status_s):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--events", type=int, default=3_000_000)
    parser.add_argument("--readers", type=int, default=10)
    arguments = parser.parse_args()
    settings = Settings(data_dir=arguments.directory)
    end_ms = fill(settings, DAYS, arguments.events // DAYS, now_ms())
    pages = [f"{page}?app={APP}" for page in ("/", "/releases")]
    readers = range(arguments.readers)
    cases = {
        "The same range": [f"{page}&window=7d" for _ in readers for page in pages],
        "A range each": [f"{page}&window={72 + reader}h" for reader in readers for page in pages],
    }
    with (
        Store(settings) as store,
        serving_admin(Context(settings, store, lambda: end_ms)) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False, headers={"connection": "close"}) as http,
    ):
        http.get("/api/status").raise_for_status()
        for name, paths in cases.items():
            print(f"{name}: {open_at_once(http, paths)}", flush=True)


if __name__ == "__main__":
    main()
