"""Git repositories for the gate to compare, one of them with the demo mail app."""

import shutil
import subprocess

from rumline.demo.mail import STATIC_DIR


def git(folder, *arguments):
    settings = ("user.name=Test", "user.email=test@example.com", "commit.gpgsign=false", "tag.gpgsign=false")
    flags = [part for setting in settings for part in ("-c", setting)]
    done = subprocess.run(["git", *flags, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(folder, files=None, tag=None):
    git(folder, "init", "--quiet")
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change")
    if tag:
        git(folder, "tag", tag)
    return git(folder, "rev-parse", "HEAD")


def mail_app(folder, collector, settings):
    """The app in `site/`, released as v1.0.0, with one later commit that leaves it unchanged."""
    shutil.copytree(STATIC_DIR, folder / "site")
    options = 'data-app="mail" data-load="manual" data-sample="0.01"'
    tag = f'<script src="{collector}/rumline.js" {options}></script>'
    page = (
        (STATIC_DIR / "index.html").read_text(encoding="utf-8").replace("<!-- rumline: script tag -->", tag)
    )
    commit(folder, {"site/index.html": page, "rumline-gate.toml": settings}, tag="v1.0.0")
    commit(folder, {"README.md": "Mail\n"})


def slow_the_template(folder, added_ms):
    source = (folder / "site/templates.js").read_text(encoding="utf-8")
    start = "export function messageView(message) {"
    assert start in source
    busy = f"for (const until = performance.now() + {added_ms}; performance.now() < until; );"
    commit(folder, {"site/templates.js": source.replace(start, start + busy)})
