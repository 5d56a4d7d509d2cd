"""Whether Rumline installs and serves with the lowest version of each dependency that it declares.

python -m benchmarks.server.lowest_dependencies
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from testkit.sdk_payloads import document, faro, first_paint, navigation, otlp
from testkit.service import clean_environment, running_service
from testkit.shared import ROOT

PAGES = ("/", "/opportunities", "/slow", "/incidents", "/budgets", "/releases", "/vitals", "/ci", "/status")
ROUTES = ("summary", "series", "slow", "attribution", "opportunities", "vitals", "incidents", "export")
COMMANDS = (
    ("report", "--app", "shop"),
    ("export", "--app", "shop", "-o", "events.parquet"),
    ("backup", "backup.zip"),
    ("delete", "--app", "shop", "--yes"),
)


def install(environment: Path) -> Path:
    uv, python = (sys.executable, "-m", "uv"), environment / "bin/python"
    subprocess.run([*uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    lowest = (
        "--resolution",
        "lowest-direct",
        "--compile-bytecode",
        "--requirements",
        ROOT / "pyproject.toml",
    )
    subprocess.run([*uv, "pip", "install", "--system-certs", "--python", python, *lowest, ROOT], check=True)
    return python


def main() -> None:
    with TemporaryDirectory() as directory:
        python = install(Path(directory, "environment"))
        with running_service(directory, python=python, embedded=True) as service:
            service.send({"name": "/cart", "total": 100, "stages": {"request": 50}}, app="shop")
            for route, body in (
                faro("shop", navigation(), first_paint()),
                otlp("shop", *document(firstContentfulPaint=750)),
            ):
                service.http.post(service.url + route, json=body).raise_for_status()
            service.wait_for(3, "shop")
            paths = [f"{path}?app=shop" for path in (*PAGES, *(f"/api/{route}" for route in ROUTES))]
            for path in (*paths, "/metrics", "/api/status", "/api/openapi.json"):
                service.http.get(service.admin_url + path).raise_for_status()
            for command in COMMANDS:
                variables = clean_environment(RUMLINE_URL=service.admin_url)
                subprocess.run([python, "-m", "rumline", *command], cwd=directory, env=variables, check=True)
    print("The lowest versions take beacons in three formats, and the pages, routes and commands answer.")


if __name__ == "__main__":
    main()
