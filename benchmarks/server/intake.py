"""CPU time for a beacon, over all processes and up to the stored row. Needs wrk.

python -m benchmarks.server.intake [--seconds S] [--rounds N] [--linger S] [--nginx]
"""

import argparse
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from rumline_collector.spool import list_segments
from testkit.command import eventually, free_ports
from testkit.service import running_service

_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log off; keepalive_requests 1000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:%d; return 204; }
}
"""


def cpu_s(pid: int) -> float:
    parent = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))


def run_wrk(url: str, events: int, seconds: int) -> int:
    """Gives the number of requests, all of which must have been accepted."""
    script = Path(__file__).with_name("beacons.lua")
    command = [
        "wrk",
        "-t1",
        "-c32",
        f"-d{seconds}s",
        "--timeout",
        "10s",
        "-s",
        str(script),
        url,
        "--",
        str(events),
    ]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    requests = re.search(r"(\d+) requests in", output)
    if not requests or "Non-2xx" in output or "Socket errors" in output:
        raise SystemExit(output)
    return int(requests[1])


@contextmanager
def _listening(command: list[str], port: int) -> Iterator[int]:
    def answers() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            eventually(answers, command[0])
            yield process.pid
        finally:
            process.kill()


def yardstick_us(server: str, seconds: int) -> float:
    [port] = free_ports(1)
    with TemporaryDirectory() as directory:
        Path(directory, "nginx.conf").write_text(_NGINX % port)
        nginx = ["nginx", "-e", "stderr", "-p", directory, "-c", "nginx.conf"]
        bare = [sys.executable, "-m", "benchmarks.server.bare", str(port)]
        with _listening(nginx if server == "nginx" else bare, port) as pid:
            before_s = cpu_s(pid)
            requests = run_wrk(f"http://127.0.0.1:{port}", 1, seconds)
            return 1e6 * (cpu_s(pid) - before_s) / requests


def rumline_us(events: int, seconds: int, linger_s: int) -> float:
    """For each event, with default settings: whatever the service does in that time counts."""
    with TemporaryDirectory() as directory, running_service(directory) as service:
        before_s = cpu_s(service.process.pid)
        run_wrk(service.url, events, seconds)
        eventually(lambda: _spool_is_empty(service.data_dir), "an empty spool", timeout_s=300)
        time.sleep(linger_s)
        used_s = cpu_s(service.process.pid) - before_s
        stored = service.events()
        if stored != service.metric("rumline_events_accepted_total"):
            raise SystemExit("not every accepted event was stored")
        return float(1e6 * used_s / stored)


def _spool_is_empty(data_dir: Path) -> bool:
    """Asking the service would cost it time."""
    return not any(segment.size for segment in list_segments(data_dir / "spool"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=6)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--linger", type=int, default=0, help="seconds to go on counting once all is stored")
    parser.add_argument("--nginx", action="store_true", help="measure nginx's `return 204` too")
    arguments = parser.parse_args()
    seconds = arguments.seconds
    cases = {
        "bare Starlette": lambda: yardstick_us("bare", seconds),
        "1 event a beacon": lambda: rumline_us(1, seconds, arguments.linger),
        "10 events a beacon": lambda: rumline_us(10, seconds, arguments.linger),
    }
    if arguments.nginx:
        cases["nginx, return 204"] = lambda: yardstick_us("nginx", seconds)
    rounds = [{name: measure() for name, measure in cases.items()} for _ in range(arguments.rounds)]
    print(f"{'':34} CPU us each   events a CPU second, against bare Starlette (range)")
    for name in cases:
        ratios = [costs["bare Starlette"] / costs[name] for costs in rounds]
        cost_us = statistics.median(costs[name] for costs in rounds)
        spread = f"{min(ratios):.2f}-{max(ratios):.2f}"
        print(f"{name:34} {cost_us:11.1f}   {statistics.median(ratios):.2f} ({spread})")


if __name__ == "__main__":
    main()
