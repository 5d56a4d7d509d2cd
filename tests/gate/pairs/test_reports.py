"""The kit that all CI tools' reports share."""

import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rumline_core.errors import InputError
from rumline_core.reports.files import check_targets, write_file
from rumline_core.reports.junit import render_junit
from rumline_core.reports.markdown import escape, render_markdown
from rumline_core.reports.model import Case, Column, Report, Table, Text
from rumline_core.reports.terminal import print_report
from rumline_core.text import printable


def report_of(text):
    blocks = [Text(text), Table([Column("Name")], [[text]])]
    return Report("Tool", Text("Answer"), blocks, [Case(text, "failure", text), Case(text, "passed")])


@given(st.text("\\`*_[]()<>|~&#!+-=.:@ \n1a;", min_size=1).filter(str.strip))
@example("---")
@example("1. [a](b) <b>|x")
def test_markdown_shows_any_text_as_typed(text):
    page = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(render_markdown(report_of(text)))
    )
    shown = [unescape(inner).replace("\u2060", "") for _, inner in re.findall(r"<(p|td)>([^<]*)</\1>", page)]
    assert shown == [printable(text).strip()] * 2


def test_markdown_mentions_and_links_nobody_and_leaves_figures_alone():
    assert not re.search(r"@\w|#\d|://|www\.", escape("@team #12 https://example.com www.example.com"))
    assert escape("+12.5% at 10:30, -3 ms") == "+12.5% at 10:30, -3 ms"


def test_junit_stays_well_formed_and_keeps_cases_apart():
    root = ElementTree.fromstring(render_junit(report_of("]]><a \x00\ud800\uffff")).encode())
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert len({case.get("name") for case in root.iter("testcase")}) == 2


def test_a_terminal_gets_neither_markup_nor_control_codes(capsys):
    print_report(report_of("[/red]:smile:\x1b[2J"))
    assert capsys.readouterr().out.count("[/red]:smile:\\x1b[2J") == 2


def test_a_file_is_replaced_through_its_link_and_a_job_summary_is_added_to(monkeypatch):
    Path("link").symlink_to("real")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    for text in "ab":
        write_file(Path("link"), text)
        write_file(Path("summary"), text)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "link": "b",
        "real": "b",
        "summary": "ab",
    }


@pytest.mark.parametrize(
    ("targets", "words"),
    [({"--a": "x", "--b": "./x"}, "the file of --a"), ({"--a": "file/x"}, "not a writable folder")],
)
def test_a_target_that_cannot_work_is_refused_early(targets, words):
    Path("file").touch()
    with pytest.raises(InputError, match=words):
        check_targets({flag: Path(name) for flag, name in targets.items()})
