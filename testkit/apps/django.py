"""Django's admin: pages from the server, which wait for their style sheets and scripts."""

import os
import subprocess
import sys
from contextlib import contextmanager

from testkit.apps.app import App, click, load, server
from testkit.command import free_ports


def _sign_in(page, url):
    login = f"{url}/admin/login/"
    page.request.get(login)
    [token] = (cookie["value"] for cookie in page.context.cookies())
    page.request.post(
        login, form={"username": "admin", "password": "benchmark", "csrfmiddlewaretoken": token}
    )


@contextmanager
def django(installed, directory, titles):
    directory.mkdir(parents=True)
    env = os.environ | {"PYTHONPATH": str(installed / "python"), "DJANGO_SUPERUSER_PASSWORD": "benchmark"}
    for arguments in (
        "-m django startproject office .",
        "manage.py migrate",
        "manage.py createsuperuser --noinput --username admin --email admin@example.com",
    ):
        subprocess.run(
            [sys.executable, *arguments.split()], cwd=directory, env=env, check=True, capture_output=True
        )

    waits = [
        load("/admin/", "Site administration", "/css/dashboard.css"),
        load("/admin/auth/user/", "Select user to change", "/css/changelists.css"),
        click("load", "#result_list tbody a", "Change user", "/js/SelectFilter2.js"),
        load("/admin/auth/group/", "Select group to change", "/admin/auth/group/$", whole_wait=True),
        click("load", ".object-tools a", "Add group", "/css/forms.css"),
        click(
            "load",
            "input[name=_save]",
            "was added successfully",
            "/group/add/",
            target="/admin/auth/group/",
            whole_wait=True,
            prepare=lambda page: page.fill("#id_name", titles[0]),
        ),
        load("/admin/auth/user/", "", "/admin/auth/user/$"),
    ]
    [port] = free_ports(1)
    command = [sys.executable, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"]
    with server(command, directory, port, env) as url:
        yield App("django", url, waits, _sign_in)
