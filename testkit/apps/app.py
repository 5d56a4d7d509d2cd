"""A real app, and the waits of a visit to it."""

import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from testkit.command import eventually

SENTENCE = "The survey of the northern coast took the whole summer, and its charts are still in use. "


@dataclass(frozen=True)
class Wait:
    kind: str
    start: Callable  # is given a page and the app's address
    # They are on the page once the wait is over, and not before. Without any, the wait must be an error.
    words: str
    culprit: str  # a regular expression for the path of the request that is delayed or fails
    # What the first target must hold, if the culprit does not say so, as for a path with an id in it.
    target: str = ""
    # The culprit is the document, so the time counts from the start of the navigation.
    whole_wait: bool = False
    # A script posts a form and then navigates. That is an interaction and a load, which add up to the wait.
    posted: bool = False
    prepare: Callable | None = None  # is given the page ahead of the wait, to fill in a form


@dataclass(frozen=True)
class App:
    name: str
    url: str
    waits: Sequence[Wait]
    sign_in: Callable | None = None  # is given a page and the app's address


def load(path, words, culprit, **more):
    return Wait("load", lambda page, url: page.goto(url + path, wait_until="commit"), words, culprit, **more)


def click(kind, selector, words, culprit, **more):
    def start(page, _):
        page.locator(selector).first.click(no_wait_after=True, timeout=10_000)

    return Wait(kind, start, words, culprit, **more)


def typing(kind, selector, keys, words, culprit, **more):
    """A line break among the keys is Enter."""

    def start(page, _):
        page.locator(selector).first.focus(timeout=10_000)
        page.keyboard.press("Control+A")
        page.keyboard.type(keys, delay=80)

    return Wait(kind, start, words, culprit, **more)


def article(title):
    """Markdown that fills a screen. Its last words are `ending(title)`."""
    paragraphs = "".join(
        f"{number} part of {title}. {SENTENCE * 4}\n\n" for number in ("First", "Second", "Third")
    )
    return f"# About {title}\n\n{paragraphs}{ending(title)}\n"


def ending(title):
    return f"So much for {title}."


@contextmanager
def server(command, directory, port, env=None):
    """Runs a command that listens on this loopback port."""

    def listening():
        assert process.poll() is None, (directory / "server.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        (directory / "server.log").open("wb") as log,
        subprocess.Popen(command, cwd=directory, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(listening, f"the start of {command[0]}", timeout_s=120)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
