"""VitePress, Verdaccio and Django's admin, installed from the registries and set up as their own docs say."""

import base64
import io
import json
import os
import socket
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page

from testkit.apps.proxy import static_site
from testkit.apps.visit import App, article, ending, follow
from testkit.command import eventually

# The latest that run on Node.js 20.
NODE_PACKAGES = ("vitepress@1.6.4", "verdaccio@6.8.0")
DJANGO = "django==5.2.20"

VERDACCIO_CONFIG = """
storage: ./storage
packages: {"**": {access: $all, publish: $all}}
web: {gravatar: false, html_cache: false}
log: {type: stdout, level: error}
"""


def install(directory: Path) -> None:
    if not (directory / "node_modules").is_dir():
        npm = ["npm", "install", "--prefix", str(directory), "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([*npm, *NODE_PACKAGES], check=True)
    if not (directory / "python").is_dir():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--target", directory / "python", DJANGO],
            check=True,
        )


@contextmanager
def _server(
    command: Sequence[str | Path], directory: Path, env: dict[str, str] | None = None
) -> Iterator[str]:
    """Runs a command whose last argument, added here, is the address to listen on."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(address.partition(":")[2]))) == 0

    with subprocess.Popen(
        [*command, address], cwd=directory, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            eventually(listening, f"the start of {command[0]}", timeout_s=120)
            yield f"http://{address}"
        finally:
            process.terminate()


@contextmanager
def vitepress(installed: Path, directory: Path, titles: list[str]) -> Iterator[App]:
    """It changes the address at once, and then imports the page as a module."""
    (directory / ".vitepress").mkdir(parents=True)
    (directory / "node_modules").symlink_to(installed / "node_modules")
    sidebar = [{"text": title, "link": f"/{title}"} for title in titles]
    (directory / ".vitepress/config.mjs").write_text(
        f"export default {json.dumps({'themeConfig': {'sidebar': sidebar}})}"
    )
    for title in ("index", *titles):
        (directory / f"{title}.md").write_text(article(title))
    subprocess.run(["node_modules/.bin/vitepress", "build"], cwd=directory, check=True, capture_output=True)

    def visit(page: Page, url: str) -> Iterator[float]:
        page.goto(url)
        page.wait_for_function("document.querySelector('#app').__vue_app__")
        for title in titles:
            yield follow(page, f"aside a[href='/{title}.html']", ending(title))

    with static_site(directory / ".vitepress/dist") as url:
        yield App("vitepress", url, "transition", visit, f"/assets/{titles[-1]}.")


def _publish(url: str, name: str) -> None:
    version = {"name": name, "version": "1.0.0", "description": f"All about {name}", "readme": article(name)}
    archive = io.BytesIO()
    tarfile.open(fileobj=archive, mode="w:gz").close()
    file = f"{name}-1.0.0.tgz"
    document = {
        "name": name,
        "readme": version["readme"],
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": version | {"dist": {"tarball": f"{url}/{name}/-/{file}"}}},
        "_attachments": {
            file: {"data": base64.b64encode(archive.getvalue()).decode(), "length": archive.tell()}
        },
    }
    httpx.put(f"{url}/{name}", json=document, trust_env=False, timeout=60).raise_for_status()


@contextmanager
def verdaccio(installed: Path, directory: Path, titles: list[str]) -> Iterator[App]:
    """A React app: a package's page comes from two requests, behind a spinner. It has no uplink."""
    directory.mkdir(parents=True)
    (directory / "config.yaml").write_text(VERDACCIO_CONFIG)

    def visit(page: Page, url: str) -> Iterator[float]:
        for title in titles:
            page.goto(url)
            yield follow(page, f"a[href$='/detail/{title}']", ending(title))

    with _server(
        [installed / "node_modules/.bin/verdaccio", "-c", "./config.yaml", "--listen"], directory
    ) as url:
        for title in titles:
            _publish(url, title)
        yield App("verdaccio", url, "transition", visit, "/data/package/readme/")


@contextmanager
def django(installed: Path, directory: Path, titles: list[str]) -> Iterator[App]:
    """Pages from the server, which wait for their style sheets and scripts."""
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

    def visit(page: Page, url: str) -> Iterator[float]:
        login = f"{url}/admin/login/"
        page.request.get(login)
        [token] = (cookie["value"] for cookie in page.context.cookies())
        page.request.post(
            login, form={"username": "admin", "password": "benchmark", "csrfmiddlewaretoken": token}
        )
        page.add_init_script("window.drawn = timeUntil('Select user to change');")
        for _ in titles:
            with page.expect_request(lambda request: '"load"' in (request.post_data or "")):
                page.goto(f"{url}/admin/auth/user/")
            yield page.evaluate("drawn")

    with _server([sys.executable, "manage.py", "runserver", "--noreload"], directory, env) as url:
        yield App("django", url, "load", visit, "/css/changelists.css")
