"""The links, settings and flags of the docs. test_examples.py runs their commands."""

import re
import tomllib

import pytest
from typer.main import get_command

from rumline.main import app
from rumline_core.settings import Settings
from rumline_gate.pairs.config import load_config
from testkit.manual import PAGES, blocks, commands
from testkit.shared import ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_every_page_is_linked_from_the_readme():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    others = [str(page.relative_to(ROOT)) for page in PAGES if page.name != "README.md"]
    assert [page for page in others if f"({page})" not in readme] == []


def test_the_settings_are_valid(tmp_path):
    found = [(page, text) for page in PAGES for text in blocks(page, "toml")]
    for page, text in found:
        if page.name.startswith("gate"):
            (tmp_path / "rumline-gate.toml").write_text(text, encoding="utf-8")
            load_config(tmp_path / "rumline-gate.toml")
        else:
            Settings(**tomllib.loads(text))
    assert len(found) > 10


@pytest.mark.slow
def test_the_commands_have_these_flags_and_arguments():
    found = [(page.name, words[1:]) for page in PAGES for words in commands(page) if words[0] == "rumline"]
    wrong, rumline = [], get_command(app)
    for page, words in found:
        command, rest = rumline, list(words)
        while hasattr(command, "commands"):
            command = command.commands[rest.pop(0)]
        context = command.context_class(command)
        try:
            given, extra, _ = command.make_parser(context).parse_args(rest)
        except Exception as error:
            wrong.append((page, words, str(error)))
            continue
        if extra or any(parameter.required and not given.get(parameter.name) for parameter in command.params):
            wrong.append((page, words, "an argument too many or too few"))
    assert wrong == []
    assert len(found) > 40
