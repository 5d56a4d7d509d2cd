"""The gate on a real app behind its own login, with no snippet: the admin of Wagtail, from PyPI.

    python -m benchmarks.gate_login [--runs 5] [--budget 10m] [--only unchanged|slower] [--folder DIR]

The scenario opens the page explorer, which asks Wagtail's API for the pages. In the slower head, a
middleware holds that request back for 300 ms. `--folder` keeps the installed site for another time.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WAGTAIL = "wagtail==8.1.1"
SERVE = (
    "../venv/bin/python ../site/manage.py runserver --noreload --settings blog.settings.gate 127.0.0.1:$PORT"
)
SETTINGS = """
[setup]
path = "/admin/login/"
steps = [
  { fill = "#id_username", text = "editor" },
  { fill = "#id_password", text_env = "DJANGO_SUPERUSER_PASSWORD" },
  { click = "button[type=submit]", wait_for = "text=Pages" },
]

[[scenario]]
name = "admin"
path = "/admin/"
steps = [{ click = "role=button[name='Pages']" }, { wait_for = ".c-page-explorer__item" }]
"""
DJANGO_SETTINGS = """
import os, time
from .dev import *

# These two would call other hosts.
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
MIDDLEWARE = [*MIDDLEWARE, "blog.settings.gate.delay"]

def delay(respond):
    def middleware(request):
        if os.environ["RUMLINE_GATE_SIDE"] == "head" and request.path.startswith("/admin/api/explorer/"):
            time.sleep(int(os.environ["DELAY_MS"]) / 1000)
        return respond(request)
    return middleware
"""


def make_site(folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    if not (folder / "site/db.sqlite3").exists():
        run(sys.executable, "-m", "venv", "venv")
        run("venv/bin/pip", "install", "--quiet", WAGTAIL)
        (folder / "site").mkdir()
        run("venv/bin/wagtail", "start", "blog", "site")
        run("venv/bin/python", "site/manage.py", "migrate")
    forget = "from django.contrib.auth.models import User; User.objects.all().delete()"
    run("venv/bin/python", "site/manage.py", "shell", "--command", forget)
    user = ("--username", "editor", "--email", "editor@example.com")
    run("venv/bin/python", "site/manage.py", "createsuperuser", "--noinput", *user)
    (folder / "site/blog/settings/gate.py").write_text(DJANGO_SETTINGS)
    (folder / "rumline-gate.toml").write_text(SETTINGS)
    for side in ("base", "head"):
        (folder / side).mkdir(exist_ok=True)


def run_gate(folder, delay_ms, budget):
    sides = ("--base", "base", "--head", "head", "--serve", SERVE)
    command = [sys.executable, "-m", "rumline", "gate", "run", *sides, "--budget", budget, "--json"]
    began_s = time.monotonic()
    ran = subprocess.run(
        [*command, "--html", "gate.html"],
        cwd=folder,
        env=os.environ | {"DELAY_MS": str(delay_ms)},
        capture_output=True,
        text=True,
    )
    written = ran.stdout + ran.stderr + (folder / "rumline-pair-record.json").read_text()
    assert os.environ["DJANGO_SUPERUSER_PASSWORD"] not in written
    result = json.loads(ran.stdout)
    took = f"{result['pairs_used']} pairs, {time.monotonic() - began_s:.0f} s"
    print(f"+{delay_ms} ms: {result['verdict']} ({took}): {result['reason']}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--budget", default="10m")
    parser.add_argument("--only", choices=["unchanged", "slower"])
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    os.environ["DJANGO_SUPERUSER_PASSWORD"] = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        make_site(folder)
        for name, delay_ms in (("unchanged", 0), ("slower", 300)):
            for _ in range(arguments.runs if arguments.only in (None, name) else 0):
                run_gate(folder, delay_ms, arguments.budget)


if __name__ == "__main__":
    main()
