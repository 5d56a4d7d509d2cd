"""Next.js with its app router, and the pages of next_pages/: static, fetched in an effect, and streamed."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from testkit.apps.app import App, click, ending, load, server
from testkit.command import free_ports
from testkit.snippet.site import PACKAGE

ORDERS = "/api/orders"
NOTHING = "^$"  # the page waits for its own server


@contextmanager
def nextjs(installed, _directory, _titles):
    # Turbopack follows no link out of its project, so this is built where its packages are.
    env = os.environ | {"NEXT_TELEMETRY_DISABLED": "1"}
    program = installed / "node_modules/.bin/next"
    if not (installed / ".next/BUILD_ID").exists():
        shutil.copytree(Path(__file__).with_name("next_pages"), installed, dirs_exist_ok=True)
        package = installed / "node_modules/rumline"
        shutil.copytree(PACKAGE / "dist", package / "dist", dirs_exist_ok=True)
        shutil.copy(PACKAGE / "package.json", package)
        subprocess.run([program, "build"], cwd=installed, env=env, check=True, capture_output=True)

    def follow(path, words, culprit, **more):
        return click("transition", f"nav a[href='{path}']", words, culprit, **more)

    waits = [
        load("/about", ending("about"), "^/about", target="/about", whole_wait=True),
        follow("/guide/tides", ending("tides"), "/guide/tides"),
        follow("/orders", "Order 111", ORDERS),
        click("interaction", "main button", "Order 211", ORDERS),
        follow("/report", ending("report"), NOTHING, target="/report"),
        follow("/notes", ending("notes"), "/notes"),
        click("interaction", "main button", "has been saved", "/notes"),
        load("/orders", "Order 111", ORDERS),
        click("interaction", "main button", "", ORDERS),
        load("/report", ending("report"), NOTHING, target="/report", whole_wait=True),
        follow("/guide/winds", ending("winds"), "/guide/winds"),
        follow("/orders", "", ORDERS),
        load("/orders", "", ORDERS),
    ]
    [port] = free_ports(1)
    with server(
        [program, "start", "--hostname", "127.0.0.1", "--port", str(port)], installed, port, env
    ) as url:
        yield App("nextjs", url, waits)
