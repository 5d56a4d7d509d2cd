"""Verdaccio, a React app: a package's page comes from two requests, behind a spinner. It has no uplink."""

import base64
import io
import tarfile
from contextlib import contextmanager

import httpx

from testkit.apps.app import App, article, click, ending, load, server, typing
from testkit.command import free_ports

CONFIG = """
storage: ./storage
packages: {"**": {access: $all, publish: $all}}
web: {gravatar: false, html_cache: false}
log: {type: stdout, level: error}
"""
PACKAGES, README, SEARCH = "/data/packages", "/data/package/readme/", "/data/search/"


def _publish(url, name):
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
def verdaccio(installed, directory, titles):
    directory.mkdir(parents=True)
    (directory / "config.yaml").write_text(CONFIG)
    first, second, *_ = titles
    waits = [
        load("/", f"All about {first}", PACKAGES),
        click("transition", f"a[href$='/detail/{first}']", ending(first), README),
        load("/", f"All about {second}", PACKAGES),
        click("transition", f"a[href$='/detail/{second}']", ending(second), README),
        load(f"/-/web/detail/{first}", ending(first), README),
        typing("interaction", "header input", second, f"All about {second}", SEARCH),
        load(f"/-/web/detail/{second}", ending(second), "/data/sidebar/"),
        load("/", "", PACKAGES),
        load("/", f"All about {first}", r"/static/(main|vendors)\..*js"),
    ]
    [port] = free_ports(1)
    command = [
        installed / "node_modules/.bin/verdaccio",
        "-c",
        "./config.yaml",
        "--listen",
        f"127.0.0.1:{port}",
    ]
    with server(command, directory, port) as url:
        for title in titles:
            _publish(url, title)
        yield App("verdaccio", url, waits)
