"""The services of docker-compose.yml as plain processes, with their own commands, variables and checks.

Only what a container would provide is exchanged: host names and ports, mount points and the program's path.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from testkit.command import RUMLINE, free_ports
from testkit.service import clean_environment
from testkit.shared import ROOT
from tests.e2e.monitoring.alertmanager import ALERTMANAGER

_PROGRAMS = {"prometheus": ["prometheus"], "alertmanager": [ALERTMANAGER]}
_ADDRESS = re.compile(r"\b([a-z]+|0\.0\.0\.0|127\.0\.0\.1):(\d{4})\b")


def tool(name):
    """scripts/setup-system puts in .tools what Debian lacks."""
    return shutil.which(name, path=f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")


@cache
def _compose_command():
    if (
        tool("docker")
        and subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    ):
        return ["docker", "compose"]
    assert tool("docker-compose"), "Docker Compose is missing: run scripts/setup-system"
    return [tool("docker-compose")]


def compose_config(variables):
    """`docker-compose config`, which needs no Docker engine. A developer's own .env is not read."""
    flags = ["--env-file", os.devnull, "--file", ROOT / "docker-compose.yml", "--profile", "demo"]
    return subprocess.run(
        [*_compose_command(), *flags, "config", "--format", "json"],
        env={"PATH": os.environ["PATH"], "HOME": str(Path.home()), **variables},
        capture_output=True,
        text=True,
        check=False,
    )


class LocalStack:
    def __init__(self, variables, directory, clickhouse_url):
        config = json.loads(compose_config(variables).stdout)
        self._services, self._directory, self._clickhouse_url = config["services"], directory, clickhouse_url
        self._secrets = {name: variables[secret["environment"]] for name, secret in config["secrets"].items()}
        listening = [("collector", "8470"), ("collector", "8471"), ("aggregator", "8471")]
        listening += [("prometheus", "9090"), ("alertmanager", "9093")]
        self._ports = dict(zip(listening, free_ports(len(listening)), strict=True))

    def url(self, name, port):
        return f"http://127.0.0.1:{self._ports[name, str(port)]}"

    def log(self, name):
        return (self._directory / name / "log").read_text()

    def healthy(self, name):
        _, program, *arguments = self._services[name]["healthcheck"]["test"]
        command = [sys.executable if program == "python" else program]
        command += [self._local(name, argument) for argument in arguments]
        return subprocess.run(command, capture_output=True, env={"PATH": os.environ["PATH"]}).returncode == 0

    @contextmanager
    def running(self, name):
        service, home = self._services[name], self._directory / name
        self._mount(name)
        program = RUMLINE if "build" in service else _PROGRAMS[name]
        command = [*program, *(self._local(name, argument) for argument in service["command"])]
        # `config` writes a dollar sign as two.
        variables = {
            key: self._local_variable(name, key, value.replace("$$", "$"))
            for key, value in service.get("environment", {}).items()
        }
        with (
            (home / "log").open("wb") as log,
            subprocess.Popen(
                command, cwd=home, env=clean_environment(**variables), stdout=log, stderr=log
            ) as process,
        ):
            try:
                yield process
            finally:
                process.terminate()
                try:
                    process.wait(timeout=30)
                finally:
                    process.kill()

    def _mount(self, name):
        home = self._directory / name
        (home / "run/secrets").mkdir(parents=True)
        for secret in self._services[name].get("secrets", ()):
            (home / "run/secrets" / secret["source"]).write_text(self._secrets[secret["source"]])
        for volume in self._services[name].get("volumes", ()):
            if volume["type"] == "bind":
                shutil.copytree(volume["source"], home / volume["target"].lstrip("/"))
        if name == "prometheus":
            config = home / "etc/prometheus/prometheus.yml"
            # The one change beyond addresses: nobody wants to wait for a scrape.
            config.write_text(
                self._local(name, config.read_text()).replace("_interval: 15s", "_interval: 3s")
            )

    def _local_variable(self, name, key, value):
        if key == "RUMLINE_CLICKHOUSE":
            return self._clickhouse_url
        if key == "RUMLINE_PUBLIC_URL":
            return value
        if key.endswith("_PORT"):
            return str(self._ports[name, value])
        return "127.0.0.1" if value == "0.0.0.0" else self._local(name, value)

    def _local(self, name, text):
        def address(match):
            is_local = match[1] in ("localhost", "0.0.0.0", "127.0.0.1")
            return f"127.0.0.1:{self._ports[name if is_local else match[1], match[2]]}"

        mounts = ["/run/secrets", *(volume["target"] for volume in self._services[name].get("volumes", ()))]
        path = rf"(?:^|(?<=[= ]))(?={'|'.join(map(re.escape, mounts))})"
        return re.sub(path, lambda _: str(self._directory / name), _ADDRESS.sub(address, text))
