"""The real apps, installed from the registries and set up as their own docs say."""

import subprocess
import sys

from testkit.apps.django import django
from testkit.apps.docsify import BUILT, docsify
from testkit.apps.gitea import gitea
from testkit.apps.mailpit import mailpit
from testkit.apps.nextjs import nextjs
from testkit.apps.verdaccio import verdaccio
from testkit.apps.vitepress import vitepress

# The latest that run on Node.js 20.
NODE_PACKAGES = ("vitepress@1.6.4", "verdaccio@6.8.0", "next@16.5.3", "react@19", "react-dom@19")
CONDA_PACKAGES = ("mailpit=1.30", "gitea=1.25")
DJANGO = "django==5.2.20"

TITLES = ["tides", "winds", "stars", "reefs", "ports"]
# Each is given the folder of install(), a new folder of its own and the titles of its pages.
APPS = {
    "mailpit": lambda installed, *rest: mailpit(installed / "conda/bin/mailpit", *rest),
    "gitea": lambda installed, *rest: gitea(installed / "conda/bin/gitea", *rest),
    "nextjs": nextjs,
    "nextjs-module": nextjs,
    "vitepress": vitepress,
    "docsify": lambda _, *rest: docsify(*rest),
    "verdaccio": verdaccio,
    "django": django,
}


def install(directory):
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *NODE_PACKAGES, "--prefix"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", DJANGO, "--target"]
    conda = ["micromamba", "create", "--yes", "--override-channels", "--channel", "conda-forge"]
    for folder, command in (
        ("node_modules", [*npm, directory]),
        ("python", [*pip, directory / "python"]),
        ("conda", [*conda, *CONDA_PACKAGES, "--prefix", directory / "conda"]),
    ):
        if not (directory / folder).is_dir():
            subprocess.run(command, check=True)
    # The tests use docsify too, so it is installed in the checkout.
    if not BUILT.is_dir():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=BUILT.parents[2], check=True)
