"""Gitea: pages from the server, with htmx, Vue widgets and forms that are posted by `fetch`."""

import base64
import getpass
import os
import subprocess
from contextlib import contextmanager

import httpx

from testkit.apps.app import App, article, click, ending, load, server
from testkit.command import free_ports

USER, PASSWORD = "surveyor", "benchmark-only"
REPOSITORY = f"/{USER}/charts"
BRANCH = "northern-coast"
STYLES = "/assets/css/index"
CONFIG = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {directory}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
PUBLIC_URL_DETECTION = auto
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


def _fill(url, titles):
    with httpx.Client(base_url=f"{url}/api/v1", auth=(USER, PASSWORD), trust_env=False, timeout=60) as api:
        api.post("/user/repos", json={"name": "charts"}).raise_for_status()
        for title in ("README", *titles):
            content = base64.b64encode(article(title).encode()).decode()
            api.post(f"/repos{REPOSITORY}/contents/{title}.md", json={"content": content}).raise_for_status()
        branch = {"new_branch_name": BRANCH, "old_ref_name": "main"}
        api.post(f"/repos{REPOSITORY}/branches", json=branch).raise_for_status()
        for title in titles:
            issue = {"title": f"Redraw the {title}", "body": article(title)}
            api.post(f"/repos{REPOSITORY}/issues", json=issue).raise_for_status()


def _sign_in(page, url):
    page.request.post(f"{url}/user/login", form={"user_name": USER, "password": PASSWORD})


@contextmanager
def gitea(program, directory, titles):
    directory.mkdir(parents=True)
    [port] = free_ports(1)
    (directory / "app.ini").write_text(CONFIG.format(user=getpass.getuser(), directory=directory, port=port))
    env = os.environ | {"HOME": str(directory), "USER": getpass.getuser()}
    command = [program, "--config", directory / "app.ini"]
    account = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.com"]
    for arguments in (["migrate"], ["admin", "user", "create", *account, "--must-change-password=false"]):
        subprocess.run([*command, *arguments], env=env, check=True, capture_output=True)
    first, second, third, *_ = titles

    def open_file(title, words):
        return click("transition", f".view-file-tree-items a[title='{title}.md']", words, f"/main/{title}.md")

    def write(text):
        return lambda page: page.fill("#comment-form textarea", text)

    waits = [
        load(REPOSITORY, ending("README"), STYLES),
        click("interaction", "form[action$='/action/star'] button", "Unstar", "/action/star"),
        click("load", "a[href$='/charts/issues']", f"Redraw the {first}", "/charts/issues$", whole_wait=True),
        click("load", f"a:has-text('Redraw the {first}')", ending(first), STYLES),
        click(
            "interaction",
            "#comment-form a[data-tab-for=markdown-previewer]",
            "Soundings agree",
            "/markup",
            prepare=write("Soundings **agree** with the last survey."),
        ),
        click("load", "#comment-button", "Soundings agree", "/comments", whole_wait=True, posted=True),
        load(f"{REPOSITORY}/src/branch/main/{first}.md", ending(first), STYLES),
        open_file(second, ending(second)),
        open_file(third, ending(third)),
        load(f"{REPOSITORY}/activity/recent-commits", "Number of commits", "/recent-commits/data"),
        load("/", "pushed to", STYLES),
        load(REPOSITORY, ending("README"), "/assets/js/index"),
        click("interaction", ".branch-dropdown-button", BRANCH, "/branches/list"),
        load(REPOSITORY, "", f"{REPOSITORY}$"),
    ]
    with server([*command, "web"], directory, port, env) as url:
        _fill(url, titles)
        yield App("gitea", url, waits, _sign_in)
